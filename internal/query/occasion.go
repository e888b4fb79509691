package query

import (
	"cmp"
	"errors"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
)

// Occasion is all that a question takes from the moment at which it is asked.
// A replay passes one in the place of the latest commit and the clock.
type Occasion struct {
	// Register is the view that counts as the latest.
	Register *store.View
	// Asked is what "now" means in the question, and the default of its valid time.
	Asked instant.Time
	// Known is the default of its recorded time. It is Asked, unless an old question gets today's knowledge.
	Known instant.Time
	// MovesProjected reads Register also where the question gives a projected time.
	MovesProjected bool
}

// occasion returns the occasion of a target, which is the present unless it has its own.
func (t Target) occasion(latest *store.View) (Occasion, error) {
	needsNow := t.Times.Recorded.IsZero() && t.Times.Projected.IsZero() && !t.OnlyCommits ||
		cmp.Or(t.Times.Valid.Relative, t.Times.Recorded.Relative, t.Times.Projected.Relative) != ""
	if t.Occasion != nil && needsNow && t.Occasion.Asked == instant.None {
		return Occasion{}, fault.New(fault.Invalid, "the question does not say when it was asked")
	}
	if t.Occasion != nil {
		return *t.Occasion, nil
	}
	now, err := latest.Now()
	if _, isWrongClock := errors.AsType[*store.ClockError](err); isWrongClock && !needsNow {
		err = nil
	}
	return Occasion{Register: latest, Asked: now, Known: now}, err
}

// Now returns what "now" means in a target's question.
func (t Target) Now(latest *store.View) (instant.Time, error) {
	if t.Occasion != nil {
		return t.Occasion.Asked, nil
	}
	return latest.Now()
}

// Basis says that an answer was made of nothing but the entries of some entities, up to a
// valid time. Only another such entry, a revert or a change to the catalog can then change it.
type Basis struct {
	Streams   []string
	IDs       []string // nil for all
	LastValid instant.Time
}
