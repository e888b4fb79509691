package jsonschema

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/fault/faulttest"
)

const asDraft7 = `"$schema": "http://json-schema.org/draft-07/schema#"`

func parse(t testing.TB, text string) *Schema {
	t.Helper()
	schema, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%s): %v", text, err)
	}
	return schema
}

// forField returns the schema that applies a rule to the field x.
func forField(rule string) string { return `{"properties": {"x": ` + rule + `}}` }

// chain returns a schema of n definitions, each of which links to the next.
func chain(n int, link string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `"%d": %s,`, i, strings.ReplaceAll(link, "NEXT", fmt.Sprintf(`{"$ref": "#/$defs/%d"}`, i+1)))
	}
	return fmt.Sprintf(`{"$ref": "#/$defs/0", "$defs": {%s "%d": true}}`, &text, n)
}

func TestParseRefuses(t *testing.T) {
	var divisors []string
	for i := range 20 {
		divisors = append(divisors, fmt.Sprintf(`{"multipleOf": %d}`, i+2))
	}
	for _, c := range []struct{ text, mention string }{
		{"{\n  \"type\": oops}", "line 2, column 11"},
		{`[]`, "expected an object"},
		{`{"$schema": "http://json-schema.org/draft-04/schema#"}`, "draft-04"},
		{forField(`{` + asDraft7 + `}`), "#/properties/x/$schema"},
		{`{"$ref": "https://schemas.invalid/a.json"}`, "never fetched"},
		{`{"$defs": {"unused": {"$ref": "other.json#/a"}}}`, "never fetched"},
		{`{"$ref": "#/$defs/absent"}`, "points at nothing"},
		{`{"$ref": "#absent"}`, "no anchor"},
		{`{"$ref": "#"}`, "without end"},
		{`{"$dynamicAnchor": "a", "not": {"$dynamicRef": "#a"}}`, "without end"},
		{`{"$defs": {"a": {"anyOf": [{"$ref": "#/$defs/b"}]}, "b": {"if": {"$ref": "#/$defs/a"}}}}`, "without end"},
		{`{"$defs": {"a": {"$anchor": "x"}, "b": {"$anchor": "x"}}}`, "already names"},
		{`{"$dynamicAnchor": "a", "items": {"$id": "b", "$dynamicAnchor": "a", "items": {"$dynamicRef": "#a"}}}`, "not supported"},
		{chain(200, "NEXT"), "limit"},
		{chain(40, `{"allOf": [NEXT, NEXT]}`), "limit"},
		{forField(`{"pattern": "(?=a)"}`), "#/properties/x/pattern"},
		{`{"patternProperties": {"[": true}}`, "#/patternProperties/["},
		{forField(`{"type": "text"}`), "#/properties/x/type"},
		{forField(`null`), "#/properties/x"},
		{`{"items": [true]}`, "prefixItems"},
		{`{"multipleOf": 0}`, "above 0"},
		{`{"multipleOf": -1}`, "above 0"},
		{`{"exclusiveMinimum": true}`, "a number"},
		{`{"maxLength": 1.5}`, "whole number"},
		{`{"required": true}`, "array of names"},
		{`{"anyOf": [` + strings.Join(divisors, ",") + `]}`, "multipleOf"},
	} {
		_, err := Parse(c.text)
		faulttest.WantInvalid(t, c.text, err, c.mention)
	}
}

