package timeline

import (
	"sort"
	"strings"

	"asof/internal/instant"
)

// digest has the effect of all the changes of a point, at less cost. Without it, each change
// to the state before a point would mean a look at every correction that the point has had.
type digest struct {
	taken   int      // how many of the point's changes it stands for
	changes []change // those, with each run of lasting ones made into one

	// The changes from firstLayer on are layers: patches that expire and give the same fields.
	// Only the last of them that has not expired counts.
	firstLayer int
	// showing has the indexes of the layers that count at some time, so their expiries fall.
	// Of a=1 until 2030, a=2 until 2020 and a=3 until 2025, the second never does.
	showing []int
}

// digestAt returns changes that do at a time what all those of the node do: a list, and then any layer that counts.
func (n *node) digestAt(at instant.Time) (below []change, top *Change) {
	const few = 4
	if len(n.changes) <= few {
		return n.changes, nil
	}
	if n.digest == nil {
		n.digest = new(digest)
	}
	d := n.digest
	for ; d.taken < len(n.changes); d.taken++ {
		d.take(&n.changes[d.taken])
	}
	if count := d.layersAfter(at); count > 0 {
		top = &d.changes[d.showing[count-1]].Change
	}
	return d.changes[:d.firstLayer], top
}

// forgetWork is for when a node's changes are altered in any other way than by adding one at the end.
func (n *node) forgetWork() { n.applied, n.digest = 0, nil }

func (d *digest) take(c *change) {
	i := len(d.changes)
	if i > 0 && d.changes[i-1].absorb(&c.Change) {
		return
	}
	d.changes = append(d.changes, *c)
	if !c.isLayer() {
		d.firstLayer, d.showing = i+1, d.showing[:0]
		return
	}
	if i == 0 || d.changes[i-1].Data.Shape != c.Data.Shape {
		d.firstLayer, d.showing = i, d.showing[:0]
	}
	d.showing = append(d.showing[:d.layersAfter(c.Until)], i)
}

// layersAfter returns how many of the layers that show expire after a time.
func (d *digest) layersAfter(at instant.Time) int {
	return sort.Search(len(d.showing), func(i int) bool { return d.changes[d.showing[i]].Until <= at })
}

// isPlain reports whether a change does no more than its kind and its data say.
func (c *Change) isPlain() bool { return c.Keeps == "" && c.PeriodEnd == instant.None }

// isLayer reports whether a change expires, and until then hides all that a patch of the same fields did.
func (c *Change) isLayer() bool {
	return c.Until.IsReal() && c.Kind == Patch && c.isPlain() && !strings.Contains(c.Data.Values, "{")
}

// absorb gives a change the effect of the next as well, if both last and one change can do that.
func (c *Change) absorb(next *Change) bool {
	if !c.isPlain() || !next.isPlain() || c.Until.IsReal() || next.Until.IsReal() {
		return false
	}
	if c.Kind != Patch || next.Kind != Patch {
		*c = StateChange(next.Apply(c.Data))
		return true
	}
	both, ok := c.Data.Then(next.Data)
	if ok {
		c.Data = both
	}
	return ok
}
