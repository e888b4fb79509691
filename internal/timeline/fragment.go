package timeline

import (
	"iter"
	"slices"

	"asof/internal/instant"
)

// patchStanding is how a patch fares at its own point.
type patchStanding struct {
	serial      int
	at          instant.Time
	findsEntity bool
	overruled   bool // by an end or a replace after it that lasts as long
}

// patches yields the standing of every patch but the repeats. The timeline must be evaluated.
func (t *Timeline) patches() iter.Seq[patchStanding] {
	return func(yield func(patchStanding) bool) {
		for i, n := range t.nodes {
			overruledUntil := instant.None
			for c := len(n.changes) - 1; c >= 0; c-- {
				change := &n.changes[c]
				if change.Kind != Patch {
					overruledUntil = max(overruledUntil, change.expiry())
				} else if !change.isRepeat() &&
					!yield(patchStanding{change.serial, n.at, t.existsBefore(i, c), overruledUntil >= change.expiry()}) {
					return
				}
			}
		}
	}
}

// existsBefore reports whether change c of node i finds the entity present. The
// last change before it that has not expired decides that.
func (t *Timeline) existsBefore(i, c int) bool {
	at := t.nodes[i].at
	for changes := t.nodes[i].changes[:c]; ; changes = t.nodes[i].changes {
		for _, earlier := range slices.Backward(changes) {
			if earlier.expiry() > at {
				return earlier.Kind != End
			}
		}
		if i--; i < 0 || t.nodes[i].closed {
			return false
		}
	}
}
