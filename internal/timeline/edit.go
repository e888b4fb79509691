package timeline

import (
	"slices"

	"asof/internal/bulk"
	"asof/internal/instant"
)

// Entries record only the two edits in this file, with every decision already
// taken, so that replaying them needs no states and none of the rules of apply.

// add puts a change at a point: last, unless it takes the place of an earlier row.
func (t *Timeline) add(n *node, c change) {
	if c.serial == 0 {
		t.serials++
		c.serial = t.serials
	}
	place := len(n.changes)
	if c.Nesting != Flat {
		t.supersede(n, &c.Change)
		place = len(n.changes)
	} else if c.Source == Imported && c.PeriodEnd != instant.None {
		place = t.dropEarlierRow(n)
	}
	if len(n.changes) == cap(n.changes) { // a point that is corrected once mostly is again, and each move touches fresh memory
		n.changes = slices.Grow(n.changes, 3*len(n.changes))
	}
	n.changes = slices.Insert(n.changes, place, c)
	n.touched, n.hadPeriod = true, n.hadPeriod || c.PeriodEnd != instant.None
	t.edgeLimit = max(t.edgeLimit, n.at)
	t.hasHeldRepeats = t.hasHeldRepeats || c.isHeldRepeat()
	t.mark(n)
	t.countEnds(&c.Change, +1)
}

// dropEarlierRow replays a period of format 1. It removes the last row that was imported
// at the point, along with any period before that, and returns the place that the row had.
func (t *Timeline) dropEarlierRow(n *node) (place int) {
	isRow := func(c *change) bool { return c.Source == Imported && c.Until == instant.None }
	last := len(n.changes) - 1
	for last >= 0 && !isRow(&n.changes[last]) {
		last--
	}
	if last < 0 {
		return len(n.changes)
	}
	serial, following := n.changes[last].serial, len(n.changes)-1-last
	t.drop(n, func(c *change) bool { return isRow(c) && (c.serial == serial || c.PeriodEnd != instant.None) })
	return len(n.changes) - following
}

// clear removes a point, and the repeats of its own changes.
func (t *Timeline) clear(n *node) {
	reach := instant.None
	for i := range n.changes {
		reach = max(reach, n.changes[i].Until)
	}
	for _, later := range t.between(n.at, reach) {
		t.drop(later, func(c *change) bool { return c.RepeatOf == n.at })
		if p, ok := t.implied[later]; ok {
			p.repeats = slices.DeleteFunc(slices.Clone(p.repeats), func(c Change) bool { return c.RepeatOf == n.at })
			t.imply(later, p)
			t.mark(later)
		}
	}
	t.drop(n, func(*change) bool { return true })
	n.touched = true
}

func (t *Timeline) drop(n *node, goes func(*change) bool) {
	n.changes = slices.DeleteFunc(n.changes, func(c change) bool {
		if !goes(&c) {
			return false
		}
		n.forgetWork()
		t.mark(n)
		t.countEnds(&c.Change, -1)
		return true
	})
}

// countEnds notes a change's coming or going at the times where it stops.
func (t *Timeline) countEnds(c *Change, delta int) {
	endAt := func(at instant.Time) *node {
		n := t.nodeAt(at)
		if t.mark(n); delta > 0 {
			n.endType, t.edgeLimit = c.EventType, max(t.edgeLimit, at)
		}
		return n
	}
	if c.Until.IsReal() {
		endAt(c.Until).expiries += delta
	}
	if c.PeriodEnd.IsReal() {
		endAt(c.PeriodEnd).periodEnds += delta
	}
}

// record makes an edit for the current step, and keeps it for Settle to return.
func (t *Timeline) record(n *node, c change) {
	e := bulk.Extend(&t.pending)
	e.Valid, e.Origin, e.Change = n.at, t.steps[len(t.steps)-1].Origin, c.Change
	if c.Kind == Retract {
		t.clear(n)
	} else {
		t.add(n, c)
	}
}
