package query

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
)

// Page says how a page was found, and where the walk can go from it.
type Page struct {
	Next, Previous string // cursors; empty at the ends
	Plan           Plan
	Size           int
	RowsRead       int64
	// HasNewColumns is set if a live page has other columns than the one before.
	HasNewColumns bool

	rows []row
}

// Plan is a way to find a page.
type Plan struct {
	Description string
	Index       string // the keys of the index that it uses, if any
	// Wanted is the keys of an index that would spare it reading every state, if one would.
	Wanted string

	// find returns up to limit rows beyond the boundary, in the direction of travel, after skipping some.
	find func(ctx context.Context, skip, limit int) ([]row, error)
}

// errEnough ends a search that has found its page.
var errEnough = errors.New("page is full")

// Find finds the rows of the page.
func (p *Pager) Find(ctx context.Context) (*Page, error) {
	plan, err := p.plan()
	if err != nil {
		return nil, err
	}
	w := p.walk
	// One row more tells a full last page from one that has a next.
	rows, err := plan.find(ctx, p.offset, w.Size+1)
	if err != nil {
		return nil, err
	}
	hasNext, hasPrevious := len(rows) > w.Size, p.boundary != nil || p.offset > 0
	if rows = rows[:min(len(rows), w.Size)]; w.Backward {
		slices.Reverse(rows)
		hasNext, hasPrevious = hasPrevious, hasNext
	}
	page := &Page{Plan: plan, Size: w.Size, RowsRead: p.rowsRead.Load(), rows: rows}
	if w.Live {
		page.HasNewColumns, w.Columns = w.Columns != p.columnsSum(), p.columnsSum()
	}
	if hasNext && len(rows) > 0 {
		w.Seq, w.Backward = rows[len(rows)-1].record.Seq, false
		if page.Next, err = p.sealer.Seal(&w); err != nil {
			return nil, err
		}
	}
	if hasPrevious && len(rows) > 0 {
		w.Seq, w.Backward = rows[0].record.Seq, true
		page.Previous, err = p.sealer.Seal(&w)
	}
	return page, err
}

// Finished returns a cursor that names the walk, and says that it has no more pages.
func (p *Pager) Finished() (string, error) {
	w := p.walk
	w.Finished, w.Seq, w.Expires = true, 0, instant.None
	return p.sealer.Seal(&w)
}

// List sends the rows of a page to an output.
func (p *Pager) List(ctx context.Context, page *Page, out Output) error {
	inOrder := *p.table
	inOrder.order = nil
	return list(ctx, &inOrder, fixedRows(page.rows), out)
}

// maxIndexedOffset bounds the rows that several segments of an index hold in memory to count an offset.
const maxIndexedOffset = 100_000

func (p *Pager) plan() (Plan, error) {
	t := p.table
	if p.walk.Snapshots {
		if len(t.order) == 1 {
			return Plan{Description: "read the stored snapshots by seq, from the cursor on", find: p.findBySeq}, nil
		}
		return Plan{Description: "read every snapshot, and sort", find: findSorted(p, p.storedBetween(0, p.View.Head.LastSeq, nil))}, nil
	}
	indexes, err := p.latest.Indexes(p.Stream.Name)
	if err != nil {
		return Plan{}, err
	}
	if best := bestIndex(indexes, t.order, t.filters); best != nil && (len(best.segments) < 2 || p.offset < maxIndexedOffset) {
		return Plan{
			Description: "read the index from the cursor on, and check each entry against its entity's state at the pin",
			Index:       best.index.Order.String(),
			find: func(ctx context.Context, skip, limit int) ([]row, error) {
				return p.findInIndex(ctx, best, skip, limit)
			},
		}, nil
	}
	narrowed, err := p.narrow(t.filters)
	plan := Plan{Description: "read every state, and sort", Wanted: p.wantedIndex(), find: findSorted(p, p.readEntities(p.states(narrowed.ids), nil))}
	if len(t.order) == 0 || t.order[0].Name == field.ID {
		plan.Description = "read the states by _id, from the cursor on"
		plan.find = func(ctx context.Context, skip, limit int) ([]row, error) {
			return p.take(ctx, p.byID(narrowed.ids), skip, limit)
		}
	}
	if narrowed.index != nil {
		plan.Description = "find the entities that can pass the filter in the index; of those alone, " + plan.Description
		plan.Index, plan.Wanted = narrowed.index.Order.String(), ""
	}
	return plan, err
}

// wantedIndex returns the keys of the index that would serve the page best, or "".
func (p *Pager) wantedIndex() string {
	var keys field.Order
	has := func(order field.Order, name string) bool {
		return slices.ContainsFunc(order, func(k field.Key) bool { return k.Name == name })
	}
	for _, f := range p.table.filters {
		if name := f.column.name; f.operator == "=" && f.column.path != nil && !has(keys, name) && !has(p.table.order, name) {
			keys = append(keys, field.Key{Name: name})
		}
	}
	for _, key := range p.table.order {
		if key.Path == nil && !slices.Contains(field.Own, key.Name) {
			return ""
		}
		keys = append(keys, key)
	}
	for _, f := range p.table.filters {
		if len(keys) == 0 && f.column.path != nil && strings.ContainsAny(f.operator, "<>") {
			keys = append(keys, field.Key{Name: f.column.name})
		}
	}
	if len(keys) == 0 || keys[0].Name == field.ID {
		return ""
	}
	return keys.String()
}

// candidates yields, in the order of travel, the snapshots that may be rows of a page.
type candidates func(yield func(store.Want) error) error

// take fetches candidates in growing batches until enough have passed the filters.
func (p *Pager) take(ctx context.Context, from candidates, skip, limit int) ([]row, error) {
	g := gatherer{pager: p, skip: skip, limit: limit}
	fetcher, batchLimit := p.View.NewFetcher(false), limit
	var batch []store.Want
	size := 0
	flush := func() error {
		records, err := fetcher.Fetch(batch)
		for i := 0; err == nil && i < len(records); i++ {
			err = g.add(&records[i])
		}
		batch, size, batchLimit = batch[:0], 0, min(2*batchLimit, 1<<20)
		return cmp.Or(err, context.Cause(ctx))
	}
	err := from(func(want store.Want) error {
		if g.skip > 0 && len(p.table.filters) == 0 {
			g.skip--
			return nil
		}
		if batch, size = append(batch, want), size+int(want.Ref.Size); len(batch) < batchLimit && size < p.View.BatchSize() {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return g.result(err)
}

// gatherer keeps the rows of a page as they come in order.
type gatherer struct {
	pager       *Pager
	skip, limit int
	rows        []row
}

// add returns errEnough once the page is full.
func (g *gatherer) add(record *store.Record) error {
	var r row
	r.setRecord(record)
	g.pager.rowsRead.Add(1)
	if ok, err := g.pager.table.admits(&r); !ok {
		return err
	}
	if g.skip > 0 {
		g.skip--
		return nil
	}
	// A copy, or a rare match would keep its whole batch in memory.
	r.record = new(*record)
	r.record.ID, r.record.State.Values, r.record.Change.Data = strings.Clone(record.ID), strings.Clone(record.State.Values), doc.Object{}
	r.setRecord(r.record)
	if g.rows = append(g.rows, r); len(g.rows) == g.limit {
		return errEnough
	}
	return nil
}

func (g *gatherer) result(err error) ([]row, error) {
	if errors.Is(err, errEnough) {
		err = nil
	}
	return g.rows, err
}

// Columns returns the names of the columns of the page.
func (p *Pager) Columns() []string { return columnNames(p.table.columns) }
