package timeline

import (
	"strings"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Nesting says how a period stands to those before it. The values are stored in registers.
type Nesting uint8

// The kinds of nesting.
const (
	// Flat is a period of format 1: it builds on the one before, and the entity ends with it.
	Flat Nesting = iota
	// InsideClosed takes nothing from the period before. When it ends, a longer one that has an end resumes.
	InsideClosed
	// InsideAny lets a period without an end resume too, as that came in the same file.
	InsideAny
)

// period is a stack of the periods that still run, the one that started last on
// top. Only that one can end the entity, so the ends rise towards the bottom.
type period struct {
	end     instant.Time
	fields  doc.Shape
	resumes bool         // the one below goes on at its end
	before  doc.Object   // the state of the one below, when that was interrupted
	horizon instant.Time // of that state, and of those kept below
	below   *period
}

func (p *period) endingAfter(at instant.Time) *period {
	for p != nil && p.end <= at {
		p = p.below
	}
	return p
}

// keptHorizon returns the first expiry that can alter a state that the stack keeps.
func (p *period) keptHorizon() instant.Time {
	if p == nil {
		return instant.Forever
	}
	return p.horizon
}

func (p *period) equal(q *period) bool {
	for ; p != q && p != nil && q != nil; p, q = p.below, q.below {
		if p.end != q.end || p.fields != q.fields || p.resumes != q.resumes || p.before != q.before || p.horizon != q.horizon {
			return false
		}
	}
	return p == q
}

// period returns the change that makes the node the start of a period, or nil.
func (n *node) period() *change {
	for i := len(n.changes) - 1; i >= 0 && n.hadPeriod; i-- {
		if c := &n.changes[i]; c.PeriodEnd != instant.None {
			return c
		}
	}
	return nil
}

// enter ends and starts periods at a node, before its changes apply.
func (e *evaluation) enter(n *node) {
	previous := e.running
	e.running, e.closed = previous.endingAfter(n.at), false
	if previous != e.running {
		if previous.resumes && previous.before.Exists() && e.state.Exists() {
			e.state, previous = withFields(e.state, previous.before, namesIn(previous.fields, e.running.fields)), e.running
		} else if !n.isPoint() {
			e.state, e.closed = doc.Object{}, true
			if !previous.resumes { // else it would have, but for an end that may expire
				e.horizon = e.running.keptHorizon()
			}
		}
	}
	c := n.period()
	if c == nil || c.Nesting == Flat {
		return
	}
	e.start(&c.Change)
	// Mostly a period is all that its point says, and overwrites every field of the one before.
	overwrites := len(n.changes) == 1 && c.Keeps == "" && !strings.Contains(c.Data.Values, "{")
	if previous != nil && e.state.Exists() && (!overwrites || previous.fields != c.Data.Shape) {
		e.state = withFields(e.state, doc.Object{}, namesIn(previous.fields))
	}
}

// start puts a period on the stack, in the place of those that it outlasts.
func (e *evaluation) start(c *Change) {
	p := &period{end: c.PeriodEnd, fields: c.Data.Shape, horizon: instant.Forever, below: e.running.endingAfter(c.PeriodEnd)}
	if p.below != nil && p.below.end == instant.Forever && c.Nesting != InsideAny {
		p.below = nil
	}
	if p.below != nil {
		p.resumes, p.before, p.horizon = c.Nesting != Flat, e.state, min(e.horizon, e.running.horizon)
		for outlasted := e.running; outlasted != p.below; outlasted = outlasted.below {
			p.before = outlasted.before
		}
	}
	e.running = p
	if c.Nesting == Flat && c.PeriodEnd == instant.Forever {
		e.running = nil
	}
}

// supersede makes room for a period at a point. Of an earlier row's period only the
// fields stay that the new one leaves to their corrections; of a correction, all but its end.
func (t *Timeline) supersede(n *node, by *Change) {
	n.forgetWork()
	t.drop(n, func(c *change) bool {
		return c.PeriodEnd != instant.None && c.Source == Imported && (by.Keeps == "" || c.Kind == End)
	})
	for i := range n.changes {
		c := &n.changes[i]
		if c.PeriodEnd == instant.None {
			continue
		}
		t.countEnds(&c.Change, -1)
		c.PeriodEnd, c.Nesting = instant.None, Flat
		if c.Source == Imported {
			c.Kind, c.Data = Patch, withFields(doc.Empty, c.Data, namesIn(by.Keeps))
		}
	}
}
