package timeline

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// LastEdge returns the last point or expiry, or None.
func (t *Timeline) LastEdge() instant.Time {
	last := t.lastEdgeBy(t.edgeLimit).at
	t.edgeLimit = last
	for _, dump := range slices.Backward(dumpsFrom(t.dumps, last)) {
		if t.HasPoint(dump.Valid) {
			return dump.Valid
		}
	}
	return last
}

// lastEdgeBy returns the last node up to a time that is an edge, or else the one that stands before all.
func (t *Timeline) lastEdgeBy(at instant.Time) *node {
	end, _ := t.find(at + 1)
	for end > 0 && !t.nodes[end-1].isEdge() {
		end--
	}
	return t.before(end)
}

// HasPoint reports whether there is a point at a time. An implied dump is one.
func (t *Timeline) HasPoint(at instant.Time) bool {
	if t.isTouched(at) {
		return t.inForce(at).isPoint()
	}
	_, isDump := FindDump(t.dumps, at)
	return isDump
}

// IsEdge reports whether there is a point or an expiry at a time.
func (t *Timeline) IsEdge(at instant.Time) bool {
	n := t.inForce(at)
	return n.at == at && n.isEdge() || t.HasPoint(at)
}

// Points returns the times of all the points, in order.
func (t *Timeline) Points() []instant.Time {
	var points []instant.Time
	for _, n := range t.nodes {
		if n.isPoint() {
			points = append(points, n.at)
		}
	}
	for dump, ok := t.impliedDump(instant.First, instant.Last); ok; dump, ok = t.impliedDump(dump.Valid+1, instant.Last) {
		points = append(points, dump.Valid)
	}
	slices.Sort(points)
	return points
}

// verbFor returns the verb that the position of an imported row calls for.
func (t *Timeline) verbFor(at instant.Time) Verb {
	switch last := t.LastEdge(); {
	case last < at:
		return Register
	case t.HasPoint(at):
		return Amend
	case last == at:
		return Register
	}
	return Recreate
}

// Answer returns the state at a time according to the snapshots.
func (t *Timeline) Answer(at instant.Time) doc.Object { return t.inForce(at).answer }

// ChangesAt returns a point's own changes, which leaves out repeats.
func (t *Timeline) ChangesAt(at instant.Time) []Change {
	var own []Change
	for _, n := range t.between(at, at) {
		for _, c := range n.changes {
			if !c.isRepeat() {
				own = append(own, c.Change)
			}
		}
	}
	return own
}

// lastRow returns the last change at a point if that is a row, and holds for good. Otherwise it is nil.
func (t *Timeline) lastRow(at instant.Time) *Change {
	n := t.inForce(at)
	if n.at != at || !n.isPoint() {
		return nil
	}
	if last := &n.changes[len(n.changes)-1]; last.Source != Given && last.Until == instant.None {
		return &last.Change
	}
	return nil
}

// lastSays reports whether the last row at a point has the content of c.
func (t *Timeline) lastSays(at instant.Time, c *Change) bool {
	last := t.lastRow(at)
	return last != nil && last.SaysSame(c)
}

// says reports whether a point or an expiry is there at a time, and its
// snapshots already say what a change would.
func (t *Timeline) says(at instant.Time, c *Change) bool {
	n := t.inForce(at)
	if !t.IsEdge(at) || c.Apply(n.answer) != n.answer {
		return false
	}
	if c.PeriodEnd == instant.None || slices.ContainsFunc(t.ChangesAt(at), func(own Change) bool { return own.PeriodEnd == c.PeriodEnd }) {
		return true
	}
	i, _ := t.find(at + 1)
	return t.nextShown(i) == c.PeriodEnd
}

// PointInForce returns the last point at or before a time, or None.
func (t *Timeline) PointInForce(at instant.Time) instant.Time {
	points := t.Points()
	if i, _ := slices.BinarySearch(points, at+1); i > 0 {
		return points[i-1]
	}
	return instant.None
}

// holds reports whether the change that was restored from an entry is still at its point.
func (t *Timeline) holds(at instant.Time, seq int64) bool {
	n := t.inForce(at)
	return n.at == at && slices.ContainsFunc(n.changes, func(c change) bool { return c.seq == seq })
}

// holdsEqual is like holds, for a change of the write at hand, which was restored from no entry.
func (t *Timeline) holdsEqual(at instant.Time, logged *Change) bool {
	n := t.inForce(at)
	return n.at == at && slices.ContainsFunc(n.changes, func(c change) bool { return c.Change == *logged })
}

// stateBeforeEnd returns the last state of an entity that a point at some time would find ended.
// A period that ends just then is no such end, as the point would take over from it.
func (t *Timeline) stateBeforeEnd(at instant.Time) doc.Object {
	t.evaluate()
	if n := t.inForce(at); !n.state.Exists() && (n.at != at || !n.closed || t.HasPoint(at)) {
		for _, earlier := range slices.Backward(t.between(instant.First, at)) {
			if earlier.state.Exists() {
				return earlier.state
			}
		}
	}
	return doc.Object{}
}
