package doc

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/fault"
)

func mustObject(t testing.TB, text string) Object {
	t.Helper()
	v, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v.Object()
}

func TestParseIsCanonical(t *testing.T) {
	for text, want := range map[string]Value{
		` { "b" : [ 1.10 , 1E+2, -0 ], "a" : { "y": null, "x": true } } `: `{"a":{"x":true,"y":null},"b":[1.10,1E+2,-0]}`,
		`"\u00e9\/\u000a\u001f\ud83d\ude00"`:                              `"é/\n\u001f😀"`,
		`{"a b":1,"a":2}`:                                                 `{"a":2,"a b":1}`,
		`123456789012345678901234567890`:                                  `123456789012345678901234567890`,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for text, cause := range map[string]string{
		``: "no value", `{"a":1,"\u0061":2}`: "comes twice", `[1,]`: "byte 4", `1 2`: "more text", "\"\xff\"": "UTF-8", `"\ud800"`: "surrogate",
		nested(MaxDepth + 1): "limit of 100", nested(20_000): "limit of 100", `"` + strings.Repeat("x", MaxSize) + `"`: "16 MiB",
	} {
		if _, err := Parse(text); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40s: got %v, want an error with %q", text, err, cause)
		}
	}
	if _, err := Parse(nested(MaxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ state, patch, want string }{
		{`null`, `{"a":1,"b":null}`, `{"a":1}`},
		{`{"a":1,"c":3}`, `{"b":2,"c":null}`, `{"a":1,"b":2}`},
		{`{"a":{"x":1,"y":2}}`, `{"a":{"x":null,"z":{"n":null}}}`, `{"a":{"y":2,"z":{}}}`},
		{`{"a":[1,2],"kept":null}`, `{"a":[null]}`, `{"a":[null],"kept":null}`},
		{`{"a":"null"}`, `{"a":"{null"}`, `{"a":"{null"}`},
		{`{"a":1}`, `{"a":null}`, `{}`},
		{`{"a":{"x":{"p":1},"y":2}}`, `{"a":{"x":{"p":"{"},"y":[{}]}}`, `{"a":{"x":{"p":"{"},"y":[{}]}}`},
		{`{"a":{"x":{"p":1},"y":2}}`, `{"a":{"x":{"q":1},"y":3}}`, `{"a":{"x":{"p":1,"q":1},"y":3}}`},
		{`{"a":{"x":1,"y":2},"b":1}`, `{"a":{"x":3},"b":2}`, `{"a":{"x":3,"y":2},"b":2}`},
		{`{"a":{"x":1},"b":1}`, `{"a":{},"b":{}}`, `{"a":{"x":1},"b":{}}`},
	} {
		if got := mustObject(t, c.state).Merge(mustObject(t, c.patch)); got != mustObject(t, c.want) {
			t.Errorf("%s patched with %s: got %s, want %s", c.state, c.patch, got.JSON(), c.want)
		}
	}
}

func TestASumOfPatchesDoesWhatTheyAllDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var object func(depth int) Object
	object = func(depth int) Object {
		var members []Member
		for _, name := range []string{"a", "b"} {
			value := []Value{Missing, Null, "[null]", Int(rng.IntN(100))}[rng.IntN(4)]
			if depth > 0 && rng.IntN(3) > 0 {
				value = object(depth - 1).JSON()
			}
			if value != Missing {
				members = append(members, Member{name, value})
			}
		}
		return NewObject(members)
	}
	for range 2000 {
		state := []Object{{}, object(3)}[min(rng.IntN(8), 1)]
		want, removal, patch := state, Empty, Empty
		for range 6 {
			next := object(3)
			want = want.Merge(next)
			removal, patch = AddPatch(removal, patch, next)
			if got := state.Merge(removal).Merge(patch); got != want {
				t.Fatalf("%s with %s and then %s: got %s, want %s", state.JSON(), removal.JSON(), patch.JSON(), got.JSON(), want.JSON())
			}
		}
	}
}

