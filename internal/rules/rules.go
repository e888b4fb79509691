// Package rules runs what users write to govern states: jq programs that
// project them, and JSON Schemas that check them.
package rules

import (
	"context"
	"errors"
	"slices"

	"asof/internal/doc"
)

// Program is a compiled jq program.
type Program struct{}

// Compile compiles a jq program.
func Compile(string) (*Program, error) { return nil, errors.ErrUnsupported }

// NewRunner returns a runner for one goroutine.
func (*Program) NewRunner() *Runner { return new(Runner) }

// FieldOrder sorts the names of result fields.
func (*Program) FieldOrder(names []string) { slices.Sort(names) }

// Runner runs a program on one state after another.
type Runner struct{}

// Project maps a state to an object, or to nothing.
func (*Runner) Project(context.Context, doc.Object) (doc.Object, error) {
	return doc.Object{}, errors.ErrUnsupported
}

// Schema is a JSON Schema.
type Schema struct{}

// ParseSchema parses a JSON Schema.
func ParseSchema(string) (*Schema, error) { return nil, errors.ErrUnsupported }

// Check reports the first rule that a state breaks.
func (*Schema) Check(doc.Object) error { return errors.ErrUnsupported }

// Accepts returns the forms that a top-level field may take.
func (*Schema) Accepts(string) doc.Forms { return 0 }
