package timeline

import (
	"iter"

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
		// The last change that has not expired decides whether the entity is present.
		var earlier []*change
		for _, n := range t.nodes {
			if n.closed {
				earlier = earlier[:0]
			}
			for len(earlier) > 0 && earlier[len(earlier)-1].expiry() <= n.at {
				earlier = earlier[:len(earlier)-1]
			}
			first := len(earlier)
			for c := range n.changes {
				earlier = append(earlier, &n.changes[c])
			}
			overruledUntil := instant.None
			for i := len(earlier) - 1; i >= first; i-- {
				c, findsEntity := earlier[i], i > 0 && earlier[i-1].Kind != End
				if c.Kind != Patch {
					overruledUntil = max(overruledUntil, c.expiry())
				} else if !c.isRepeat() && !yield(patchStanding{c.serial, n.at, findsEntity, overruledUntil >= c.expiry()}) {
					return
				}
			}
		}
	}
}
