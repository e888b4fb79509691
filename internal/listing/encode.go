package listing

import (
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// rowEncoder turns rows into cells for an output, on one goroutine.
type rowEncoder struct {
	columns []Column
	zone    instant.Zone
	out     Output

	own     []slot           // the columns that are not data
	byField map[string][]int // the columns that read each top-level field
	plans   map[doc.Shape][]slot
	shape   doc.Shape // of the last row
	plan    []slot    // for that

	values []doc.Value
	cells  []doc.Cell
	texts  []byte // of the row's id and times
}

// slot is a column that rows of some shape have, and the index of its value in
// their states, which is -1 for a column that is not data.
type slot struct{ column, value int }

const maxPlans = 1024

func newRowEncoder(t *Table, out Output) *rowEncoder {
	e := &rowEncoder{columns: t.Columns, zone: t.Zone, out: out, byField: map[string][]int{}, plans: map[doc.Shape][]slot{}}
	for i, c := range t.Columns {
		if c.Path == nil {
			e.own = append(e.own, slot{i, -1})
		} else {
			e.byField[c.Path[0]] = append(e.byField[c.Path[0]], i)
		}
	}
	e.plan = e.own
	return e
}

func (e *rowEncoder) encode(dst []byte, r *Row) []byte {
	e.cells = e.cells[:0]
	for _, s := range e.slotsOf(r) {
		if value := e.valueAt(s, r); value != doc.Missing {
			e.cells = append(e.cells, doc.Cell{Column: s.column, Value: value})
		}
	}
	return e.out.Encode(dst, e.cells)
}

// slotsOf splits a row's state for valueAt, and returns the columns that the row has.
func (e *rowEncoder) slotsOf(r *Row) []slot {
	e.texts = e.texts[:0]
	plan := e.planFor(r.State.Shape)
	e.values = e.values[:0]
	if len(plan) > len(e.own) {
		e.values = r.State.AppendValues(e.values)
	}
	return plan
}

func (e *rowEncoder) valueAt(s slot, r *Row) doc.Value {
	c := &e.columns[s.column]
	if s.value < 0 {
		return e.ownValue(c, r)
	}
	if s.value >= len(e.values) {
		return doc.Missing
	}
	value := e.values[s.value]
	for _, name := range c.Path[1:] {
		value = value.Get(name)
	}
	return value
}

// planFor matches names to columns once for each shape, and not for each row.
func (e *rowEncoder) planFor(shape doc.Shape) []slot {
	if shape != e.shape {
		e.usePlan(shape)
	}
	return e.plan
}

func (e *rowEncoder) usePlan(shape doc.Shape) {
	plan, known := e.plans[shape]
	if !known {
		plan = slices.Clone(e.own)
		value := 0
		for name := range shape.Names() {
			for _, column := range e.byField[name] {
				plan = append(plan, slot{column, value})
			}
			value++
		}
		slices.SortFunc(plan, func(a, b slot) int { return a.column - b.column })
		if len(e.plans) == maxPlans {
			clear(e.plans)
		}
		e.plans[shape] = plan
	}
	e.shape, e.plan = shape, plan
}

// ownValue returns a value that holds until the next row.
func (e *rowEncoder) ownValue(c *Column, r *Row) doc.Value {
	start := len(e.texts)
	switch {
	case c.Value != nil:
		return c.Value(r)
	case c.Time == nil && r.ID == "":
		return doc.Null
	case c.Time == nil:
		e.texts = doc.AppendText(e.texts, r.ID)
	default:
		at := c.Time(r)
		if !at.IsReal() {
			return doc.Null
		}
		e.texts = append(e.zone.Append(append(e.texts, '"'), at), '"')
	}
	return doc.Value(bulk.View(e.texts[start:]))
}
