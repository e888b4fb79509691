package timeline

import (
	"sort"
	"strings"

	"asof/internal/instant"
)

// layers is the last changes of a point, as far as they are patches that expire and give the same fields.
// Only the last of them that has not expired counts, which spares a look at each of many overlapping portions.
type layers struct {
	first int // among the changes
	// showing has the indexes of those that count at some time, so their expiries fall.
	// Of a=1 until 2030, a=2 until 2020 and a=3 until 2025, the second never does.
	showing []int
}

// isLayer reports whether a change expires, and until then hides all that a patch of the same fields did.
func (c *Change) isLayer() bool {
	return c.Until.IsReal() && c.Kind == Patch && c.Keeps == "" && c.PeriodEnd == instant.None && !strings.Contains(c.Data.Values, "{")
}

// stack notes the change with an index, after all those before it.
func (n *node) stack(i int) {
	l, c := &n.layers, &n.changes[i]
	if !c.isLayer() {
		l.first, l.showing = i+1, l.showing[:0]
		return
	}
	if i == 0 || n.changes[i-1].Data.Shape != c.Data.Shape {
		l.first, l.showing = i, l.showing[:0]
	}
	l.showing = append(l.showing[:n.layersAfter(c.Until)], i)
}

// layersAfter returns how many of the layers that show expire after a time.
func (n *node) layersAfter(at instant.Time) int {
	return sort.Search(len(n.layers.showing), func(i int) bool { return n.changes[n.layers.showing[i]].Until <= at })
}

// layersAt returns the changes below the layers, and the layer that counts at a time, if one does.
func (n *node) layersAt(at instant.Time) (below []change, top *Change) {
	if n.applied == 0 || n.applied != len(n.changes) { // so they have not been noted
		return n.changes, nil
	}
	if count := n.layersAfter(at); count > 0 {
		top = &n.changes[n.layers.showing[count-1]].Change
	}
	return n.changes[:n.layers.first], top
}
