package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Comparison is one stream at two pins.
type Comparison struct{ From, To *Scope }

// OpenComparison returns the scopes for two sets of times, which take the place of the target's.
func OpenComparison(latest *store.View, target Target, from, to Times) (c Comparison, err error) {
	target.Times = to
	if c.To, err = At(latest, target); err != nil {
		return c, err
	}
	target.Times = from
	if c.From, err = At(latest, target); err != nil {
		return c, err
	}
	stream, err := c.stream(target)
	if err != nil {
		return c, err
	}
	c.To.pinType(target)
	if c.To, err = c.To.Of(stream); err != nil {
		return c, err
	}
	c.From, err = c.From.Of(stream)
	return c, err
}

// stream returns the stream to compare, which need exist on one side only.
func (c Comparison) stream(target Target) (stream store.Stream, err error) {
	if target.Projection == "" {
		if target.Type, err = store.ChooseType(target.Type, c.Types()); err != nil {
			return stream, err
		}
	}
	for _, side := range []*Scope{c.From, c.To} {
		if found, err := side.View.Stream(target.Type, target.Projection); err == nil && len(side.View.Streams()) > 0 {
			stream = found
		}
	}
	if stream.Name != "" {
		return stream, nil
	}
	if len(c.To.View.Streams()) == 0 {
		return c.From.View.Stream(target.Type, target.Projection)
	}
	return c.To.View.Stream(target.Type, target.Projection)
}

// Types returns the names of the types on either side.
func (c Comparison) Types() []string {
	return field.Distinct(slices.Concat(c.To.View.Names(store.KindType), c.From.View.Names(store.KindType)), func(name string) string { return name })
}

const (
	added   doc.Value = `"added"`
	removed doc.Value = `"removed"`
	changed doc.Value = `"changed"`
)

// Diff lists a row for each field that differs. A name in the listing's Fields or
// Where may be a column of those rows, or a data field: the first kind chooses
// among the rows, and the second among the fields and entities compared.
func (c Comparison) Diff(ctx context.Context, ids []string, request listing.Request, out listing.Output) error {
	t, newDiffer, err := c.To.diffTable([]listing.Column{listing.ID}, field.Unite(c.To.fields, c.From.fields), request)
	if err != nil {
		return err
	}
	var unknown []string
	stands := func(ref timeline.Ref) bool { return c.From.View.Stands(ref.Seq) || c.To.View.Stands(ref.Seq) }
	choose := func(p *store.Planner[int], id string, refs []timeline.Ref) (ofTo int, _ error) {
		if ids != nil && !slices.ContainsFunc(refs, stands) {
			unknown = append(unknown, id)
		}
		from, to := c.From.decider(refs), c.To.decider(refs)
		if from != to && from != nil && from.HasState {
			p.Want(from)
		}
		if from == to || to == nil || !to.HasState && p.Wanted() == 0 {
			return 0, nil
		}
		p.Want(to)
		return 1, nil
	}
	reader := &entityReader{ids: ids, choose: choose, newRowMaker: func() rowMaker { return newDiffer().rows }}
	err = t.Write(ctx, c.To.source(reader), out)
	return cmp.Or(err, c.To.absent(unknown, "record"))
}

// diffTable resolves a request against differences that start with some columns, and states that have some fields.
func (s *Scope) diffTable(first []listing.Column, fields []field.Field, request listing.Request) (*listing.Table, func() *differ, error) {
	rows := listing.Layout{
		Before: slices.Concat(first, listing.OwnColumns("change", "field", "from", "to"), []listing.Column{listing.CommitNumber(), listing.EventID()}),
		Meta:   append([]listing.Column{listing.ValidAt, listing.RecordedAt}, listing.Meta()...),
	}
	states := listing.Layout{Fields: fields}
	ofRows, ofStates := splitRequest(request, &rows, &states)
	t, rowsErr := s.NewTable(rows, ofRows)
	compared, statesErr := s.NewTable(states, ofStates)
	return t, func() *differ { return newDiffer(compared, ofStates.Fields) }, cmp.Or(rowsErr, statesErr)
}