func TestRuleOfAnotherDraftIsRefusedUnlessStored(t *testing.T) {
	in7 := func(members string) string { return `{` + asDraft7 + `, ` + members + `}` }
	// The state would break each of these rules, if it counted.
	state := object(t, `{"x": [1, 1], "n": 3}`)
	for _, c := range []struct{ text, pointer, hint string }{
		{`{"dependencies": {"x": ["y"]}}`, "#/dependencies", "dependentRequired"},
		{forField(`{"prefixItems": [true], "additionalItems": false}`), "#/properties/x/additionalItems", "items"},
		{`{"allOf": [{"if": true, "then": {"dependencies": {"x": false}}}]}`, "#/allOf/0/then/dependencies", "draft-07"},
		{`{"$defs": {"unused": {"dependencies": {}}}}`, "#/$defs/unused/dependencies", "draft-07"},
		{`{"$ref": "#/shared/a", "shared": {"a": {"dependencies": {"x": ["y"]}}}}`, "#/shared/a/dependencies", "draft-07"},
		{in7(`"dependentRequired": {"x": ["y"]}`), "#/dependentRequired", "2020-12"},
		{in7(`"dependentSchemas": {"x": false}`), "#/dependentSchemas", "2020-12"},
		{in7(`"unevaluatedProperties": false`), "#/unevaluatedProperties", "2020-12"},
		{in7(`"$dynamicRef": "#/definitions/a", "definitions": {"a": false}`), "#/$dynamicRef", "2020-12"},
		{in7(`"properties": {"x": {"prefixItems": [false]}}`), "#/properties/x/prefixItems", "2020-12"},
		{in7(`"properties": {"x": {"unevaluatedItems": false}}`), "#/properties/x/unevaluatedItems", "2020-12"},
		{in7(`"properties": {"x": {"contains": true, "minContains": 3}}`), "#/properties/x/minContains", "2020-12"},
		{in7(`"properties": {"x": {"contains": true, "maxContains": 1}}`), "#/properties/x/maxContains", "2020-12"},
		{in7(`"properties": {"n": {"$ref": "#/definitions/a", "maximum": 1}}, "definitions": {"a": true}`), "#/properties/n/maximum", "allOf"},
		{in7(`"id": "urn:a"`), "#/id", "$id"},
		{`{"id": "urn:a"}`, "#/id", "$id"},
		{`{"type": "object", "properties": {"x": {"$recursiveRef": "#"}}}`, "#/properties/x/$recursiveRef", "$ref"},
		{`{"properties": {"n": {"divisibleBy": 2}}}`, "#/properties/n/divisibleBy", "multipleOf"},
		{`{"disallow": "object"}`, "#/disallow", "not"},
		{`{"extends": {"type": "string"}}`, "#/extends", "allOf"},
	} {
		_, err := Parse(c.text)
		faulttest.WantInvalid(t, c.text, err, "at "+c.pointer+":")
		if hints := strings.Join(fault.Hints(err), "\n"); !strings.Contains(hints, c.hint) {
			t.Errorf("%s: the hint %q does not mention %q", c.text, hints, c.hint)
		}
		stored, err := ParseStored(c.text)
		if err == nil {
			err = stored.Check(t.Context(), state)
		}
		if err != nil {
			t.Errorf("%s, once stored: %v", c.text, err)
		}
	}
}

