package paging

import (
	"context"
	"slices"
	"strings"

	"asof/internal/field"
	"asof/internal/listing"
	"asof/internal/store"
)

// maxIndexedOffset bounds the rows that several segments of an index hold in memory to count an offset.
const maxIndexedOffset = 100_000

func (p *Pager) plan() (Plan, error) {
	t := p.table
	if p.walk.Snapshots {
		if len(t.Order) == 1 {
			return Plan{Description: "read the stored snapshots by seq, from the cursor on", find: p.findBySeq}, nil
		}
		return Plan{Description: "read every snapshot, and sort", find: p.findSorted(p.LogSource(store.LogRange{First: 1, Last: p.View.LastSeq}, nil))}, nil
	}
	indexes, err := p.Latest.Indexes(p.Stream.Name)
	if err != nil {
		return Plan{}, err
	}
	best := bestIndex(indexes, t.Order, t.Filters)
	if best == nil || len(best.segments) > 1 && p.offset >= maxIndexedOffset {
		return p.planByStates()
	}
	best.budget, err = p.newBudget(best.index)
	return Plan{
		Description: "read the index from the cursor on, and check each entry against its entity's state at the pin",
		Index:       best.index.Order.String(),
		find: func(ctx context.Context, skip, limit int) ([]listing.Row, error) {
			return p.findInIndex(ctx, best, skip, limit)
		},
	}, err
}

// planAfter returns the plan that takes over from an index which went over its budget.
func (p *Pager) planAfter(abandoned Plan) (Plan, error) {
	plan, err := p.planByStates()
	plan.Description = "give up the index " + abandoned.Index + ", which finds too few rows; " + plan.Description
	if plan.Wanted == abandoned.Index {
		plan.Wanted = ""
	}
	return plan, err
}

func (p *Pager) isByID() bool { return len(p.table.Order) == 0 || p.table.Order[0].Name == field.ID }

// planByStates returns a plan that takes its order from no index.
func (p *Pager) planByStates() (Plan, error) {
	narrowed, err := p.Narrow(p.table.Filters)
	plan := Plan{Description: "read every state, and sort", Wanted: p.wantedIndex(), find: p.findSorted(p.StateSource(narrowed.IDs))}
	if p.isByID() {
		plan.Description = "read the states by _id, from the cursor on"
		plan.find = func(ctx context.Context, skip, limit int) ([]listing.Row, error) {
			return p.take(ctx, p.byID(narrowed.IDs), skip, limit)
		}
	}
	if narrowed.Index != nil {
		plan.Description = "find the entities that can pass the filter in the index; of those alone, " + plan.Description
		plan.Index, plan.Wanted = narrowed.Index.Order.String(), ""
	}
	return plan, err
}

// wantedIndex returns the keys of the index that would serve the page best, or "".
func (p *Pager) wantedIndex() string {
	var keys field.Order
	for _, f := range p.table.Filters {
		if name := f.Column.Name; f.Operator == "=" && f.Column.Path != nil && !hasKey(keys, name) && !hasKey(p.table.Order, name) {
			keys = append(keys, field.Key{Name: name})
		}
	}
	for _, key := range p.table.Order {
		if key.Path == nil && !slices.Contains(field.Own, key.Name) {
			return ""
		}
		keys = append(keys, key)
	}
	for _, f := range p.table.Filters {
		if len(keys) == 0 && f.Column.Path != nil && strings.ContainsAny(f.Operator, "<>") {
			keys = append(keys, field.Key{Name: f.Column.Name})
		}
	}
	if len(keys) == 0 || keys[0].Name == field.ID {
		return ""
	}
	return keys.String()
}

func hasKey(order field.Order, name string) bool {
	return slices.ContainsFunc(order, func(k field.Key) bool { return k.Name == name })
}

// indexPlan is an index that has rows in the order of a page, in one or more segments.
type indexPlan struct {
	index    *store.Index
	segments []segment
	score    int // how many filters it answers
	budget   *budget
}

// segment is a range of an index whose keys are a prefix and then the page's own key.
type segment struct {
	prefix string
	store.KeyRange
}

// bestIndex returns the index whose keys are fields that the filters fix, and then the order.
func bestIndex(indexes []store.Index, order field.Order, filters []listing.Filter) (best *indexPlan) {
	for i := range indexes {
		fixed := len(indexes[i].Order) - len(order)
		if fixed < 0 || !indexes[i].Order[fixed:].Equal(order) {
			continue
		}
		prefixes := listing.FixedPrefixes(indexes[i].Order[:fixed], filters)
		plan, ranges := &indexPlan{index: &indexes[i], score: fixed}, []store.KeyRange{store.WithPrefix("")}
		if len(order) > 0 {
			ranges, _ = listing.RangesOn(order[0], filters)
		}
		for _, prefix := range prefixes {
			for _, r := range ranges {
				plan.segments = append(plan.segments, segment{prefix, store.KeyRange{From: prefix + r.From, To: prefix + r.To}})
			}
		}
		if prefixes != nil && (best == nil || plan.score > best.score) {
			best = plan
		}
	}
	return best
}
