package timeline

import (
	"asof/internal/doc"
	"asof/internal/instant"
)

// evaluation is what the changes up to a node amount to.
type evaluation struct {
	state doc.Object
	// horizon is the first expiry that can still alter the state. Before it,
	// later nodes may build on the state instead of on the changes.
	horizon instant.Time
	running *period
	closed  bool // the entity is absent because a period ends here
}

// period is a stack of the periods that still run, the one that started last on
// top. Only that one can end the entity, so the ends rise towards the bottom.
type period struct {
	end   instant.Time
	below *period
}

func (p *period) endingAfter(at instant.Time) *period {
	for p != nil && p.end <= at {
		p = p.below
	}
	return p
}

func (p *period) equal(q *period) bool {
	for p != q && p != nil && q != nil && p.end == q.end {
		p, q = p.below, q.below
	}
	return p == q
}

// evaluate brings the states up to date. From each dirty node it goes on until
// it meets a node that comes out as it was.
func (t *Timeline) evaluate() {
	sortNodes(t.dirty)
	for _, start := range t.dirty {
		if !start.isDirty {
			continue
		}
		for i, _ := t.find(start.at); i < len(t.nodes); i++ {
			n, was := t.nodes[i], t.nodes[i].evaluation
			t.evaluateNode(i)
			if len(t.dumps) > 0 {
				t.stopAtDump(i)
			}
			asItWas := !n.isNew && n.horizon == instant.Forever && was.horizon == instant.Forever &&
				n.state == was.state && n.running.equal(was.running)
			n.isDirty, n.isNew = false, false
			t.evaluated = append(t.evaluated, n)
			if asItWas && (i+1 == len(t.nodes) || !t.nodes[i+1].isDirty) {
				break
			}
		}
	}
	t.dirty = t.dirty[:0]
}

func (t *Timeline) evaluateNode(i int) {
	n, before := t.nodes[i], t.before(i)
	if before.evaluation != n.builtOn || before.horizon != instant.Forever {
		n.applied = 0
	}
	// A point that has only gained changes goes on from where it was, or
	// correcting it many times would take quadratic time.
	if n.applied == 0 {
		n.evaluation = t.arrivingAt(i)
	}
	for c := n.applied; c < len(n.changes); c++ {
		n.apply(&n.changes[c].Change)
		if end := n.changes[c].PeriodEnd; end == instant.Forever {
			n.running = nil
		} else if end != instant.None {
			n.running = &period{end, n.running.endingAfter(end)}
		}
	}
	n.builtOn, n.applied = before.evaluation, len(n.changes)
}

// arrivingAt returns what the earlier points amount to at the time of node i.
func (t *Timeline) arrivingAt(i int) evaluation {
	n, running := t.nodes[i], t.before(i).running
	first := i
	for t.before(first).horizon <= n.at {
		first--
	}
	e := t.before(first).evaluation
	for _, earlier := range t.nodes[first:i] {
		if earlier.closed {
			e.apply(&Change{Kind: End})
		}
		for c := range earlier.changes {
			if change := &earlier.changes[c].Change; change.expiry() > n.at {
				e.apply(change)
			}
		}
	}
	e.running = running.endingAfter(n.at)
	if e.closed = running != nil && running.end == n.at && !n.isPoint(); e.closed {
		e.apply(&Change{Kind: End})
	}
	return e
}

func (e *evaluation) apply(c *Change) {
	if c.Kind != Patch {
		e.horizon = instant.Forever // what came before no longer matters
	}
	e.state, e.horizon = c.Apply(e.state), min(e.horizon, c.expiry())
}
