package paging

import (
	"cmp"
	"context"
	"strings"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// candidates yields, in the order of travel, the snapshots that may be rows of a page.
type candidates func(yield func(id string, ref *timeline.Ref) error) error

// take reads candidates in growing batches until enough have passed the filters.
func (p *Pager) take(ctx context.Context, from candidates, skip, limit int) ([]listing.Row, error) {
	g := gatherer{pager: p, skip: skip, limit: limit}
	plan := func(planner *store.Planner[struct{}]) error {
		return from(func(id string, ref *timeline.Ref) error {
			if g.skip > 0 && len(p.table.Filters) == 0 {
				g.skip--
				return nil
			}
			planner.Want(ref)
			return planner.Add(id, struct{}{}, 0)
		})
	}
	err := store.Read(p.View, store.Reading{FirstCount: limit}, plan, func(batch *store.Batch[struct{}]) error {
		err := batch.Each(func(_ *struct{}, records []timeline.Record) error { return g.add(&records[0]) })
		return cmp.Or(err, context.Cause(ctx))
	})
	return g.rows, err
}

// gatherer keeps the rows of a page as they come in order.
type gatherer struct {
	pager       *Pager
	skip, limit int
	rows        []listing.Row
}

// add returns [store.ErrEnough] once the page is full.
func (g *gatherer) add(record *timeline.Record) error {
	g.pager.rowsRead++
	var r listing.Row
	r.SetRecord(record)
	if ok, err := g.pager.table.Admits(&r); !ok {
		return err
	}
	if g.skip > 0 {
		g.skip--
		return nil
	}
	// A copy, or a rare match would keep its whole batch in memory.
	r.Record = new(*record)
	r.Record.ID, r.Record.State.Values, r.Record.Change.Data = strings.Clone(record.ID), strings.Clone(record.State.Values), doc.Object{}
	r.SetRecord(r.Record)
	g.rows = append(g.rows, r)
	if len(g.rows) == g.limit {
		return store.ErrEnough
	}
	return nil
}
