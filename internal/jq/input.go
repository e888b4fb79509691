package jq

import (
	"encoding/json"
	"errors"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
)

// decodedInput is an [Input] as gojq takes it. Each takes the place of the one before, in the
// same maps: neighbours have most of their values in common, and gojq changes none.
type decodedInput struct {
	variables []Variable
	own       decodedState
	taken     [][]decodedState // by variable
	lists     [][]any          // by variable
	values    []any
}

func newDecodedInput(variables []Variable) decodedInput {
	n := len(variables)
	return decodedInput{variables: variables, taken: make([][]decodedState, n), lists: make([][]any, n), values: make([]any, n)}
}

func (in *decodedInput) receive(parent *link) error {
	if err := parent.receive(&in.own.received); err != nil {
		return err
	}
	for i, v := range in.variables {
		if v.Holds == OwnID {
			continue
		}
		count, err := parent.receiveNumber()
		in.taken[i] = slices.Grow(in.taken[i], max(0, count-len(in.taken[i])))[:count]
		for n := 0; err == nil && n < count; n++ {
			err = parent.receive(&in.taken[i][n].received)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *decodedInput) decode() error {
	for i, v := range in.variables {
		list := slices.Grow(in.lists[i][:0], 1)
		for n := range in.taken[i] {
			state := &in.taken[i][n]
			if err := state.decode(true); err != nil {
				return err
			}
			list = append(list, state.fields)
		}
		in.lists[i] = list
		switch {
		case v.Holds == OwnID:
			in.values[i] = in.own.received.text
		case v.Holds == AllStates:
			in.values[i] = slices.Clip(list)
		case len(list) > 0:
			in.values[i] = list[0]
		default:
			in.values[i] = nil
		}
	}
	return in.own.decode(false)
}

// decodedState is one place for a state in an input.
type decodedState struct {
	received, decoded message
	names             []string    // of the decoded shape
	texts             []doc.Value // from which the fields were decoded
	fields            map[string]any
}

func (s *decodedState) decode(withID bool) error {
	if s.received == s.decoded {
		return nil
	}
	state := s.received.object
	if state.Shape != s.decoded.object.Shape {
		s.names = slices.Collect(state.Shape.Names())
		s.texts, s.fields = make([]doc.Value, len(s.names)), map[string]any{}
	}
	var text doc.Value
	for i, name := range s.names {
		if state.Values == "" { // only in a damaged register
			return errors.New("the state has fewer values than names")
		}
		text, state.Values = doc.Cut(state.Values)
		if text != s.texts[i] {
			s.fields[name], s.texts[i] = text.Decode(keepDigits), text
		}
	}
	if withID {
		s.fields[field.ID] = s.received.text
	}
	s.decoded = s.received
	return nil
}

// keepDigits returns a number that gojq passes through as it is spelled.
func keepDigits(number doc.Value) any { return json.Number(number) }
