package source

import (
	"context"
	"errors"
	"iter"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/jq"
)

// reshaper is the stage of a worker that runs --jq. It gathers the records of a batch as
// JSON values, with cells of text typed as for a state. What the program makes of
// them is then read as a file of JSON would be.
type reshaper[T any] struct {
	program *jq.Program
	runner  *jq.Runner
	known   *Known
	results *worker[T]
	given   *nameList // which announcements tell the columns of the input

	records []doc.Value
	lines   []int
	columns nameList // that the records have
}

func (s *reshaper[T]) bind(h *header) binding[T] {
	c := columns{text: h.findAll(s.results.record.dialect.Text)}
	var fields []dataColumn
	for column, name := range h.names {
		f := c.dataColumn(h, column, name, s.known)
		f.optional = h.unnamed[column]
		fields = append(fields, f)
	}
	cells := newEncoder(fields)
	gather := func(items []T, r *record) (_ []T, err error) {
		var value doc.Value
		if h.isJSON() && len(r.cells) == 0 { // any value that is no object
			value, err = doc.Parse(r.json)
		} else {
			var object doc.Object
			object, err = cells.encode(r)
			value = object.JSON()
		}
		if err == nil {
			s.records, s.lines = append(s.records, value), append(s.lines, r.line)
			s.columns.add(h.names...)
		}
		return items, err
	}
	// Only the program knows the id, so a row of totals is told by its first cell.
	return binding[T]{convert: gather, announce: func() { s.given.add(h.names...) }, id: []int{0}}
}

// run reads into an output what the program makes of the records that were gathered.
func (s *reshaper[T]) run(ctx context.Context, out *output[T], isText bool) error {
	defer func() { s.records, s.lines, s.columns = s.records[:0], s.lines[:0], nameList{} }()
	results, err := s.runner.Expand(ctx, s.program, s.records)
	if failed, ok := errors.AsType[*jq.StateError](err); ok {
		refusal := invalid("%w", failed.Err)
		if isText {
			refusal = refusal.Hint("cells that spell numbers come to the program as numbers, except in the columns that --text names")
		}
		return located(s.results.file.name, s.lines[failed.Index], refusal)
	} else if err != nil {
		return err
	}
	out.fields = nil
	_, err = s.results.scan(func(r *record) iter.Seq[error] { return s.rows(results, r) }, out)
	return err
}

func (s *reshaper[T]) rows(results []doc.Value, r *record) iter.Seq[error] {
	return func(yield func(error) bool) {
		var shape doc.Shape
		var names []string
		for i, list := range results {
			for value := range list.Elements() {
				r.line = s.lines[i]
				row := value.Object()
				if !row.Exists() {
					if value != doc.Null && !yield(notARow(value)) {
						return
					}
					continue
				}
				if row.Shape != shape {
					shape, names = row.Shape, s.order(slices.Collect(row.Shape.Names()))
				}
				r.names, r.cells = names, r.cells[:0]
				for _, name := range names {
					r.cells = append(r.cells, string(row.Get(name)))
				}
				if !yield(nil) {
					return
				}
			}
		}
	}
}

// order puts the names that the records had first, and then the others as the program spells them.
func (s *reshaper[T]) order(names []string) []string {
	s.program.FieldOrder(names)
	var ordered nameList
	ordered.add(slices.DeleteFunc(slices.Clone(s.columns.names), func(name string) bool { return !slices.Contains(names, name) })...)
	ordered.add(names...)
	return ordered.names
}

func notARow(value doc.Value) error {
	err := invalid("the jq program gave %s, not an object or null", fault.Excerpt(string(value)))
	if value.Kind() == doc.KindArray {
		return err.Hint("for a row of each element, end the program with | .[]")
	}
	return err
}
