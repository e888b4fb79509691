package jsonschema

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"asof/internal/doc"
)

// draft is a version of JSON Schema, as the library spells its $schema.
type draft string

const (
	draft7    draft = "http://json-schema.org/draft-07/schema#"
	draft2020 draft = "https://json-schema.org/draft/2020-12/schema"
)

// parseDraft returns the draft that a $schema names, or "".
func parseDraft(uri doc.Value) draft {
	_, address, _ := strings.Cut(strings.TrimSuffix(uri.Plain(), "#"), "://")
	switch address {
	case "json-schema.org/draft-07/schema":
		return draft7
	case "json-schema.org/draft/2020-12/schema":
		return draft2020
	}
	return ""
}

// replacement says what to write for a keyword that only another draft has, and
// returns "" for any other name. $defs, definitions and anchors work in both drafts.
func (d draft) replacement(name string) string {
	switch name {
	case "additionalItems":
		if d == draft2020 {
			return "use items after prefixItems, or set $schema to " + string(draft7)
		}
	case "dependencies":
		if d == draft2020 {
			return "use dependentRequired or dependentSchemas, or set $schema to " + string(draft7)
		}
	case "$dynamicRef", "dependentRequired", "dependentSchemas", "maxContains", "minContains", "prefixItems", "unevaluatedItems", "unevaluatedProperties":
		if d == draft7 {
			return "set $schema to " + string(draft2020)
		}
	case "$recursiveRef", "$recursiveAnchor": // 2019-09
		return "use $ref"
	case "id": // draft-04
		return "use $id"
	case "divisibleBy": // draft-03, as are the next two
		return "use multipleOf"
	case "disallow":
		return "use not"
	case "extends":
		return "use allOf"
	}
	return ""
}

// operand is what a keyword takes as its value.
type operand uint8

const (
	ignored operand = iota // an annotation, or no keyword at all
	aSchema
	aSchemaList
	aSchemaMap
	definitions // schemas that apply only by reference
	aReference
	aDivisor
	aCount
	aConstant // any other value, which the library takes as it is but for its numbers
)

// operandOf returns what a keyword takes, and what is wrong with its value apart from
// the subschemas in it. The library would let most of that pass, and then refuse
// or accept every state.
func (d draft) operandOf(name string, v doc.Value) (operand, error) {
	kind := v.Kind()
	switch name {
	case "items":
		if kind != doc.KindArray {
			return aSchema, nil
		}
		if d == draft2020 {
			return aSchemaList, errors.New("an array of schemas is prefixItems, unless $schema names draft-07")
		}
		return aSchemaList, nil
	case "additionalItems", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else",
		"unevaluatedItems", "unevaluatedProperties":
		return aSchema, nil
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return aSchemaList, expect(kind == doc.KindArray, "an array")
	case "properties", "patternProperties", "dependentSchemas", "dependencies":
		return aSchemaMap, expect(kind == doc.KindObject, "an object")
	case "$defs", "definitions":
		return definitions, expect(kind == doc.KindObject, "an object")
	case "$ref", "$dynamicRef":
		return aReference, expect(kind == doc.KindText, "text")
	case "multipleOf":
		return aDivisor, expect(isUnsigned(v) && parseDecimal(v).isDivisor(), "a number above 0, of at most 1000 digits and an exponent of 9")
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		return aCount, expect(isUnsigned(v) && parseDecimal(v).isInteger(), "a whole number that is not negative")
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return aConstant, expect(kind == doc.KindNumber, "a number")
	case "uniqueItems":
		return aConstant, expect(kind == doc.KindBool, "true or false")
	case "pattern":
		_, err := compilePattern(v.Plain())
		return aConstant, cmp.Or(expect(kind == doc.KindText, "text"), err)
	case "required":
		return aConstant, expect(isNameList(v), "an array of names")
	case "dependentRequired":
		return aConstant, expect(kind == doc.KindObject && every(v.Object().AppendValues(nil), isNameList), "an object of arrays of names")
	case "type":
		return aConstant, expect(every(oneOrMany(v), isTypeName), "null, boolean, integer, number, string, array or object in quotes, or an array of those")
	case "enum":
		return aConstant, expect(kind == doc.KindArray, "an array")
	case "const":
		return aConstant, nil
	default:
		return ignored, nil
	}
}

func expect(ok bool, what string) error {
	if ok {
		return nil
	}
	return errors.New("expected " + what)
}

func compilePattern(pattern string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%w (patterns have the syntax of RE2, without lookaround or backreferences)", err)
	}
	return compiled, nil
}

func every(values []doc.Value, holds func(doc.Value) bool) bool {
	return !slices.ContainsFunc(values, func(v doc.Value) bool { return !holds(v) })
}

func isNameList(v doc.Value) bool {
	return v.Kind() == doc.KindArray && every(oneOrMany(v), func(name doc.Value) bool { return name.Kind() == doc.KindText })
}

func isUnsigned(v doc.Value) bool {
	return v.Kind() == doc.KindNumber && (v[0] != '-' || parseDecimal(v).isZero())
}

func isTypeName(v doc.Value) bool { return v == `"null"` || typeForms(v) != 0 }

// oneOrMany returns the elements of an array, or else the value itself.
func oneOrMany(v doc.Value) []doc.Value {
	if v.Kind() == doc.KindArray {
		return slices.Collect(v.Elements())
	}
	return []doc.Value{v}
}
