package jsonschema

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"asof/internal/doc"
	"asof/internal/fault"
)

// subschema is a schema or a part of one. The library keeps its own reading of
// these private, and one is needed to follow references and to explain a refusal.
type subschema struct {
	pointer  string // JSON Pointer from the root
	name     string // the last step of pointer
	number   int    // among all subschemas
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

// inPlace returns the subschemas that s may apply to the very value that it checks.
func (s *subschema) inPlace() []*subschema {
	var found []*subschema
	for _, k := range s.keywords {
		if isListed(" $ref $dynamicRef allOf anyOf oneOf not if then else dependentSchemas dependencies ", k.name) {
			found = append(found, k.subschemas...)
		}
	}
	return found
}

// schemaReader finds the subschemas of a schema.
type schemaReader struct {
	draft          draft
	all            []*subschema // the root first
	byPointer      map[string]*subschema
	byURI          map[string]*subschema // by $id, or by anchor
	dynamicAnchors map[string]int        // how often each is defined
	ignoredRules   []error               // one for each keyword that looks like a rule, but is none in this draft
}

func readSchema(source doc.Value) (*schemaReader, error) {
	r := &schemaReader{
		draft:          draft2020,
		byPointer:      map[string]*subschema{},
		byURI:          map[string]*subschema{},
		dynamicAnchors: map[string]int{},
	}
	if named, ok := parseDraft(source.Get("$schema")); ok {
		r.draft = named
	}
	root := &subschema{source: source, base: &url.URL{Scheme: "asof", Path: "/"}}
	r.byURI[root.base.String()] = root
	if err := r.read(root); err != nil {
		return nil, err
	}
	return r, r.followRefs()
}

func badSchema(pointer, format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "bad schema at %s: "+format, append([]any{fault.Excerpt("#" + pointer)}, args...)...)
}

var (
	escapeStep   = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("~", "~0", "/", "~1") })
	unescapeStep = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("~0", "~", "~1", "/") })
)

// part returns what lies one step inside s, not yet read.
func (s *subschema) part(name string, source doc.Value) *subschema {
	return &subschema{pointer: s.pointer + "/" + escapeStep().Replace(name), name: name, source: source, base: s.base}
}

// parts returns the elements or members of s, not yet read.
func (s *subschema) parts() []*subschema {
	var parts []*subschema
	for element := range s.source.Elements() {
		parts = append(parts, s.part(strconv.Itoa(len(parts)), element))
	}
	for name, member := range s.source.Members() {
		parts = append(parts, s.part(name, member))
	}
	return parts
}

// read fills in s and all that it holds.
func (r *schemaReader) read(s *subschema) error {
	s.number = len(r.all)
	r.all, r.byPointer[s.pointer] = append(r.all, s), s
	switch s.source.Kind() {
	case doc.KindBool:
		return nil
	case doc.KindObject:
	default:
		if s.name == "items" && s.source.Kind() == doc.KindArray {
			return badSchema(s.pointer, "an array of schemas is prefixItems, unless $schema names draft-07")
		}
		return badSchema(s.pointer, "expected an object, true or false")
	}
	if uri := s.source.Get("$schema"); uri != doc.Missing {
		if named, _ := parseDraft(uri); named != r.draft {
			return badSchema(s.pointer+"/$schema", "%s is not supported; use %s or %s throughout", fault.Excerpt(string(uri)), draft2020, draft7)
		}
	}
	onlyRefCounts := r.draft == draft7 && s.source.Get("$ref") != doc.Missing
	if !onlyRefCounts {
		if err := r.identify(s); err != nil {
			return err
		}
	}
	for _, member := range s.parts() {
		k, err := r.readKeyword(member)
		if err != nil {
			return err
		}
		switch advice := r.draft.replacement(k.name); {
		case advice != "":
			r.ignoredRules = append(r.ignoredRules, badSchema(member.pointer, "%s is a keyword of another draft, and would be ignored", k.name).Hint("%s", advice))
		case k.operand == ignored, k.operand == definitions:
		case onlyRefCounts && k.name != "$ref":
			r.ignoredRules = append(r.ignoredRules, badSchema(member.pointer, "draft-07 would ignore %s beside $ref", k.name).Hint("move the $ref into an allOf"))
		default:
			s.keywords = append(s.keywords, k)
		}
	}
	return nil
}

func (r *schemaReader) readKeyword(member *subschema) (*keyword, error) {
	k := &keyword{name: member.name, value: member.source, operand: r.draft.operandOf(member.name, member.source)}
	if err := k.operand.check(k.value); err != nil {
		return nil, badSchema(member.pointer, "%s", fault.Excerpt(err.Error()))
	}
	switch k.operand {
	case aSchema:
		k.subschemas = []*subschema{member}
	case aSchemaList, aSchemaMap, definitions:
		k.subschemas = member.parts()
	case dependencies:
		// A list of names means the same as the schema that requires them.
		k.subschemas = member.parts()
		for _, s := range k.subschemas {
			if s.source.Kind() == doc.KindArray {
				s.source = `{"required":` + s.source + `}`
			}
		}
	}
	for _, s := range k.subschemas {
		if err := r.read(s); err != nil {
			return nil, err
		}
		if k.name == "patternProperties" {
			var err error
			if s.pattern, err = compilePattern(s.name); err != nil {
				return nil, badSchema(s.pointer, "%s", fault.Excerpt(err.Error()))
			}
		}
	}
	return k, nil
}
