package jsonschema

import (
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

// parseDraft returns the draft that a $schema names.
func parseDraft(uri doc.Value) (d draft, ok bool) {
	_, address, _ := strings.Cut(strings.TrimSuffix(uri.Plain(), "#"), "://")
	switch address {
	case "json-schema.org/draft-07/schema":
		return draft7, true
	case "json-schema.org/draft/2020-12/schema":
		return draft2020, true
	}
	return "", false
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
	definitions  // schemas that apply only by reference
	dependencies // for each name a schema or a list of names
	aReference
	aNumber
	aDivisor
	aCount
	aBoolean
	aPattern
	aNameList
	aNameListMap
	aTypeList
	aValue
	aValueList
)

// operandOf returns what a keyword takes in a draft.
func (d draft) operandOf(name string, value doc.Value) operand {
	if d.replacement(name) != "" {
		return ignored
	}
	switch name {
	case "items":
		if d == draft7 && value.Kind() == doc.KindArray {
			return aSchemaList
		}
		return aSchema
	case "additionalItems", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else",
		"unevaluatedItems", "unevaluatedProperties":
		return aSchema
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return aSchemaList
	case "properties", "patternProperties", "dependentSchemas":
		return aSchemaMap
	case "$defs", "definitions":
		return definitions
	case "dependencies":
		return dependencies
	case "$ref", "$dynamicRef":
		return aReference
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return aNumber
	case "multipleOf":
		return aDivisor
	case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		return aCount
	case "uniqueItems":
		return aBoolean
	case "pattern":
		return aPattern
	case "required":
		return aNameList
	case "dependentRequired":
		return aNameListMap
	case "type":
		return aTypeList
	case "const":
		return aValue
	case "enum":
		return aValueList
	default:
		return ignored
	}
}

// check says what is wrong with a keyword's value, leaving out the subschemas in
// it. The library would let most of this pass, and then refuse or accept every state.
func (o operand) check(v doc.Value) error {
	kind := v.Kind()
	switch o {
	case aSchemaList, aValueList:
		return expect(kind == doc.KindArray, "an array")
	case aSchemaMap, definitions, dependencies:
		return expect(kind == doc.KindObject, "an object")
	case aReference:
		return expect(kind == doc.KindText, "text")
	case aNumber:
		return expect(kind == doc.KindNumber, "a number")
	case aDivisor:
		return expect(kind == doc.KindNumber && v[0] != '-' && parseDecimal(v).isDivisor(), "a number above 0, of at most 1000 digits and an exponent of 9")
	case aCount:
		return expect(kind == doc.KindNumber && (v[0] != '-' || parseDecimal(v).isZero()) && parseDecimal(v).isInteger(), "a whole number that is not negative")
	case aBoolean:
		return expect(kind == doc.KindBool, "true or false")
	case aPattern:
		if kind != doc.KindText {
			return errors.New("expected text")
		}
		_, err := compilePattern(v.Plain())
		return err
	case aNameList:
		return expect(isNameList(v), "an array of names")
	case aNameListMap:
		return expect(kind == doc.KindObject && every(v.Object().AppendValues(nil), isNameList), "an object of arrays of names")
	case aTypeList:
		return expect(every(oneOrMany(v), isTypeName), "null, boolean, integer, number, string, array or object in quotes, or an array of those")
	default:
		return nil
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

func isTypeName(v doc.Value) bool { return v == `"null"` || typeForms(v) != 0 }

// oneOrMany returns the elements of an array, or else the value itself.
func oneOrMany(v doc.Value) []doc.Value {
	if v.Kind() == doc.KindArray {
		return slices.Collect(v.Elements())
	}
	return []doc.Value{v}
}

// isListed reports whether word is in a list of words with spaces around each.
func isListed(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}
