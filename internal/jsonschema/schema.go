// Package jsonschema checks states against a JSON Schema.
//
// The verdicts are those of github.com/google/jsonschema-go. This package adds
// what that lacks: it refuses a schema that cannot work, compares numbers
// exactly (see surrogates), and names the field and the rule that a state breaks.
package jsonschema

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"time"

	"asof/internal/doc"
	"asof/internal/fault"
)

// Schema is a JSON Schema of draft 2020-12 or draft-07. It is safe for concurrent use.
type Schema struct {
	root       *subschema
	draft      draft
	surrogates surrogates
	hasRefs    bool
}

// Parse returns the schema in a JSON text. It refuses whatever would keep the
// schema from checking a state, and any rule that its draft would ignore. It
// never fetches or reads anything.
func Parse(text string) (*Schema, error) { return (&reader{strict: true}).parse(text) }

// ParseStored is like Parse, but ignores what the schema's draft ignores: a
// register may hold such a schema, and must go on taking writes.
func ParseStored(text string) (*Schema, error) { return new(reader).parse(text) }

func (r *reader) parse(text string) (*Schema, error) {
	source, err := doc.Parse(text)
	if syntax, ok := errors.AsType[*doc.SyntaxError](err); ok {
		return nil, fault.New(fault.Invalid, "bad schema at %s: %s", fault.Position(text, syntax.Offset), syntax.Reason)
	} else if err != nil {
		return nil, err
	}
	root := &subschema{source: source, base: &url.URL{Scheme: "asof", Path: "/"}}
	r.draft = cmp.Or(parseDraft(source.Get("$schema")), draft2020)
	r.byURI = map[string]*subschema{root.base.String(): root}
	r.byPointer, r.dynamicAnchors = map[string]*subschema{}, map[string]int{}
	if err := r.read(root); err != nil {
		return nil, err
	}
	if err := r.followRefs(); err != nil {
		return nil, err
	}
	if err := refuseEndlessRefs(r.all); err != nil {
		return nil, err
	}
	s := &Schema{root: root, draft: r.draft, hasRefs: r.hasRefs}
	if s.surrogates, err = newSurrogates(r.all); err != nil {
		return nil, err
	}
	if _, err := s.validator(root, wholeSchema); err != nil {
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
	// stopped, so a slow check is abandoned, and its goroutine ends with the process.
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
	return s.firstFailure(instance{value: state}, []*subschema{s.root})
}