func TestNamesThatHideNoRuleAreAccepted(t *testing.T) {
	for _, text := range []string{
		`{"properties": {"id": true, "dependencies": true}, "required": ["id"], "$defs": {"extends": true}}`,
		`{"const": {"id": 1}, "default": {"dependencies": 1}, "examples": [{"additionalItems": 1}]}`,
		`{"$ref": "#/definitions/a", "minProperties": 1, "definitions": {"a": true}}`,
		`{` + asDraft7 + `, "$id": "urn:a", "$ref": "#/$defs/a", "title": "a", "deprecated": true, "$defs": {"a": true}}`,
	} {
		parse(t, text)
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct{ schema, valid, invalid string }{
		{forField(`{"multipleOf": 0.01}`), `19.99 0.07 -0.07 0 1e400 "0.001"`, `0.001 19.991 1e-400`},
		{forField(`{"multipleOf": 7}`), `7e99999999999999999999 86419752308641975230861 -14.0`, `1e99999999999999999999 86419752308641975230862`},
		{forField(`{"const": 9007199254740993}`), `9007199254740993 9007199254740993.0`, `9007199254740992 "9007199254740993"`},
		{forField(`{"enum": [1e400, [0.1], {"a": 1}, null]}`), `10e399 [0.10] {"a":1.0} null`, `1e401 [0.10000000000000000001] {"a":"1"}`},
		{forField(`{"minimum": 9007199254740993, "maximum": 1e400}`), `9007199254740993 1e400`, `9007199254740992 1.0000000000000000001e400`},
		{forField(`{"exclusiveMinimum": 0}`), `1e-400`, `0 -0 -1e-400`},
		{forField(`{"type": "integer"}`), `1.0 1e2 1e400 150e-1 0.0`, `1.5 1e-400 9007199254740993.5 "1"`},
		{forField(`{"type": "string"}`), `"1"`, `1 1e400`},
		{forField(`{"maxLength": 1, "pattern": "a"}`), `12345 "a"`, `"aa"`},
		{forField(`{"uniqueItems": true}`), `[9007199254740992,9007199254740993] [1,"1",true] [1e400,1e401]`, `[1,1.0] [{"a":10},{"a":1e1}]`},
		{forField(`{"not": {"multipleOf": 0.1}}`), `0.35`, `0.3`},
		{forField(`{"maxItems": 1e0, "maxLength": 1e30}`), `[1] "abc"`, `[1,2]`},
		{forField(`{"Type": "string", "examples": [1e400], "format": "date", "minimum": 1}`), `1 "soon"`, `0`},
		{forField(`{"contains": {"const": 1}, "minContains": 0, "maxContains": 1}`), `[] [1,2]`, `[1,1]`},
		{`{"properties": {"x": {"$ref": "#"}}, "type": "object"}`, `{"x":{"x":{}}}`, `{"x":{"x":1}}`},
		{`{"properties": {"x": {"$ref": "#/shared/a~1b"}}, "shared": {"a/b": {"const": 1}}}`, `1`, `2`},
		{`{"$id": "urn:a", "properties": {"x": {"$ref": "urn:b#n"}}, "$defs": {"b": {"$id": "urn:b", "$anchor": "n", "const": 1}}}`, `1`, `2`},
		{`{` + asDraft7 + `, "properties": {"x": {"$ref": "#/definitions/a", "title": "x"}}, "definitions": {"a": {"maximum": 1}}}`, `1`, `3`},
		{`{` + asDraft7 + `, "properties": {"x": {"items": [{"const": 1}], "additionalItems": false}}}`, `[1]`, `[2] [1,1]`},
	} {
		schema := parse(t, c.schema)
		for value := range strings.FieldsSeq(c.valid) {
			if err := schema.Check(t.Context(), object(t, `{"x":`+value+`}`)); err != nil {
				t.Errorf("%s refuses %s: %v", c.schema, value, err)
			}
		}
		for value := range strings.FieldsSeq(c.invalid) {
			faulttest.WantInvalid(t, c.schema+" on "+value, schema.Check(t.Context(), object(t, `{"x":`+value+`}`)), `the field "x`)
		}
	}
}

func TestCheckAgreesWithFractions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func(least int) (string, *big.Rat) {
		text := fmt.Sprintf("%d.%de%d", least+random.IntN(8), 5*random.IntN(2), []int{-401, -400, -1, 0, 1, 400}[random.IntN(6)])
		exact, _ := new(big.Rat).SetString(text)
		return text, exact
	}
	for range 200 {
		lowText, low := number(-4)
		firstText, first := number(1)
		secondText, second := number(1)
		text := forField(fmt.Sprintf(`{"uniqueItems": true, "items": {"oneOf": [{"minimum": %s}, {"multipleOf": %s}, {"multipleOf": %s}, {"type": "integer"}]}}`,
			lowText, firstText, secondText))
		schema := parse(t, text)
		fits := func(n *big.Rat) bool {
			met := []bool{n.Cmp(low) >= 0, new(big.Rat).Quo(n, first).IsInt(), new(big.Rat).Quo(n, second).IsInt(), n.IsInt()}
			return len(slices.DeleteFunc(met, func(ok bool) bool { return !ok })) == 1
		}
		for range 20 {
			aText, a := number(-4)
			bText, b := number(-4)
			err := schema.Check(t.Context(), object(t, fmt.Sprintf(`{"x": [%s, %s]}`, aText, bText)))
			if want := fits(a) && fits(b) && a.Cmp(b) != 0; (err == nil) != want {
				t.Fatalf("%s on [%s, %s]: got %v, want valid = %t", text, aText, bText, err, want)
			}
		}
	}
}

