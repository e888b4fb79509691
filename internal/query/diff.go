package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/pack"
	"asof/internal/store"
)

// Comparison is one stream at two pins.
type Comparison struct{ From, To *Scope }

// OpenComparison returns the scopes for two sets of times, which take the place of the target's.
func OpenComparison(s *store.Store, target Target, from, to Times) (c Comparison, err error) {
	target.Times = to
	if c.To, err = At(s, target); err != nil {
		return c, err
	}
	target.Times = from
	if c.From, err = c.To.at(target); err != nil {
		return c, err
	}
	stream, err := c.stream(target)
	if err != nil {
		return c, err
	}
	c.To.pinType(target)
	if c.To, err = c.To.of(stream); err != nil {
		return c, err
	}
	c.From, err = c.From.of(stream)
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

// fields returns the fields of both sides.
func (c Comparison) fields() []field.Field {
	fields := slices.Clone(c.To.fields)
	for _, f := range c.From.fields {
		if i := slices.IndexFunc(fields, func(g field.Field) bool { return g.Name == f.Name }); i >= 0 {
			fields[i].Forms |= f.Forms
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

// The values in row.own for a difference.
const (
	diffChange = iota
	diffField
	diffFrom
	diffTo
)

const (
	added   doc.Value = `"added"`
	removed doc.Value = `"removed"`
	changed doc.Value = `"changed"`
)

// Diff lists a row for each field that differs. A name in the listing's Fields or
// Where may be a column of those rows, or a data field: the first kind chooses
// among the rows, and the second among the fields and entities compared.
func (c Comparison) Diff(ctx context.Context, ids []string, listing Listing, out Output) error {
	rows := layout{before: []column{
		idColumn, ownColumn("change", diffChange), ownColumn("field", diffField), ownColumn("from", diffFrom), ownColumn("to", diffTo),
		commitNumberColumn(), eventIDColumn(),
	}, meta: append([]column{validColumn, recordedColumn}, metaColumns()...)}
	states := layout{fields: c.fields()}
	ofRows, ofStates := splitListing(listing, &rows, &states)
	t, err := c.To.newTable(rows, ofRows)
	if err != nil {
		return err
	}
	compared, err := c.To.newTable(states, ofStates)
	if err != nil {
		return err
	}
	var unknown []string
	stands := func(ref pack.Ref) bool { return c.From.View.Stands(ref.Seq) || c.To.View.Stands(ref.Seq) }
	choose := func(b *batcher, id string, refs []pack.Ref) error {
		if ids != nil && !slices.ContainsFunc(refs, stands) {
			unknown = append(unknown, id)
		}
		from, to := c.From.winner(refs), c.To.winner(refs)
		if from == to {
			return nil
		}
		if from != nil && from.HasState {
			b.wantMarked(id, from)
		}
		if to != nil && (to.HasState || b.wanted()) {
			b.want(id, to)
		}
		return nil
	}
	reader := entityReader{ids: ids, choose: choose, newWorker: func() func([]store.Want, []store.Record, adder) error {
		return newDiffer(compared, ofStates.Fields).rows
	}}
	err = list(ctx, t, c.To.readEntities(reader, nil), out)
	return cmp.Or(err, c.To.absent(unknown, "record"))
}

// splitListing shares out the names in a listing. Where both layouts have one, the rows take it.
func splitListing(listing Listing, rows, states *layout) (ofRows, ofStates Listing) {
	ofRows.Meta, ofRows.Sort = listing.Meta, listing.Sort
	rowNames := columnNames(rows.ownColumns())
	for _, name := range listing.Fields {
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
	for _, condition := range listing.Where {
		if name, _, _, _ := splitFilter(condition, append(field.Names(states.fields), rowNames...)); slices.Contains(rowNames, name) {
			ofRows.Where = append(ofRows.Where, condition)
		} else {
			ofStates.Where = append(ofStates.Where, condition)
		}
	}
	return ofRows, ofStates
}

// differ makes the rows of a diff, on one goroutine.
type differ struct {
	compared *table
	isPicked bool           // only the table's columns are compared
	showsAll bool           // those take in every field
	places   map[string]int // of those columns, from 1
	names    []doc.Value
	found    []difference
	row      row
	own      [4]doc.Value
}

type difference struct {
	column   int
	from, to doc.Value
}

func newDiffer(compared *table, picked []string) *differ {
	d := &differ{compared: compared, isPicked: len(picked) > 0, showsAll: len(picked) == 0 || slices.Contains(picked, "*"), places: map[string]int{}}
	for i, c := range compared.columns {
		d.places[c.name], d.names = i+1, append(d.names, doc.Text(c.name))
	}
	return d
}

func (d *differ) rows(wants []store.Want, records []store.Record, add adder) error {
	var from, to doc.Object
	r := &d.row
	*r = row{id: records[0].ID, own: d.own[:]}
	for i := range records {
		if isFrom := wants[i].IsMarked; isFrom {
			from = records[i].State
		} else {
			r.setRecord(&records[i])
			to = records[i].State
		}
	}
	if concerned, err := d.concerns(r.id, from, to); !concerned {
		return err
	}
	for _, found := range d.differences(from, to) {
		if found.column < 0 {
			return fault.New(fault.Damaged, "entity %s has a field that its type does not list", fault.Quote(r.id))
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
			ok, err = d.compared.admits(&row{id: id, state: state})
		}
	}
	return ok, err
}

func (d *differ) differences(from, to doc.Object) []difference {
	d.found = d.found[:0]
	if d.isPicked {
		for i, c := range d.compared.columns {
			if was, is := from.Get(c.path...), to.Get(c.path...); was != is {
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

func (d *differ) add(add adder, name, from, to doc.Value) error {
	change := changed
	if from == doc.Missing {
		change = added
	} else if to == doc.Missing {
		change = removed
	}
	d.own = [...]doc.Value{change, name, from, to}
	return add(&d.row)
}
