// Package jsonschema checks states against a JSON Schema.
package jsonschema

import (
	"context"
	"errors"
	"slices"
	"time"

	"asof/internal/doc"
	"asof/internal/fault"
)

// Schema is a JSON Schema of draft 2020-12 or draft-07. It is safe for concurrent use.
type Schema struct {
	root         *subschema
	draft        draft
	standIns     standIns
	hasRefs      bool
	ignoredRules []error
}

// Parse returns the schema in a JSON text. It refuses here whatever would
// keep the schema from checking a state, and any rule that its draft would
// ignore. It never fetches or reads anything.
func Parse(text string) (*Schema, error) {
	s, err := ParseStored(text)
	if err == nil && len(s.ignoredRules) > 0 {
		return nil, s.ignoredRules[0]
	}
	return s, err
}

// ParseStored is like Parse, but ignores what the schema's draft
// ignores: a register may hold such a schema, and must go on taking writes.
func ParseStored(text string) (*Schema, error) {
	s, err := parseSchema(text)
	if syntax, ok := errors.AsType[*doc.SyntaxError](err); ok {
		return nil, fault.New(fault.Invalid, "bad schema at %s: %s", fault.Position(text, syntax.Offset), syntax.Reason)
	}
	return s, err
}

func parseSchema(text string) (*Schema, error) {
	source, err := doc.Parse(text)
	if err != nil {
		return nil, err
	}
	r, err := readSchema(source)
	if err != nil {
		return nil, err
	}
	if err := refuseEndlessRefs(r.all); err != nil {
		return nil, err
	}
	s := &Schema{root: r.all[0], draft: r.draft, ignoredRules: r.ignoredRules}
	for _, sub := range r.all {
		s.hasRefs = s.hasRefs || slices.ContainsFunc(sub.keywords, func(k *keyword) bool { return k.operand == aReference })
	}
	if s.standIns, err = newStandIns(r.all); err != nil {
		return nil, err
	}
	if _, err := s.validator(s.root, wholeSchema); err != nil {
		return nil, fault.New(fault.Invalid, "bad schema: %s", fault.Excerpt(err.Error()))
	}
	return s, nil
}

// Check returns a [fault.Invalid] that names a field and the rule that it
// breaks, if any does. For one state, that is always the same field and rule.
func (s *Schema) Check(ctx context.Context, state doc.Object) error {
	if !s.hasRefs {
		return s.check(state.JSON())
	}
	// With references, a check can take exponential time. The library cannot be
	// stopped, so such a check is left behind, and ends with the process.
	verdict := make(chan error, 1)
	go func() { verdict <- s.check(state.JSON()) }()
	select {
	case err := <-verdict:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(checkLimit):
		return fault.New(fault.Invalid, "%w of %s", ErrSlowCheck, checkLimit).
			Hint("in a oneOf or anyOf each branch checks nested values again; choose among them with if and then")
	}
}

const checkLimit = 5 * time.Second

// ErrSlowCheck is the cause when a state takes too long to check.
var ErrSlowCheck = errors.New("checking it against the schema is past the limit")

func (s *Schema) check(state doc.Value) error {
	whole := instance{value: state}
	if s.passes(whole.value, s.root, wholeSchema) {
		return nil
	}
	return s.explain(whole, s.root)
}

// Accepts returns the forms that a top-level field may take, as far as types,
// enum and const tell. It returns none if they leave every form open.
func (s *Schema) Accepts(field string) doc.Forms {
	forms := s.root.narrow(func(object *subschema) doc.Forms {
		forms := anyForm
		for _, member := range object.forMember(field) {
			forms &= member.narrow((*subschema).ownForms)
		}
		return forms
	})
	if forms == anyForm {
		return 0
	}
	return forms
}

const (
	integerForms = doc.FormInt | doc.FormWideInt | doc.FormDecimal
	numberForms  = integerForms | doc.FormFloat
	anyForm      = numberForms | doc.FormBool | doc.FormText | doc.FormNested
)

// narrow combines the forms that own allows for s, and for the subschemas that
// are sure to apply to the same value or are alternatives for it.
func (s *subschema) narrow(own func(*subschema) doc.Forms) doc.Forms {
	forms := own(s)
	for _, k := range s.keywords {
		switch k.name {
		case "$ref", "$dynamicRef", "allOf":
			for _, part := range k.subschemas {
				forms &= part.narrow(own)
			}
		case "anyOf", "oneOf":
			var some doc.Forms
			for _, alternative := range k.subschemas {
				some |= alternative.narrow(own)
			}
			forms &= some
		}
	}
	return forms
}

func (s *subschema) ownForms() doc.Forms {
	if s.source == doc.False {
		return 0
	}
	forms := anyForm
	for _, k := range s.keywords {
		switch k.name {
		case "type":
			forms &= unite(oneOrMany(k.value), typeForms)
		case "enum":
			forms &= unite(oneOrMany(k.value), equalForms)
		case "const":
			forms &= equalForms(k.value)
		}
	}
	return forms
}

func unite(values []doc.Value, formsOf func(doc.Value) doc.Forms) (forms doc.Forms) {
	for _, v := range values {
		forms |= formsOf(v)
	}
	return forms
}

func typeForms(name doc.Value) doc.Forms {
	switch name.Plain() {
	case "boolean":
		return doc.FormBool
	case "integer":
		return integerForms
	case "number":
		return numberForms
	case "string":
		return doc.FormText
	case "array", "object":
		return doc.FormNested
	default:
		return 0
	}
}

// equalForms returns the forms of the values that equal v.
func equalForms(v doc.Value) doc.Forms {
	if v.Kind() == doc.KindNumber {
		return numberForms
	}
	return v.Form()
}
