package timeline

import (
	"slices"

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

// evaluate brings the states up to date.
func (t *Timeline) evaluate() { t.evaluateUpTo(instant.Forever) }

// evaluateUpTo brings the states up to date as far as a time, at least. From each dirty
// node it goes on until it meets a node that comes out as it was.
func (t *Timeline) evaluateUpTo(limit instant.Time) {
	if len(t.dumps) > 0 {
		limit = instant.Forever // the dumps that a step reaches are spelled out before the next one
	}
	sortNodes(t.dirty)
	for _, start := range t.dirty {
		if !start.isDirty {
			continue
		}
		for i, _ := t.find(start.at); i < len(t.nodes); i++ {
			n, was := t.nodes[i], t.nodes[i].evaluation
			if n.at > limit || t.before(i).horizon != instant.Forever && t.isStopped() { // only what expires is slow
				t.mark(n)
				t.dirty = slices.DeleteFunc(t.dirty, func(n *node) bool { return !n.isDirty })
				return
			}
			t.evaluateNode(i)
			if len(t.dumps) > 0 {
				t.stopAtDump(i)
			}
			asItWas := !n.isNew && n.horizon == instant.Forever && was.horizon == instant.Forever &&
				n.state == was.state && n.running.equal(was.running)
			n.isDirty, n.isNew = false, false
			t.evaluated = append(t.evaluated, n)
			if asItWas && !t.needsEvaluation(i+1) {
				break
			}
		}
	}
	t.dirty = t.dirty[:0]
}

// needsEvaluation reports whether there is a node i, and it may have changed though the state before it has not.
func (t *Timeline) needsEvaluation(i int) bool {
	return i < len(t.nodes) && (t.nodes[i].isDirty || t.hasHeldRepeats && !t.nodes[i].isEdge()) // see [Timeline.sharedAt]
}

func (t *Timeline) isStopped() bool {
	select {
	case <-t.stop:
		return true
	default:
		return false
	}
}

func (t *Timeline) evaluateNode(i int) {
	n, before := t.nodes[i], t.before(i)
	if n.applied == 0 || before.evaluation != n.builtOn || before.horizon != instant.Forever {
		n.evaluation = t.arrivingAt(i)
		n.findsEntity = n.state.Exists()
		n.applyPoint(n, instant.First)
	} else { // the point has only gained changes
		for c := n.applied; c < len(n.changes); c++ {
			n.apply(&n.changes[c].Change)
		}
	}
	n.builtOn, n.applied = before.evaluation, len(n.changes)
}

// arrivingAt returns what the earlier points amount to at the time of node i.
func (t *Timeline) arrivingAt(i int) evaluation {
	n, first := t.nodes[i], i
	for t.before(first).horizon <= n.at {
		first--
	}
	e := t.before(first).evaluation
	for _, earlier := range t.nodes[first:i] {
		e.enter(earlier)
		e.applyPoint(earlier, n.at)
	}
	e.enter(n)
	return e
}

// applyPoint applies those changes of a node that have not expired by a time.
func (e *evaluation) applyPoint(n *node, at instant.Time) {
	below, top := n.digestAt(at)
	for c := range below {
		if change := &below[c].Change; change.expiry() > at {
			e.apply(change)
		}
	}
	if top != nil {
		e.apply(top)
	}
}

func (e *evaluation) apply(c *Change) {
	if c.PeriodEnd != instant.None && c.Nesting == Flat {
		e.start(c)
	}
	if c.Kind != Patch && c.Keeps == "" {
		e.horizon = e.running.keptHorizon() // what came before no longer matters
	}
	e.state, e.horizon = c.Apply(e.state), min(e.horizon, c.expiry())
}

// stateAt returns the state at a time, with all the changes so far.
func (t *Timeline) stateAt(at instant.Time) doc.Object {
	t.evaluate()
	return t.inForce(at).state
}

// walkChanges returns the state at a time, and visits each difference that a change makes
// on the way there. The change is nil where a period ends or starts.
func (t *Timeline) walkChanges(at instant.Time, visit func(*node, *change, doc.Difference)) doc.Object {
	e := nothing.evaluation
	for _, n := range t.between(instant.First, at) {
		before := e.state
		visitSince := func(c *change) {
			for d := range doc.Differences(before, e.state) {
				visit(n, c, d)
			}
			before = e.state
		}
		e.enter(n)
		visitSince(nil)
		for i := range n.changes {
			if c := &n.changes[i]; c.expiry() > at {
				e.apply(&c.Change)
				visitSince(c)
			}
		}
	}
	return e.state
}
