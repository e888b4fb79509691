// Package listing turns rows into output: it resolves --fields, --where and --sort
// against the columns that a listing has, and filters, sorts and encodes in parallel.
package listing

import (
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
)

// Request is what --fields, --meta, --where and --sort ask of a listing.
type Request struct {
	Fields []string
	Meta   bool
	Where  []string
	Sort   []string
}

// Env is what the rows of a listing are seen in.
type Env struct {
	// Zone is for printing times, and FilterZone for reading those in filters.
	Zone, FilterZone instant.Zone
	// Now is the time that "now" means in a filter.
	Now  func() (instant.Time, error)
	Type string // of the rows that name none
	View *store.View
}

// Table is a request resolved against a layout.
type Table struct {
	Env
	Columns []Column
	Filters []Filter
	Order   field.Order
	// Doubts are likely reasons why the filters would match nothing.
	Doubts []string

	keys        []Column // one for each key of the order
	needsCommit bool
}

// New returns the table for a request.
func New(env Env, l Layout, request Request) (t *Table, err error) {
	t = &Table{Env: env}
	if t.Columns, err = l.Pick(request); err != nil {
		return nil, err
	}
	used := slices.Clone(t.Columns)
	for _, condition := range request.Where {
		f, err := parseFilter(&t.Env, condition, &l)
		if err != nil {
			return nil, fmt.Errorf("--where %s: %w", fault.Quote(condition), err)
		}
		if doubt := f.doubt(); doubt != "" {
			t.Doubts = append(t.Doubts, doubt)
		}
		t.Filters, used = append(t.Filters, f), append(used, f.Column)
	}
	if t.Order, err = field.ParseOrder(request.Sort); err != nil {
		return nil, err
	}
	for i := range t.Order {
		key, err := l.find(t.Order[i].Name)
		if err != nil {
			return nil, fault.New(fault.Invalid, "--sort: %w", err).Hint("keys look like city,-value, where - sorts downward")
		}
		t.Order[i].Name, t.Order[i].Path, t.keys = key.Name, key.Path, append(t.keys, key)
	}
	t.needsCommit = slices.ContainsFunc(append(used, t.keys...), func(c Column) bool { return c.needsCommit })
	return t, nil
}

func (t *Table) headings() []doc.Heading {
	headings := make([]doc.Heading, len(t.Columns))
	for i, c := range t.Columns {
		headings[i].Name = c.Name
		if c.Time != nil {
			headings[i].Times = doc.OnlyTimes
		}
		if c.Forms != doc.AnyForm {
			headings[i].Forms = c.Forms
		}
	}
	return headings
}

// ThenBy adds a last key to the order.
func (t *Table) ThenBy(c Column, direction doc.Direction) {
	t.Order, t.keys = append(t.Order, field.Key{Name: c.Name, Direction: direction}), append(t.keys, c)
}

// Admits completes a row, and reports whether it passes the filters.
func (t *Table) Admits(r *Row) (ok bool, err error) {
	if r.Type == "" {
		r.Type = t.Type
	}
	if t.needsCommit && r.Commit == nil && r.Record != nil {
		if r.Commit, err = t.View.Teller(r.Record.EventCommit(), r.Record.Origin.Part); err != nil {
			return false, err
		}
	}
	if r.IsNotice {
		return true, nil
	}
	return MatchesAll(t.Filters, r)
}

// AppendKey appends bytes that sort as the row does.
func (t *Table) AppendKey(dst []byte, r *Row) []byte {
	return t.Order.AppendKey(dst, r.ID, func(i int) doc.Value { return t.keys[i].compared(r) })
}
