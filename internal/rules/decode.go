package rules

import (
	"encoding/json"
	"slices"

	"github.com/itchyny/gojq"

	"asof/internal/doc"
)

// decode returns v in the types that both libraries take, with each number as
// the given function returns it.
func decode(v doc.Value, number func(doc.Value) any) any {
	switch v.Kind() {
	case doc.KindBool:
		return v == doc.True
	case doc.KindNumber:
		return number(v)
	case doc.KindText:
		return v.Plain()
	case doc.KindArray:
		return decodeArray(v, number)
	case doc.KindObject:
		return decodeObject(v, number)
	default:
		return nil
	}
}

func decodeArray(v doc.Value, number func(doc.Value) any) []any {
	array := []any{}
	for element := range v.Elements() {
		array = append(array, decode(element, number))
	}
	return array
}

func decodeObject(v doc.Value, number func(doc.Value) any) map[string]any {
	object := map[string]any{}
	for name, member := range v.Members() {
		object[name] = decode(member, number)
	}
	return object
}

// keepDigits returns a number that gojq passes through as it is spelled.
func keepDigits(number doc.Value) any { return json.Number(number) }

// stateDecoder turns states into input for one program, without the fields that
// the program cannot read.
type stateDecoder struct {
	reads  fieldSet
	shape  doc.Shape
	fields []field // those of shape that are read
	values []doc.Value
	input  map[string]any
}

type field struct {
	name     string
	position int // in the shape
}

func newStateDecoder(query *gojq.Query) stateDecoder {
	return stateDecoder{reads: fieldsRead(query)}
}

// decode returns input that is good until the next call, unless it would take
// more than most bytes of the state.
func (d *stateDecoder) decode(state doc.Object, most int) (input map[string]any, ok bool) {
	if state.Shape != d.shape {
		d.shape, d.fields, d.input = state.Shape, d.fields[:0], map[string]any{}
		for position, name := range slices.Collect(state.Shape.Names()) {
			if d.reads.has(name) {
				d.fields = append(d.fields, field{name, position})
			}
		}
	}
	d.values = state.AppendValues(d.values[:0])
	for _, f := range d.fields {
		if f.position >= len(d.values) {
			return nil, false // only in a damaged state
		}
		value := d.values[f.position]
		if most -= len(f.name) + len(value); most < 0 {
			return nil, false
		}
		d.input[f.name] = decode(value, keepDigits)
	}
	return d.input, true
}
