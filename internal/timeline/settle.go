package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/instant"
)

// Log collects the entries of a write, and numbers them.
type Log struct {
	Entries []Entry
	NextSeq int64
	// Event is the [Entry.Event] of the entries to come. Part, unless it is 0, is their [Origin.Part].
	Event int64
	Part  int

	// Repair makes every snapshot an upend, whatever its step asked for.
	Repair bool
	// NextRewrite is, in a repair, the sub-event index for the next rewritten
	// point. Otherwise each step is an event, whose rewritten points count from 1.
	NextRewrite int
}

func (l *Log) append(e *Entry, recorded instant.Time) *Entry {
	added := bulk.Extend(&l.Entries)
	*added = *e
	added.Seq, added.Recorded, added.Event, added.Origin.Part = l.NextSeq, recorded, l.Event, cmp.Or(l.Part, e.Origin.Part)
	l.NextSeq++
	return added
}

// HasChanges reports whether the log has more than rows that were skipped.
func (l *Log) HasChanges() bool {
	return slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.Mark != Skipped })
}

// noteFirstRewrite keeps with the steps of a repair where its rewritten points start to count.
func (l *Log) noteFirstRewrite(changes []Entry) {
	for i := 0; l.Repair && i < len(changes); i++ {
		if asked := changes[i].Asked; asked != nil {
			asked.FirstRewrite = l.NextRewrite
		}
	}
}

// Settle logs the changes made since the last call, a snapshot wherever the stored
// ones no longer give the state, and a mark wherever their point has gone or come back.
func (t *Timeline) Settle(log *Log, recorded instant.Time) {
	t.evaluate()
	if t.isStopped() {
		return
	}
	pending, cause := t.pending, 0
	log.noteFirstRewrite(pending)
	log.Entries = bulk.Grow(log.Entries, len(pending))
	t.reconcile(func(i int, isWrong bool) {
		n := t.nodes[i]
		if n.step != 0 && n.step != cause {
			if cause = n.step; !log.Repair {
				log.NextRewrite = 1
			}
		}
		if !isWrong && n.markedGone == n.isGone() {
			return
		}
		// What is said of the node shares an entry with the last change at its time, if that comes next.
		for len(pending) > 0 && (pending[0].Valid < n.at || len(pending) > 1 && pending[0].Valid == n.at && pending[1].Valid == n.at) {
			log.append(&pending[0], recorded)
			pending = pending[1:]
		}
		entry := &Entry{Valid: n.at}
		if len(pending) > 0 && pending[0].Valid == n.at {
			entry, pending = &pending[0], pending[1:]
		}
		if isWrong {
			step := &Step{}
			if len(t.steps) > 0 {
				step = &t.steps[max(cause, 1)-1]
			}
			t.describe(i, entry, step, log)
			n.answer, n.snapshotSeq = n.state, log.NextSeq
		}
		n.markedGone = n.isGone()
		if n.markedGone {
			entry.Mark = Gone
		} else if !isWrong {
			entry.Mark = Back
		}
		log.append(entry, recorded)
	})
	for i := range pending {
		log.append(&pending[i], recorded)
	}
	t.steps, t.pending, t.implied = t.steps[:0], t.pending[:0], nil
}

// reconcile visits the evaluated nodes in order. Where the query rule would give
// the wrong state, visit must give the node a snapshot.
func (t *Timeline) reconcile(visit func(i int, isWrong bool)) {
	sortNodes(t.evaluated)
	i := 0
	for _, n := range slices.Compact(t.evaluated) {
		if i++; i >= len(t.nodes) || t.nodes[i] != n {
			i, _ = t.find(n.at)
		}
		if n.snapshotSeq == 0 {
			n.answer = t.before(i).answer
		}
		visit(i, n.answer != n.state)
		n.step, n.endsAppend = 0, false
	}
	t.evaluated = t.evaluated[:0]
}

// describe fills in the snapshot at node i, which the given step caused.
func (t *Timeline) describe(i int, e *Entry, cause *Step, log *Log) {
	n, verb := t.nodes[i], Recreate
	switch {
	case log.Repair:
	case n.step != 0:
		verb = cause.Verb
	case n.endsAppend:
		verb = Register
	}
	e.Origin, e.State, e.PreviousSeq = cause.Origin, n.state, t.snapshotInForce(i)
	switch {
	case verb == Register && e.PreviousSeq == 0:
		e.Operation = NewToInsert
	case verb == Register:
		e.Operation = UpdateToAppend
	case verb == Amend && e.PreviousSeq != 0:
		e.Operation = UpdateToAmend
	default:
		if e.Operation, e.PreviousSeq = RecreateToUpend, t.snapshotInForce(i-1); e.PreviousSeq == 0 {
			e.Operation = NewToUpend
		}
		if e.SubEventType, e.SubEventIndex = cause.Change.EventType, cause.Index; n.step == 0 {
			e.SubEventType, e.SubEventIndex = cmp.Or(t.madeBy(i, cause), e.SubEventType), log.NextRewrite
			log.NextRewrite++
		}
	}
}

// snapshotInForce returns the seq of the snapshot that answers at node i, or 0.
func (t *Timeline) snapshotInForce(i int) int64 {
	for ; i >= 0; i-- {
		if seq := t.nodes[i].snapshotSeq; seq != 0 {
			return seq
		}
	}
	return 0
}

// madeBy returns the type of the event that made node i matter or, if it no
// longer does, the node before it. It looks back no further than the step that
// caused the rewrite, as a window may start there.
func (t *Timeline) madeBy(i int, cause *Step) string {
	for _, n := range slices.Backward(t.nodes[:i+1]) {
		for c := range n.changes {
			if change := &n.changes[c]; !change.isRepeat() {
				return change.EventType
			}
		}
		if n.isEdge() {
			return n.endType
		}
		if n.at == cause.At {
			break
		}
	}
	return ""
}
