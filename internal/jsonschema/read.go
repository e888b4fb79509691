package jsonschema

import (
	"asof/internal/doc"
	"asof/internal/fault"
)

// reader finds and checks the subschemas of a schema.
type reader struct {
	draft          draft
	strict         bool         // a rule that the draft would ignore is refused
	all            []*subschema // the root first
	byPointer      map[string]*subschema
	byURI          map[string]*subschema // by $id, or by anchor
	dynamicAnchors map[string]int        // how often each is defined
	hasRefs        bool
}

func badSchema(pointer, format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "bad schema at %s: "+format, append([]any{fault.Excerpt("#" + pointer)}, args...)...)
}

// read fills in s and all that it holds.
func (r *reader) read(s *subschema) error {
	s.index = len(r.all)
	r.all = append(r.all, s)
	r.byPointer[s.pointer] = s
	if kind := s.source.Kind(); kind != doc.KindObject && kind != doc.KindBool {
		return badSchema(s.pointer, "expected an object, true or false")
	}
	if uri := s.source.Get("$schema"); uri != doc.Missing && parseDraft(uri) != r.draft {
		return badSchema(s.pointer+"/$schema", "%s is not supported; use %s or %s throughout", fault.Excerpt(string(uri)), draft2020, draft7)
	}
	onlyRefCounts := r.draft == draft7 && s.source.Get("$ref") != doc.Missing
	if !onlyRefCounts {
		if err := r.identify(s); err != nil {
			return err
		}
	}
	for _, member := range s.children() {
		k, err := r.readKeyword(member)
		switch {
		case err != nil:
			return err
		case k.operand == ignored, k.operand == definitions:
		case k.name == "$ref" || !onlyRefCounts:
			s.keywords = append(s.keywords, k)
		case r.strict:
			return badSchema(member.pointer, "draft-07 would ignore %s beside $ref", k.name).Hint("move the $ref into an allOf")
		}
	}
	return nil
}

func (r *reader) readKeyword(member *subschema) (k *keyword, err error) {
	k = &keyword{name: member.name, value: member.source}
	if advice := r.draft.replacement(k.name); advice != "" {
		if r.strict {
			return nil, badSchema(member.pointer, "%s is a keyword of another draft, and would be ignored", k.name).Hint("%s", advice)
		}
		return k, nil
	}
	if k.operand, err = r.draft.operandOf(k.name, k.value); err != nil {
		return nil, badSchema(member.pointer, "%s", fault.Excerpt(err.Error()))
	}
	switch k.operand {
	case aSchema:
		k.subschemas = []*subschema{member}
	case aSchemaList, aSchemaMap, definitions:
		k.subschemas = member.children()
	}
	for _, s := range k.subschemas {
		if k.name == "dependencies" && s.source.Kind() == doc.KindArray {
			s.source = `{"required":` + s.source + `}` // which a list of names stands for
		}
		if err := r.read(s); err != nil {
			return nil, err
		}
		if k.name == "patternProperties" {
			if s.pattern, err = compilePattern(s.name); err != nil {
				return nil, badSchema(s.pointer, "%s", fault.Excerpt(err.Error()))
			}
		}
	}
	return k, nil
}
