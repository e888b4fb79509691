package rules

import (
	"errors"

	"asof/internal/doc"
)

// Schema is a JSON Schema.
type Schema struct{}

// ParseSchema parses a JSON Schema.
func ParseSchema(string) (*Schema, error) { return nil, errors.ErrUnsupported }

// Check reports the first rule that a state breaks.
func (*Schema) Check(doc.Object) error { return errors.ErrUnsupported }

// Accepts returns the forms that a top-level field may take.
func (*Schema) Accepts(string) doc.Forms { return 0 }
