package jsonschema

import (
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
)

// instance is a value in a state.
type instance struct {
	path   string // such as owner.addresses[0]
	value  doc.Value
	nested bool // false for the state itself
}

func (in instance) member(name string, value doc.Value) instance {
	if in.nested {
		name = in.path + "." + name
	}
	return instance{name, value, true}
}

func (in instance) element(index int, value doc.Value) instance {
	return instance{fmt.Sprintf("%s[%d]", in.path, index), value, true}
}

// breaks returns the error for an instance that a rule refuses.
func (in instance) breaks(rule, pointer string) error {
	subject := "the state"
	if in.nested {
		is := fault.Excerpt(string(in.value))
		if in.value == doc.Missing {
			is = "missing"
		}
		subject = fmt.Sprintf("the field %s is %s, which", fault.Quote(in.path), is)
	}
	return fault.New(fault.Invalid, "%s breaks the rule %s at %s in the schema", subject, fault.Excerpt(rule), fault.Excerpt("#"+pointer))
}

// explain says why an instance fails a subschema. The library's own error would
// show surrogates, name no field, and depend on the order of Go's maps. So this
// asks it about one part after another, and goes into the first that fails.
func (s *Schema) explain(in instance, sub *subschema) error {
	if sub.source == doc.False {
		return in.breaks("false (no value is allowed)", sub.pointer)
	}
	for _, k := range sub.keywords {
		if err := s.explainKeyword(in, sub, k); err != nil {
			return err
		}
	}
	for name, value := range in.value.Members() {
		if err := s.firstFailure(in.member(name, value), sub.forMember(name)); err != nil {
			return err
		}
	}
	for i, value := range slices.Collect(in.value.Elements()) {
		if err := s.firstFailure(in.element(i, value), sub.forElement(i)); err != nil {
			return err
		}
	}
	return s.explainUnevaluated(in, sub)
}

// firstFailure explains the first of subs that an instance fails, if there is one.
func (s *Schema) firstFailure(in instance, subs []*subschema) error {
	for _, sub := range subs {
		if !s.passes(in.value, sub, wholeSchema) {
			return s.explain(in, sub)
		}
	}
	return nil
}

// explainKeyword returns nil if the instance meets a keyword, or if that cannot
// be told from the keyword alone.
func (s *Schema) explainKeyword(in instance, sub *subschema, k *keyword) error {
	switch k.name {
	case "properties", "patternProperties", "additionalProperties", "unevaluatedProperties",
		"prefixItems", "items", "additionalItems", "unevaluatedItems", "then", "else":
		return nil
	case "if":
		if s.passes(in.value, k.subschemas[0], wholeSchema) {
			return s.firstFailure(in, sub.under("then"))
		}
		return s.firstFailure(in, sub.under("else"))
	}
	// With "minContains": 0, contains is met by an array that has no match.
	if s.passes(in.value, sub, k.name) || k.name == "contains" && s.passes(in.value, sub, "minContains") {
		return nil
	}
	switch k.name {
	case "$ref", "$dynamicRef", "allOf":
		return s.firstFailure(in, k.subschemas)
	case "dependentSchemas", "dependencies":
		isAbsent := func(dependent *subschema) bool { return in.value.Get(dependent.name) == doc.Missing }
		return s.firstFailure(in, slices.DeleteFunc(slices.Clone(k.subschemas), isAbsent))
	}
	return s.culprit(in, k).breaks(fmt.Sprintf("%q: %s", k.name, k.value), sub.pointer)
}

// culprit returns the member for which an instance fails a keyword, or else the instance.
func (s *Schema) culprit(in instance, k *keyword) instance {
	var required []doc.Value
	for name, value := range in.value.Members() {
		switch {
		case k.name == "propertyNames" && !s.passes(doc.Text(name), k.subschemas[0], wholeSchema):
			return in.member(name, value)
		case k.name == "dependentRequired":
			required = slices.AppendSeq(required, k.value.Get(name).Elements())
		}
	}
	if k.name == "required" {
		required = oneOrMany(k.value)
	}
	for _, name := range required {
		if in.value.Get(name.Plain()) == doc.Missing {
			return in.member(name.Plain(), doc.Missing)
		}
	}
	return in
}

// explainUnevaluated is for an instance that fails no other keyword.
func (s *Schema) explainUnevaluated(in instance, sub *subschema) error {
	name := "unevaluatedProperties"
	if in.value.Kind() == doc.KindArray {
		name = "unevaluatedItems"
	}
	parts := s.applied(in.value, sub)
	for member, value := range in.value.Members() {
		evaluates := func(part *subschema) bool {
			return len(part.forMember(member)) > 0 || part != sub && part.under("unevaluatedProperties") != nil
		}
		if slices.ContainsFunc(parts, evaluates) {
			continue
		}
		if err := s.firstFailure(in.member(member, value), sub.under(name)); err != nil {
			return err
		}
	}
	return in.breaks(fmt.Sprintf("%q: %s", name, sub.source.Get(name)), sub.pointer)
}

// applied returns sub and the subschemas that it applies in place, at any depth, if the object meets them.
func (s *Schema) applied(object doc.Value, sub *subschema) []*subschema {
	parts := []*subschema{sub}
	for _, part := range sub.inPlace() {
		if s.passes(object, part, wholeSchema) {
			parts = append(parts, s.applied(object, part)...)
		}
	}
	return parts
}
