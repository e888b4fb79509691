package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// Revision is one state that a point or an expiry has had.
type Revision struct {
	Valid, ValidUntil       instant.Time
	Recorded, RecordedUntil instant.Time // RecordedUntil is Forever while it is current
	Number                  int          // from 1
	State                   doc.Object
	Seq                     int64 // of the snapshot that gave the state, or 0
}

// sortEntries puts entries in the order in which they were recorded.
func sortEntries(entries []*Entry) {
	bulk.SortBy(entries, recordedAt, func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Seq, b.Seq))
	})
}

func recordedAt(e *Entry) instant.Time { return e.Recorded }

// History returns in buffer all revisions of an entity, by valid time and then in order.
// A projection has only snapshots, so its points come from the last ofType of the
// records, which are its type's.
func (w *Window) History(buffer []Revision, ofType int) []Revision {
	for i := len(w.Records) - ofType; i < len(w.Records); i++ {
		w.Records[i].Operation = NoSnapshot
	}
	t, entries := &w.line, w.InOrder()
	// A projection knows nothing of an entity before its first snapshot of it.
	if first := slices.IndexFunc(entries, (*Entry).IsSnapshot); first > 0 && ofType > 0 {
		for _, e := range entries[:first] {
			e.Recorded = entries[first].Recorded
		}
	}
	t.Reset(nil)
	revisions := slices.Grow(buffer[:0], len(entries))
	for group := range bulk.Runs(entries, recordedAt) {
		t.restore(group)
		for _, n := range t.dirty {
			n.isDirty = false
			// Whether a node shows also depends on the state before it.
			i, _ := t.find(n.at)
			for i, end := i, min(i+2, len(t.nodes)); i < end; i++ {
				revisions = t.revise(revisions, i, group[0].Recorded)
			}
		}
		t.dirty = t.dirty[:0]
	}
	var inForce int64
	for i, n := range t.nodes {
		if inForce = cmp.Or(n.snapshotSeq, inForce); n.revision != 0 {
			current := &revisions[n.revision-1]
			current.ValidUntil, current.Seq = t.nextShown(i+1), inForce
		}
	}
	bulk.SortBy(revisions, func(r Revision) instant.Time { return r.Valid }, func(a, b Revision) int {
		return cmp.Or(cmp.Compare(a.Valid, b.Valid), cmp.Compare(a.Number, b.Number))
	})
	return revisions
}

// revise closes the revision of node i and opens the next, if its state changed.
func (t *Timeline) revise(revisions []Revision, i int, recorded instant.Time) []Revision {
	n, shows := t.nodes[i], t.shows(i)
	if n.revision != 0 {
		open := &revisions[n.revision-1]
		if shows && open.State == n.answer {
			return revisions
		}
		open.ValidUntil, open.RecordedUntil, n.revision = t.nextShown(i+1), recorded, 0
	}
	if !shows {
		return revisions
	}
	n.revisions++
	n.revision = len(revisions) + 1
	return append(revisions, Revision{
		Valid: n.at, Recorded: recorded, RecordedUntil: instant.Forever,
		Number: n.revisions, State: n.answer, Seq: n.inForceSeq,
	})
}

// shows reports whether node i is a row of the history. A dump, or the end of a
// period, is one only where it changes something.
func (t *Timeline) shows(i int) bool {
	n := t.nodes[i]
	return n.isStated() || n.answer != t.before(i).answer
}

func (t *Timeline) nextShown(i int) instant.Time {
	for ; i < len(t.nodes); i++ {
		if t.shows(i) {
			return t.nodes[i].at
		}
	}
	return instant.Forever
}
