package columnar

import (
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// A stripe ends on reaching either size, so that no batch makes a page too large to read.
const (
	stripeRows  = 1 << 16
	stripeBytes = 16 << 20
)

// stripe is a run of rows, as one page of each column.
type stripe struct {
	rows  int
	pages []page
}

// encoder turns spans into stripes. It keeps its buffers from one to the next.
type encoder struct {
	fields  []field
	readers map[string][]int // the columns that read each top-level name
	pages   []pageBuilder
	sealer  sealer

	shape  doc.Shape
	plan   [][]int // the columns that read each value of shape
	filled []int   // the columns in which the last state had a value
}

func newEncoder(fields []field) *encoder {
	e := &encoder{fields: fields, readers: map[string][]int{}, pages: make([]pageBuilder, len(fields))}
	for column := firstData; column < len(fields); column++ {
		name := fields[column].path[0]
		e.readers[name] = append(e.readers[name], column)
	}
	return e
}

// encode returns a stripe of as many of the first spans as fit in one.
func (e *encoder) encode(spans []Span) (stripe, error) {
	row := 0
	for size := 0; row < min(len(spans), stripeRows) && size < stripeBytes; row++ {
		span := &spans[row]
		size += len(span.ID) + len(span.State.Values)
		e.addBox(row, span)
		if row > 0 && span.State == spans[row-1].State {
			for _, column := range e.filled {
				e.pages[column].repeat(row)
			}
		} else if err := e.addState(row, span); err != nil {
			return stripe{}, err
		}
	}

	s := stripe{rows: row, pages: make([]page, len(e.pages))}
	for column, f := range e.fields {
		var err error
		if s.pages[column], err = e.sealer.seal(&e.pages[column], f.kind, s.rows); err != nil {
			return stripe{}, err
		}
		e.pages[column].reset(stripeBytes / len(e.pages))
	}
	return s, nil
}

func (e *encoder) addBox(row int, span *Span) {
	id := &e.pages[idColumn]
	id.begin(row)
	id.plain = appendText(id.plain, span.ID)

	for i, t := range [len(timeNames)]instant.Time{
		span.Valid, span.ValidUntil, span.Recorded, span.RecordedUntil, span.Projected, span.ProjectedUntil,
	} {
		if t.IsReal() {
			p := &e.pages[firstTime+i]
			p.begin(row)
			p.plain = appendInt(p.plain, t.UnixMicro())
		}
	}
}

func (e *encoder) addState(row int, span *Span) error {
	e.planFor(span.State.Shape)
	e.filled = e.filled[:0]
	var member doc.Value
	rest := span.State.Values
	for _, columns := range e.plan {
		member, rest = doc.Cut(rest)
		for _, column := range columns {
			f, value := &e.fields[column], member
			for _, name := range f.path[1:] {
				value = value.Get(name)
			}
			if value.Kind() == doc.KindNull {
				continue
			}
			p := &e.pages[column]
			p.begin(row)
			var fits bool
			if p.plain, fits = f.kind.appendValue(p.plain, value); !fits {
				return fault.New(fault.Failure, "the value %s of entity %s does not fit the type of column %s",
					fault.Quote(string(value)), fault.Quote(span.ID), fault.Quote(f.name))
			}
			e.filled = append(e.filled, column)
		}
	}
	return nil
}

func (e *encoder) planFor(shape doc.Shape) {
	if shape == e.shape {
		return
	}
	e.shape, e.plan = shape, e.plan[:0]
	for name := range shape.Names() {
		e.plan = append(e.plan, e.readers[name])
	}
}