// splitRequest shares out the names in a listing. Where both layouts have one, the rows take it.
func splitRequest(request listing.Request, rows, states *listing.Layout) (ofRows, ofStates listing.Request) {
	ofRows.Meta, ofRows.Sort = request.Meta, request.Sort
	rowNames := listing.Names(rows.OwnColumns())
	for _, name := range request.Fields {
		if slices.Contains(rowNames, name) {
			ofRows.Fields = append(ofRows.Fields, name)
		} else {
			ofStates.Fields = append(ofStates.Fields, name)
		}
	}
	// Whoever names a data field wants to see its values.
	if len(ofRows.Fields) > 0 && len(ofStates.Fields) > 0 && !slices.Contains(ofRows.Fields, "from") && !slices.Contains(ofRows.Fields, "to") {
		ofRows.Fields = append(ofRows.Fields, "field", "from", "to")
	}
	for _, condition := range request.Where {
		if name, _, _, _ := listing.SplitFilter(condition, append(field.Names(states.Fields), rowNames...)); slices.Contains(rowNames, name) {
			ofRows.Where = append(ofRows.Where, condition)
		} else {
			ofStates.Where = append(ofStates.Where, condition)
		}
	}
	return ofRows, ofStates
}

// differ makes the rows of a diff, on one goroutine.
type differ struct {
	compared *listing.Table
	isPicked bool           // only the table's columns are compared
	showsAll bool           // those take in every field
	places   map[string]int // of those columns, from 1
	names    []doc.Value
	found    []difference
	row      listing.Row
	own      diffValues
}

// diffValues are the change, the field, and its two values.
type diffValues [4]doc.Value

type difference struct {
	column   int
	from, to doc.Value
}

func newDiffer(compared *listing.Table, picked []string) *differ {
	d := &differ{compared: compared, isPicked: len(picked) > 0, showsAll: len(picked) == 0 || slices.Contains(picked, "*"), places: map[string]int{}}
	for i, c := range compared.Columns {
		d.places[c.Name], d.names = i+1, append(d.names, doc.Text(c.Name))
	}
	return d
}

func (d *differ) rows(records []timeline.Record, ofTo int, add listing.Adder) error {
	var from, to *timeline.Record
	if len(records) > ofTo {
		from = &records[0]
	}
	if ofTo > 0 {
		to = &records[len(records)-1]
	}
	return d.compare(records[0].ID, from, to, add)
}

// compare adds the differences between two snapshots of an entity, of which each may be nil.
func (d *differ) compare(id string, before, after *timeline.Record, add listing.Adder) error {
	var from, to doc.Object
	r := &d.row
	*r = listing.Row{ID: id, Own: d.own[:]}
	if before != nil {
		from = before.State
	}
	if after != nil {
		r.SetRecord(after)
		to = r.State
	}
	if concerned, err := d.concerns(r.ID, from, to); !concerned {
		return err
	}
	for _, found := range d.differences(from, to) {
		if found.column < 0 {
			return fault.New(fault.Damaged, "entity %s has a field that its type does not list", fault.Quote(r.ID))
		}
		if err := d.add(add, d.names[found.column], found.from, found.to); err != nil {
			return err
		}
	}
	if d.showsAll && (from == doc.Empty && !to.Exists() || to == doc.Empty) {
		// No field can tell an entity without fields from none at all.
		return d.add(add, doc.Null, from.JSON(), to.JSON())
	}
	return nil
}

// concerns reports whether two states differ, and either passes the filters.
func (d *differ) concerns(id string, from, to doc.Object) (ok bool, err error) {
	for _, state := range []doc.Object{from, to} {
		if from != to && state.Exists() && !ok && err == nil {
			ok, err = d.compared.Admits(&listing.Row{ID: id, State: state})
		}
	}
	return ok, err
}

func (d *differ) differences(from, to doc.Object) []difference {
	d.found = d.found[:0]
	if d.isPicked {
		for i, c := range d.compared.Columns {
			if was, is := from.Get(c.Path...), to.Get(c.Path...); was != is {
				d.found = append(d.found, difference{i, was, is})
			}
		}
		return d.found
	}
	for member := range doc.Differences(from, to) {
		d.found = append(d.found, difference{d.places[member.Name] - 1, member.From, member.To})
	}
	slices.SortFunc(d.found, func(a, b difference) int { return a.column - b.column })
	return d.found
}

func (d *differ) add(add listing.Adder, name, from, to doc.Value) error {
	change := changed
	if from == doc.Missing {
		change = added
	} else if to == doc.Missing {
		change = removed
	}
	d.own = diffValues{change, name, from, to}
	return add(&d.row)
}
