package listing

import (
	"slices"
	"testing"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
)

func parse(condition string) (Filter, error) {
	env := Env{Now: func() (instant.Time, error) { return instant.FromUnixMicro(1e15), nil }}
	l := Layout{Before: []Column{ID, ValidAt, RecordedAt}, Fields: []field.Field{{Name: "v", Forms: doc.FormText}, {Name: "age<65"}}}
	return parseFilter(&env, condition, &l)
}

func rowWith(name string, value doc.Value) *Row {
	r := &Row{ID: "10", Valid: instant.First, Recorded: instant.Last, State: doc.Empty}
	if value != doc.Missing {
		r.State = doc.NewObject([]doc.Member{{Name: name, Value: value}})
	}
	return r
}

func passes(f Filter, r *Row) bool {
	ok, _ := f.matches(r)
	return ok
}

var dates = []doc.Value{
	`"1999-12-31"`, `"2024-02-29T23:00:00Z"`, `"2024-03-01T00:30:00+01:00"`, // before March 2024
	`"2024-03"`, `"2024-03-01"`, `"2024-02-29T19:00-05:00"`, // its start
	`"2024-02-29 23:30-05:00"`, `"2024-25"`, `"2099-03-01"`, // later
	`"unknown"`, `"now"`, "2024",
}

func TestDatesInDataCompareAsTimes(t *testing.T) {
	for condition, want := range map[string][]doc.Value{
		"v<2024-03-01": dates[:3], "v=2024-03-01T00:00Z": dates[3:6], "v>2024-03": dates[6:9], "v<=2024-03": dates[:6],
		"v<now": dates[:1], "v>3 days ago": dates[1:9], "v=now": {`"now"`}, "v=2024": {"2024"},
		"v>=2024": slices.Concat(dates[1:9], dates[11:]),
	} {
		f, err := parse(condition)
		got := slices.DeleteFunc(slices.Clone(dates), func(v doc.Value) bool { return err != nil || !passes(f, rowWith("v", v)) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", condition, got, err, want)
		}
	}
	if f, _ := parse("v=2024-03-01T09:30:00.123456001"); passes(f, rowWith("v", `"2024-03-01T09:30:00.123456789"`)) {
		t.Error("two times in one microsecond are equal")
	}
	for condition, end := range map[string]doc.Value{"v>2099-03-01": `"infinity"`, "v<1999-12-31": `"-infinity"`} {
		if f, _ := parse(condition); !passes(f, rowWith("v", end)) {
			t.Errorf("%s leaves %s out", condition, end)
		}
	}
	f, _ := parse("v<now")
	for _, foreign := range []doc.Value{`"1/3/2024"`, `"2024/03/01"`, `"1 Mar 2024"`} {
		if _, err := f.matches(rowWith("v", foreign)); err == nil {
			t.Errorf("%s was compared with a time", foreign)
		}
	}
}

func TestFilters(t *testing.T) {
	values := []doc.Value{doc.Missing, doc.Null, doc.True, "1", "1.0", "20", `""`, `"1"`, `"true"`, `"b c"`, `[1]`}
	for condition, want := range map[string][]doc.Value{
		"v=1": {"1", "1.0", `"1"`}, "v = 1.0": {"1", "1.0"}, "v=true": {doc.True, `"true"`}, "v=b c": {`"b c"`}, "v=[ 1 ]": {`[1]`},
		"v=": {doc.Missing, doc.Null}, "v!=": values[2:], "v!=1": {doc.Missing, doc.Null, doc.True, "20", `""`, `"true"`, `"b c"`, `[1]`},
		"v>1": {"20"}, "v<=1": {"1", "1.0", `"1"`}, "v>=b": {`"true"`, `"b c"`}, "v~^1": {"1", "1.0", `"1"`},
		"_id<9": values, "_valid_at<3 days ago": values, "_recorded_at<2024": nil,
	} {
		f, err := parse(condition)
		got := slices.DeleteFunc(slices.Clone(values), func(v doc.Value) bool { return err != nil || !passes(f, rowWith("v", v)) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", condition, got, err, want)
		}
	}
	if f, err := parse("age<65=true"); err != nil || !passes(f, rowWith("age<65", doc.True)) {
		t.Errorf("a name with an operator in it: %v", err)
	}
	for _, condition := range []string{"v", "=1", "w=1", "v<", "v~(", "_valid_at>soon", "v<1/3/2020", "v>1 Mar 2020", "v>2020-3-1", "v<2020/03/01", "v>yesterday"} {
		if _, err := parse(condition); err == nil {
			t.Errorf("%s was accepted", condition)
		}
	}
}

// An index must never hide a row: what a filter matches or refuses lies in its ranges.
func FuzzFilter(f *testing.F) {
	f.Add("v>=1.5", "2")
	f.Add("v=true", `"true"`)
	f.Add("v>2", `"03"`)
	f.Add("v<2", `"-5.5"`)
	f.Add("v<2024", `"99"`)
	f.Add("_id<=10", "null")
	for _, operator := range operators {
		for _, operand := range []string{"2024-03-01", "2024-03", "2024", "now", "2024-03-01T00:00+14:00"} {
			for _, value := range dates {
				f.Add("v"+operator+operand, string(value))
			}
			for _, foreign := range []string{`"1/3/2024"`, `"20-3-2024"`, `"31.12.1999"`, `"2024/01/01"`, `"Mar 1, 2024"`} {
				f.Add("v"+operator+operand, foreign)
			}
		}
	}
	f.Fuzz(func(t *testing.T, condition, text string) {
		parsed, err := parse(condition)
		value, valueErr := doc.Parse(text)
		r := rowWith("v", value)
		if err != nil || valueErr != nil {
			return
		}
		if ok, refusal := parsed.matches(r); !ok && (refusal == nil || len(text) > 5 && doc.IsNumber(text[1:5])) {
			return // 2024/03/01 need only be refused where its year leaves doubt
		}
		if !IDRange([]Filter{parsed}).Contains(r.ID) {
			t.Fatalf("%q matches an id outside its range", condition)
		}
		for _, direction := range []doc.Direction{{}, {Descending: true}, {NullsFirst: true}} {
			order := field.Order{{Name: "v", Path: []string{"v"}, Direction: direction}}
			key := string(order.AppendKey(nil, r.ID, func(int) doc.Value { return value }))
			if ranges, _ := RangesOn(order[0], []Filter{parsed}); !slices.ContainsFunc(ranges, func(r store.KeyRange) bool { return r.Contains(key) }) {
				t.Fatalf("%q matches %s outside its ranges, going %+v", condition, value, direction)
			}
		}
	})
}
