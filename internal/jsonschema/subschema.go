package jsonschema

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"asof/internal/doc"
)

// subschema is a schema or a part of one. The library keeps its own reading of
// these private, and one is needed to follow references and to explain a refusal.
type subschema struct {
	pointer  string // JSON Pointer from the root
	name     string // the last step of pointer
	index    int    // among all subschemas
	source   doc.Value
	base     *url.URL       // against which its references resolve
	pattern  *regexp.Regexp // name, if this is one of patternProperties
	keywords []*keyword     // those that can refuse a value, by name

	validators sync.Map // keyword name or wholeSchema → *jsonschema.Resolved
}

// keyword is one member of a subschema.
type keyword struct {
	name       string
	value      doc.Value
	operand    operand
	subschemas []*subschema // those in value, or the one that it refers to
}

// under returns the subschemas of a keyword.
func (s *subschema) under(name string) []*subschema {
	if i := slices.IndexFunc(s.keywords, func(k *keyword) bool { return k.name == name }); i >= 0 {
		return s.keywords[i].subschemas
	}
	return nil
}

// forMember returns the subschemas that s itself applies to a member of an object.
func (s *subschema) forMember(name string) []*subschema {
	var found []*subschema
	for _, property := range s.under("properties") {
		if property.name == name {
			found = append(found, property)
		}
	}
	for _, property := range s.under("patternProperties") {
		if property.pattern.MatchString(name) {
			found = append(found, property)
		}
	}
	if found == nil {
		return s.under("additionalProperties")
	}
	return found
}

// forElement returns the subschemas that s itself applies to an element of an array.
func (s *subschema) forElement(index int) []*subschema {
	first, rest := s.under("prefixItems"), s.under("items")
	if s.source.Get("items").Kind() == doc.KindArray {
		first, rest = rest, s.under("additionalItems")
	}
	if index < len(first) {
		return first[index : index+1]
	}
	return rest
}

// inPlace returns the subschemas that s may apply to the value itself, not to its members or elements.
func (s *subschema) inPlace() []*subschema {
	var found []*subschema
	for _, k := range s.keywords {
		switch k.name {
		case "$ref", "$dynamicRef", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies":
			found = append(found, k.subschemas...)
		}
	}
	return found
}

// children returns the elements or members of s, not yet read.
func (s *subschema) children() []*subschema {
	var children []*subschema
	add := func(name string, source doc.Value) {
		step := strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
		children = append(children, &subschema{pointer: s.pointer + "/" + step, name: name, source: source, base: s.base})
	}
	for element := range s.source.Elements() {
		add(strconv.Itoa(len(children)), element)
	}
	for name, member := range s.source.Members() {
		add(name, member)
	}
	return children
}
