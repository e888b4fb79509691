package source

import (
	"encoding/binary"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
)

// dataColumn is a column that goes into an object, as a field.
type dataColumn struct {
	name    string
	column  int
	accepts doc.Forms // by the schema or --text; 0 for any
	holds   doc.Forms // in the type
	isKey   bool      // a --null word or NA in it is a value like any other
	// isExported is set in asof's own CSV, where text is never a number in disguise.
	isExported bool
	// isEdited is set in an export that is compared with what it showed.
	isEdited bool
	// optional leaves the field out where its cell is empty; otherwise it is null.
	optional bool
}

// encoder makes objects of the records under one header.
type encoder struct {
	fields []dataColumn // in the order of the shape
	listed []bool       // whether the reader has been told of each of fields

	omitted []byte             // the indexes of the fields that a record leaves out
	shapes  map[string]variant // by omitted
	last    variant
}

// variant is the shape of the records that leave out the same fields.
type variant struct {
	omitted string
	shape   doc.Shape
}

func newEncoder(fields []dataColumn) *encoder {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	_, order := doc.NewShape(names)
	e := &encoder{listed: make([]bool, len(fields)), shapes: map[string]variant{}}
	for _, i := range order {
		e.fields = append(e.fields, fields[i])
	}
	return e
}

// encode returns an object whose values lie in the arena, and whose shape lasts.
func (e *encoder) encode(r *record) (doc.Object, error) {
	out, start := r.arena, len(r.arena)
	e.omitted = e.omitted[:0]
	if !r.header.typed {
		r.survey.widen(len(r.cells))
	}
	for i := range e.fields {
		f := &e.fields[i]
		before := len(out)
		out = r.appendCell(out, f)
		if f.optional && bulk.View(out[before:]) == string(doc.Null) {
			out, e.omitted = out[:before], binary.BigEndian.AppendUint16(e.omitted, uint16(i))
		} else {
			out = append(out, ',')
		}
	}
	r.arena = out
	if e.last.shape == "" || string(e.omitted) != e.last.omitted {
		e.changeShape(r)
	}
	object := doc.Object{Shape: e.last.shape, Values: bulk.View(out[start:max(start, len(out)-1)])}
	if object.Size() > doc.MaxSize {
		return doc.Object{}, rowTooLong()
	}
	return object, nil
}

// appendCell appends the value of a cell, and tallies what its spelling shows.
func (r *record) appendCell(dst []byte, c *dataColumn) []byte {
	cell := r.cells[c.column]
	switch {
	case r.header.isJSON() && c.accepts == doc.FormText:
		return append(dst, asText(doc.Value(cell))...)
	case r.header.isJSON():
		return append(dst, cell...)
	case r.header.typed:
		return r.appendTyped(dst, c)
	case cell == "" || !c.isKey && r.dialect.isEmpty(cell):
		return append(dst, doc.Null...)
	case c.accepts == doc.FormText:
		return doc.AppendText(dst, r.header.unguard(cell))
	}
	t, tally := traitsOf(cell), &r.survey.columns[c.column]
	tally.column = c
	tally.note(t, r, c.column)
	if t.has(otherText) {
		cell = r.header.unguard(cell)
	}
	return c.appendCell(dst, cell, t, r.guess.styleOf(c.column))
}

// changeShape finds the shape without the omitted fields.
func (e *encoder) changeShape(r *record) {
	known, ok := e.shapes[string(e.omitted)]
	if !ok {
		if len(e.shapes)*len(e.fields) > maxCachedColumns {
			clear(e.shapes)
		}
		known = variant{string(e.omitted), e.newShape(r)}
		e.shapes[known.omitted] = known
	}
	e.last = known
}

// newShape also lists the fields that the reader has yet to hear of.
func (e *encoder) newShape(r *record) doc.Shape {
	var fresh []dataColumn
	names, omitted := make([]string, 0, len(e.fields)), e.omitted
	for i, f := range e.fields {
		isOmitted := len(omitted) > 0 && int(binary.BigEndian.Uint16(omitted)) == i
		if isOmitted {
			omitted = omitted[2:]
		} else {
			names = append(names, f.name)
		}
		if !e.listed[i] && (!isOmitted || !r.header.unnamed[f.column]) {
			fresh, e.listed[i] = append(fresh, f), true
		}
	}
	slices.SortFunc(fresh, func(a, b dataColumn) int { return a.column - b.column })
	for _, f := range fresh {
		r.fields = append(r.fields, f.name)
	}
	return doc.Shape(doc.TextList(names))
}
