package paging

import (
	"context"
	"errors"
	"slices"

	"asof/internal/instant"
	"asof/internal/listing"
)

// Page says how a page was found, and where the walk can go from it.
type Page struct {
	Next, Previous string // cursors; empty at the ends
	Plan           Plan
	Size           int
	RowsRead       int64
	// HasNewColumns is set if a live page has other columns than the one before.
	HasNewColumns bool

	rows []listing.Row
}

// Plan is a way to find a page.
type Plan struct {
	Description string
	Index       string // the keys of the index that it uses, if any
	// Wanted is the keys of an index that would spare it reading every state, if one would.
	Wanted string

	// find returns up to limit rows beyond the boundary, in the direction of travel, after skipping some.
	find func(ctx context.Context, skip, limit int) ([]listing.Row, error)
}

// Find finds the rows of the page.
func (p *Pager) Find(ctx context.Context) (*Page, error) {
	plan, err := p.plan()
	if err != nil {
		return nil, err
	}
	w := p.walk
	// One row more tells a full last page from one that has a next.
	rows, err := plan.find(ctx, p.offset, w.Size+1)
	if errors.Is(err, errOverBudget) {
		if plan, err = p.planAfter(plan); err != nil {
			return nil, err
		}
		rows, err = plan.find(ctx, p.offset, w.Size+1)
	}
	if err != nil {
		return nil, err
	}
	hasNext, hasPrevious := len(rows) > w.Size, p.boundary != nil || p.offset > 0
	rows = rows[:min(len(rows), w.Size)]
	if w.Backward {
		slices.Reverse(rows)
		hasNext, hasPrevious = hasPrevious, hasNext
	}
	page := &Page{Plan: plan, Size: w.Size, RowsRead: p.rowsRead, rows: rows}
	if w.Live {
		page.HasNewColumns, w.Columns = w.Columns != p.columnsSum(), p.columnsSum()
	}
	if hasNext && len(rows) > 0 {
		w.Seq, w.Backward = rows[len(rows)-1].Record.Seq, false
		if page.Next, err = p.sealer.Seal(&w); err != nil {
			return nil, err
		}
	}
	if hasPrevious && len(rows) > 0 {
		w.Seq, w.Backward = rows[0].Record.Seq, true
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
func (p *Pager) List(ctx context.Context, page *Page, out listing.Output) error {
	inOrder := *p.table
	inOrder.Order = nil
	return inOrder.Write(ctx, listing.Fixed(page.rows), out)
}

// Columns returns the names of the columns of the page.
func (p *Pager) Columns() []string { return listing.Names(p.table.Columns) }