func TestCheckNamesOneFieldAndRule(t *testing.T) {
	for _, c := range []struct{ schema, state, field, rule string }{
		{`{"properties": {"b": {"minimum": 0.10}, "c": false, "d": false}}`, `{"b": -5.0, "c": 1, "d": 1}`, `"b" is -5.0`, `"minimum": 0.10 at #/properties/b`},
		{`{"additionalProperties": false, "properties": {"a": true}}`, `{"a": 1, "b": 2, "c": 3}`, `"b"`, `#/additionalProperties`},
		{`{"patternProperties": {"^n": {"type": "number"}}}`, `{"n1": 1, "n2": "", "n3": ""}`, `"n2"`, `"type": "number"`},
		{`{"required": ["a", "b", "c"]}`, `{"a": null}`, `"b" is missing`, `"required"`},
		{`{"dependentRequired": {"a": ["b"], "c": ["d"]}}`, `{"c": 1}`, `"d" is missing`, `"dependentRequired"`},
		{`{` + asDraft7 + `, "dependencies": {"a": ["b"], "c": ["d"]}}`, `{"c": 1}`, `"d" is missing`, `#/dependencies/c`},
		{`{"propertyNames": {"maxLength": 1}}`, `{"a": 1, "bb": 2, "cc": 3}`, `"bb"`, `"propertyNames"`},
		{`{"if": {"required": ["a"]}, "then": {"required": ["b"]}, "else": {"required": ["c"]}}`, `{}`, `"c"`, `#/else`},
		{`{"allOf": [{"properties": {"a": true}}], "unevaluatedProperties": false}`, `{"a": 1, "b": 1, "c": 1}`, `"b"`, `#/unevaluatedProperties`},
		{forField(`{"prefixItems": [true], "unevaluatedItems": false}`), `{"x": [1, 2]}`, `"x"`, `"unevaluatedItems": false`},
		{forField(`{"items": {"properties": {"y": {"anyOf": [{"const": 1}]}}}}`), `{"x": [{"y": 1}, {"y": 2}]}`, `"x[1].y" is 2`, `"anyOf"`},
		{`{"minProperties": 1}`, `{}`, `the state`, `"minProperties": 1`},
	} {
		schema, state := parse(t, c.schema), object(t, c.state)
		var checks sync.WaitGroup
		for range 10 {
			checks.Go(func() { faulttest.WantInvalid(t, c.schema, schema.Check(t.Context(), state), c.field, c.rule) })
		}
		checks.Wait()
	}
}

func TestAccepts(t *testing.T) {
	for text, want := range map[string]doc.Forms{
		`true`:                           0,
		`{"properties": {"y": false}}`:   0,
		forField(`{"minLength": 1}`):     0,
		forField(`{"type": "string"}`):   doc.FormText,
		forField(`{"type": "integer"}`):  doc.FormInt | doc.FormWideInt | doc.FormDecimal,
		forField(`{"const": 1}`):         doc.NumberForms,
		forField(`{"enum": ["1", [2]]}`): doc.FormText | doc.FormNested,

		forField(`{"type": ["boolean", "null", "object"]}`):                            doc.FormBool | doc.FormNested,
		forField(`{"anyOf": [{"type": "string"}, {"type": "number"}]}`):                doc.FormText | doc.NumberForms,
		forField(`{"oneOf": [{"type": "string"}, {"minimum": 1}]}`):                    0,
		forField(`{"allOf": [{"type": ["string", "number"]}, {"enum": ["a", true]}]}`): doc.FormText,

		`{"properties": {"x": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"type": "string"}}}`:           doc.FormText,
		`{"$ref": "#/$defs/a", "$defs": {"a": ` + forField(`{"type": "string"}`) + `}}`:              doc.FormText,
		`{"patternProperties": {"^x": {"type": "string"}}, "additionalProperties": {"const": true}}`: doc.FormText,
		`{"additionalProperties": {"type": "boolean"}}`:                                              doc.FormBool,
	} {
		if got := parse(t, text).Accepts("x"); got != want {
			t.Errorf("%s: got the forms %07b, want %07b", text, got, want)
		}
	}
}
