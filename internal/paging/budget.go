package paging

import (
	"errors"
	"math"
	"slices"

	"asof/internal/listing"
	"asof/internal/store"
)

// Work is counted in refs that are passed in an index.
const (
	// lookupCost is that of finding one entity in the directory, which mostly reads a leaf for it.
	lookupCost = 64
	// leastBudget is too little work to be worth another plan.
	leastBudget = 256 * lookupCost
	// leafBudget is about half of what reading every state costs, for each leaf of the directory.
	leafBudget = 3 * lookupCost / 2
)

var errOverBudget = errors.New("the index finds too few rows")

// budget limits a walk through an index to a part of the work that the page would be without it.
// How far the walk has to go is not known before: that depends on the filters and on the pin.
type budget struct {
	spent, granted int
	// grant returns the whole budget, or any part of it that is no less than what is wanted.
	grant func(wanted int) (int, error)
}

func (p *Pager) newBudget(index *store.Index) (*budget, error) {
	if p.isByID() {
		return &budget{granted: math.MaxInt}, nil // the index only leaves out entities that would be read in the same order
	}
	onOtherFields := slices.DeleteFunc(slices.Clone(p.table.Filters), func(f listing.Filter) bool { return hasKey(index.Order, f.Column.Name) })
	narrowed, err := p.Narrow(onOtherFields)
	return &budget{granted: leastBudget, grant: func(wanted int) (int, error) {
		leaves, err := p.Latest.CountLeaves(p.Stream.Name, wanted/leafBudget)
		if narrowed.IDs != nil {
			leaves = min(leaves, len(narrowed.IDs))
		}
		return leaves * leafBudget, err
	}}, err
}

// spend returns errOverBudget if there is no room for some more work.
func (b *budget) spend(work int) (err error) {
	b.spent += work
	if b.spent > b.granted {
		b.granted, err = b.grant(2 * b.spent)
	}
	if err == nil && b.spent > b.granted {
		return errOverBudget
	}
	return err
}
