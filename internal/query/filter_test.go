package query

import (
	"slices"
	"testing"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
)

func parse(condition string) (*Scope, filter, error) {
	s := &Scope{Pin: Pin{Recorded: instant.FromUnixMicro(1e15)}, fields: []field.Field{{Name: "v"}, {Name: "age<65"}}}
	l := s.stateLayout()
	f, err := s.parseFilter(condition, &l)
	return s, f, err
}

func rowWith(name string, value doc.Value) *row {
	r := &row{id: "10", valid: instant.First, recorded: instant.Last, state: doc.Empty}
	if value != doc.Missing {
		r.state = doc.NewObject([]doc.Member{{Name: name, Value: value}})
	}
	return r
}

func TestFilters(t *testing.T) {
	values := []doc.Value{doc.Missing, doc.Null, doc.True, "1", "1.0", "20", `""`, `"1"`, `"true"`, `"b c"`, `[1]`}
	for condition, want := range map[string][]doc.Value{
		"v=1": {"1", "1.0", `"1"`}, "v = 1.0": {"1", "1.0"}, "v=true": {doc.True, `"true"`}, "v=b c": {`"b c"`}, "v=[ 1 ]": {`[1]`},
		"v=": {doc.Missing, doc.Null}, "v!=": values[2:], "v!=1": {doc.Missing, doc.Null, doc.True, "20", `""`, `"true"`, `"b c"`, `[1]`},
		"v>1": {"20"}, "v<=1": {"1", "1.0"}, "v>=b": {`"true"`, `"b c"`}, "v~^1": {"1", "1.0", `"1"`},
		"_id<9": values, "_valid_at<3 days ago": values, "_recorded_at<2024": nil,
	} {
		s, f, err := parse(condition)
		got := slices.DeleteFunc(slices.Clone(values), func(v doc.Value) bool { return err != nil || !f.matches(s, rowWith("v", v)) })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", condition, got, err, want)
		}
	}
	if s, f, err := parse("age<65=true"); err != nil || !f.matches(s, rowWith("age<65", doc.True)) {
		t.Errorf("a name with an operator in it: %v", err)
	}
	for _, condition := range []string{"v", "=1", "w=1", "v<", "v~(", "_valid_at>soon"} {
		if _, _, err := parse(condition); err == nil {
			t.Errorf("%s was accepted", condition)
		}
	}
}

// An index must never hide a row: what a filter matches lies in its ranges.
func FuzzFilter(f *testing.F) {
	f.Add("v>=1.5", "2")
	f.Add("v=true", `"true"`)
	f.Add("_id<=10", "null")
	f.Fuzz(func(t *testing.T, condition, text string) {
		s, parsed, err := parse(condition)
		value, valueErr := doc.Parse(text)
		r := rowWith("v", value)
		if err != nil || valueErr != nil || !parsed.matches(s, r) {
			return
		}
		if !idRange([]filter{parsed}).contains(r.id) {
			t.Fatalf("%q matches an id outside its range", condition)
		}
		for _, direction := range []doc.Direction{{}, {Descending: true}, {NullsFirst: true}} {
			order := field.Order{{Name: "v", Path: []string{"v"}, Direction: direction}}
			key := string(order.AppendKey(nil, r.id, func(int) doc.Value { return value }))
			if ranges, _ := rangesOn(order[0], []filter{parsed}); !slices.ContainsFunc(ranges, func(r keyRange) bool { return r.contains(key) }) {
				t.Fatalf("%q matches %s outside its ranges, going %+v", condition, value, direction)
			}
		}
	})
}
