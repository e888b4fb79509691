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

// patches yields the standing of every patch from a time on, but the repeats. The timeline must be evaluated.
func (t *Timeline) patches(from instant.Time) iter.Seq[patchStanding] {
	return func(yield func(patchStanding) bool) {
		for _, n := range t.between(from, instant.Forever) {
			overruledUntil := instant.None
			for i := len(n.changes) - 1; i >= 0; i-- {
				c, findsEntity := &n.changes[i], i == 0 && n.findsEntity || i > 0 && n.changes[i-1].Kind != End
				if c.Kind != Patch {
					overruledUntil = max(overruledUntil, c.expiry())
				} else if !c.isRepeat() && !yield(patchStanding{c.serial, n.at, findsEntity, overruledUntil >= c.expiry()}) {
					return
				}
			}
		}
	}
}

// startsWithPatch reports whether a patch at a time finds the entity absent.
func (t *Timeline) startsWithPatch(at instant.Time) bool {
	t.evaluate()
	for patch := range t.patches(at) {
		if patch.at > at || !patch.findsEntity && !patch.overruled {
			return patch.at == at
		}
	}
	return false
}

func (t *Timeline) existedBefore(at instant.Time) bool {
	return slices.ContainsFunc(t.between(instant.First, at-1), func(n *node) bool { return n.state.Exists() })
}
