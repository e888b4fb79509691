package query

import (
	"context"
	"errors"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Preloaded is all the snapshots of a stream that a pin knows, in memory. It answers
// many questions about different times for the cost of reading the stream once.
type Preloaded struct {
	standing *timeline.Standing
	width    int
	ids      []string
	refs     [][]timeline.Ref // of each entity
	rows     [][]doc.Value    // of each entity: a row for each of its refs
}

// ErrTooLarge says that a stream does not fit in the memory that it may take.
var ErrTooLarge = errors.New("too large to preload")

// Preload reads the columns of a table without filters or an order, in at most about so many bytes.
func (s *Scope) Preload(ctx context.Context, t *listing.Table, budget int) (*Preloaded, error) {
	const refSize, valueSize, slabSize = 56, 16, 4096
	p := &Preloaded{standing: &s.View.Standing, width: len(t.Columns)}
	var slab []timeline.Ref // which spares an allocation for each entity
	reader := &entityReader{newRowMaker: eachRecordIsARow, choose: func(planner *store.Planner[int], id string, refs []timeline.Ref) (int, error) {
		if cap(slab)-len(slab) < len(refs) {
			slab = make([]timeline.Ref, 0, max(slabSize, len(refs)))
		}
		start := len(slab)
		for i := range refs {
			if ref := &refs[i]; ref.IsSnapshot && s.knows(ref) {
				slab = append(slab, *ref)
				planner.Want(ref)
			}
		}
		if len(slab) > start {
			p.ids, p.refs = append(p.ids, id), append(p.refs, slab[start:])
		}
		return 0, nil
	}}
	var blocks [][]doc.Value
	err := t.Values(ctx, s.source(reader), func(block []doc.Value) error {
		blocks, budget = append(blocks, block), budget-len(block)/p.width*refSize
		for _, value := range block {
			budget -= valueSize + len(value)
		}
		if budget < 0 {
			return ErrTooLarge
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.rows = make([][]doc.Value, 0, len(p.ids))
	for _, block := range blocks { // each of which has whole entities
		for len(block) > 0 {
			size := len(p.refs[len(p.rows)]) * p.width
			p.rows, block = append(p.rows, block[:size]), block[size:]
		}
	}
	return p, nil
}

// Len returns the number of entities, which are numbered in the order of their ids.
func (p *Preloaded) Len() int { return len(p.ids) }

// Find returns the number of the entity with an id.
func (p *Preloaded) Find(id string) (entity int, found bool) { return slices.BinarySearch(p.ids, id) }

// Rows returns the rows of all an entity's snapshots, one after the other.
func (p *Preloaded) Rows(entity int) []doc.Value { return p.rows[entity] }

// State returns the row of an entity's state at two times, or nil if it has none.
func (p *Preloaded) State(entity int, valid, recorded instant.Time) []doc.Value {
	refs := p.refs[entity]
	winner := p.standing.Winner(refs, valid, recorded)
	if winner == nil || !winner.HasState {
		return nil
	}
	i, _ := slices.BinarySearchFunc(refs, *winner, timeline.CompareRefs)
	return p.rows[entity][i*p.width:][:p.width]
}
