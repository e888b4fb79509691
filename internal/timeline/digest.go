package timeline

import (
	"sort"
	"strings"

	"asof/internal/doc"
	"asof/internal/instant"
)

// digest has the effect of all the changes of a point, at less cost. Without it, each change
// to the state before a point would mean a look at every correction that the point has had.
type digest struct {
	taken   int      // how many of the point's changes it stands for
	changes []change // those, with each run of lasting ones summed up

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
	if c.isLasting() && len(d.changes) > 0 && d.changes[len(d.changes)-1].isLasting() {
		d.addToSum(&c.Change)
		return
	}
	if c.isLasting() {
		d.changes = append(d.changes, change{Change: Change{Kind: Patch, Data: doc.Empty}})
	}
	i := len(d.changes)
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

// addToSum adds a lasting change to the last two, which are the sum of its run as [doc.AddPatch] has it.
func (d *digest) addToSum(c *Change) {
	removal, sum := &d.changes[len(d.changes)-2].Change, &d.changes[len(d.changes)-1].Change
	if sum.Kind == Patch && c.Kind == Patch {
		removal.Data, sum.Data = doc.AddPatch(removal.Data, sum.Data, c.Data)
	} else {
		*sum = StateChange(c.Apply(sum.Data))
	}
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

func (c *Change) isLasting() bool { return !c.Until.IsReal() && c.isPlain() }