func TestDifferencesAndRestrict(t *testing.T) {
	from, to := mustObject(t, `{"a":1.1,"b":2,"c":3}`), mustObject(t, `{"a":1.10,"c":3,"d":null}`)
	want := []Difference{{"a", "1.1", "1.10"}, {"b", "2", Missing}, {"d", Missing, Null}}
	if got := slices.Collect(Differences(from, to)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := from.Restrict(to.Shape).JSON(); got != `{"a":1.1,"c":3,"d":null}` {
		t.Errorf("got %s", got)
	}
}

func TestInferAndForms(t *testing.T) {
	for _, c := range []struct {
		cell  string
		value Value
		form  Forms
	}{
		{"", Null, 0}, {"TRUE", True, FormBool}, {"False", False, FormBool},
		{"007", `"007"`, FormText}, {"NA", `"NA"`, FormText}, {"null", `"null"`, FormText}, {"1.", `"1."`, FormText}, {"1e", `"1e"`, FormText}, {"+1", `"+1"`, FormText},
		{"-12", "-12", FormInt}, {"9007199254740993", "9007199254740993", FormWideInt}, {"9223372036854775808", "9223372036854775808", FormDecimal},
		{"1.10", "1.10", FormFloat}, {"0.30000000000000004", "0.30000000000000004", FormFloat}, {"1e3", "1e3", FormFloat},
		{"0.12345678901234567890", "0.12345678901234567890", FormDecimal}, {"1e400", "1e400", FormDecimal}, {"1e-400", "1e-400", FormDecimal},
	} {
		if got := Infer(c.cell); got != c.value || got.Form() != c.form {
			t.Errorf("%q: got %s of form %d, want %s of form %d", c.cell, got, got.Form(), c.value, c.form)
		}
	}
}

func TestAppendTextEscapesAnyByteAnywhere(t *testing.T) {
	for r := range rune(0x100) {
		for at := range 17 {
			text := strings.Repeat("é", at/2) + strings.Repeat("x", at%2) + string(r) + "12345678"[:at%9]
			if want, _ := jsontext.AppendQuote(nil, text); Text(text) != Value(want) || Text(text).Plain() != text {
				t.Fatalf("%q: got %s, want %s", text, Text(text), want)
			}
		}
	}
}

func TestShapeTableOutgrowsItsNumbers(t *testing.T) {
	var table ShapeTable
	var objects []Object
	var texts []string
	for i := range 100 {
		o := NewObject([]Member{{strings.Repeat("n", maxTableSize/20) + string(Int(i)), Int(i)}})
		objects, texts = append(objects, o, Object{}), append(texts, string(table.AppendObject(nil, o)), string(table.AppendObject(nil, Object{})))
	}
	for i, text := range texts {
		if table.Object(text) != objects[i] {
			t.Fatalf("object %d came back changed", i)
		}
	}
	if len(table.shapes) > 25 {
		t.Errorf("the table kept %d large shapes", len(table.shapes))
	}
}

func decodeStd(text string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func FuzzParse(f *testing.F) {
	f.Add(`{"b":[1,{"y":"\"\\","x":2}],"a":null}`, `{"a":{"n":1},"b":null}`)
	f.Add(`"\\\\"`, `[[`)
	f.Fuzz(func(t *testing.T, text, other string) {
		// Text from a damaged file may be anything, and must only not crash.
		garbage := Object{Shape(text), other}
		garbage.Merge(Value(other).Object()).Restrict(Shape(other)).Get("a", "0").Form()
		Direction{}.AppendKey(nil, Value(text))
		Value(text).Form()

		v, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(string(v)); again != v || err != nil {
			t.Fatalf("%s is not stable: %s, %v", v, again, err)
		}
		want, _ := decodeStd(text)
		if got, err := decodeStd(string(v)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s became %s", text, v)
		}
		patch, err := Parse(other)
		if err != nil || patch.Kind() != KindObject {
			return
		}
		merged := v.Object().Merge(patch.Object())
		if canonical, err := Parse(string(merged.JSON())); err != nil || canonical.Object() != merged || merged.Merge(patch.Object()) != merged {
			t.Fatalf("%s patched with %s gives %s, which is not canonical or not stable", v, patch, merged.JSON())
		}
	})
}

func TestKeysSortAsTheirValues(t *testing.T) {
	huge := strings.Repeat("9", 25)
	// Each inner list holds equal values, and the lists rise.
	rising := [][]Value{
		{False}, {True},
		{Value("-1e" + huge)}, {"-1e400"}, {"-9007199254740993"}, {"-9007199254740992"}, {"-10", "-1e1"}, {"-1.5"}, {"-1"}, {"-1e-101"}, {Value("-1e-" + huge)},
		{"0", "-0", "0.00", "0e9"},
		{Value("1e-" + huge), Value("0.1e-" + huge[:24] + "8")}, {"1e-400"}, {"0.001", "1E-3"}, {"1", "1.0", "10e-1"}, {"1.1", "1.10"}, {"1.11"}, {"2"}, {"10"},
		{"1e99"}, {"1e100", Value("1" + strings.Repeat("0", 100))}, {"1e999999999999999999", "0.1e1000000000000000000"},
		{Value("1e" + huge)}, {Value("10e" + huge), Value("1e1" + strings.Repeat("0", 25))},
		{`""`}, {`"\u0000"`}, {`"\u0000a"`}, {`"\n"`}, {`"1"`}, {`"Z"`}, {`"a"`}, {`"a\u0000"`}, {`"ab"`}, {`"é"`}, {`"￿"`}, {`"😀"`},
		{`[1]`}, {`{"a":1}`},
	}
	for _, d := range []Direction{{}, {Descending: true}, {NullsFirst: true}, {Descending: true, NullsFirst: true}} {
		groups := slices.Clone(rising)
		if d.Descending {
			slices.Reverse(groups)
		}
		if nulls := []Value{Null, Missing}; d.NullsFirst {
			groups = slices.Insert(groups, 0, nulls)
		} else {
			groups = append(groups, nulls)
		}
		var previous []byte
		for _, equal := range groups {
			key := d.AppendKey(nil, equal[0])
			if bytes.Compare(previous, key) >= 0 || previous != nil && bytes.HasPrefix(key, previous) {
				t.Errorf("%+v: %s does not follow the value before it", d, equal[0])
			}
			for _, v := range equal[1:] {
				if !bytes.Equal(d.AppendKey(nil, v), key) {
					t.Errorf("%+v: %s and %s differ", d, equal[0], v)
				}
			}
			previous = key
		}
	}
}

func TestSpelledNumber(t *testing.T) {
	for text, want := range map[string]Value{
		"500": "500", "03": "3", "-03": "-3", "00": "0", " +1.50\t": "1.50", ".5": "0.5", "5.": "5", "-.5e+3": "-0.5e+3",
		"": Null, ".": Null, "+-5": Null, "1e": Null, "1.2.3": Null, "5..": Null, "1 2": Null, "NaN": Null, "0x1F": Null, "1_000": Null,
	} {
		if got := SpelledNumber(text); got != want {
			t.Errorf("SpelledNumber(%q) = %s, want %s", text, got, want)
		}
	}
}

// These bytes are hashed, so the spelling of the library that wrote the first registers is the rule.
func TestTextIsEscapedAsByTheLibrary(t *testing.T) {
	for c := range rune(0x2100) {
		for _, before := range []string{"", "seven é", `a"b\c, and more`} {
			plain := before + string(c) + "then some"
			want, _ := jsontext.AppendQuote(nil, plain)
			got := Text(plain)
			if first, _ := Cut(string(got) + `,"next"`); string(got) != string(want) || first != got {
				t.Fatalf("%q is spelled %s and cut as %s, want %s", plain, got, first, want)
			}
		}
	}
}

// randomJSON has texts full of what a search for brackets must pass over, and members in no order.
func randomJSON(rng *rand.Rand, depth int) string {
	text := func(first string) string {
		pieces := []string{"[", "]", "{", "}", `\"`, `\\`, `\u0041`, ",", "é", "plain words", "|"}
		for range rng.IntN(6) {
			first += pieces[rng.IntN(len(pieces))]
		}
		return `"` + first + `"`
	}
	space := func() string { return strings.Repeat(" ", max(0, rng.IntN(8)-5)) }
	var parts []string
	switch kind := rng.IntN(4); {
	case depth == 0 || kind == 0:
		return space() + []string{text(""), "-1.50e3", "true", "null"}[rng.IntN(4)] + space()
	case kind == 1:
		for range rng.IntN(5) {
			parts = append(parts, randomJSON(rng, depth-1))
		}
		return "[" + strings.Join(parts, ",") + space() + "]"
	}
	for _, i := range rng.Perm(rng.IntN(5)) {
		parts = append(parts, space()+text(strconv.Itoa(i))+space()+":"+randomJSON(rng, depth-1))
	}
	return "{" + strings.Join(parts, ",") + space() + "}"
}

func TestNestedValuesParseAndEndAsInTheStandardLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := "[" + randomJSON(rng, 5) + "]"
		decoded, err := decodeStd(text)
		if err != nil {
			t.Fatal(err)
		}
		v, err := Parse(text)
		if again, _ := decodeStd(string(v)); err != nil || !reflect.DeepEqual(again, decoded) {
			t.Fatalf("%s became %s, %v", text, v, err)
		}
		if again, _ := Parse(string(v)); again != v {
			t.Fatalf("%s is not canonical", v)
		}
		if end, closed := NestedEnd(text+`,"]]]]]]]]]]]]]]]]",[1]]`, 0); end != len(text) || !closed {
			t.Fatalf("%s ends at %d, closed: %v", text, end, closed)
		}
		cut := text[:1+rng.IntN(len(text)-1)]
		if end, closed := NestedEnd(cut, 0); end != len(cut) || closed {
			t.Fatalf("%s ends at %d, closed: %v", cut, end, closed)
		}
	}
}
