package timeline

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Blame returns the state at a time and, for each of its fields, the record whose
// change last gave it another value. The window must hold the entity's whole history.
func (w *Window) Blame(at instant.Time, isProjection bool) (doc.Object, map[string]*Record) {
	bySeq := map[int64]*Record{}
	for i := range w.Records {
		r := &w.Records[i]
		bySeq[r.Seq] = r
		// A projection has no changes, so its latest snapshot at each time stands for one.
		if isProjection && (i+1 == len(w.Records) || w.Records[i+1].Valid != r.Valid) {
			r.Change = StateChange(r.State)
		}
	}
	t := w.Timeline()
	t.evaluate()
	sources := map[string]*Record{}
	var state doc.Object
	for _, n := range t.between(instant.First, at) {
		if n.closed {
			state = doc.Object{}
		}
		for i := range n.changes {
			if c := &n.changes[i]; c.expiry() > at {
				next := c.Apply(state)
				for d := range doc.Differences(state, next) {
					sources[d.Name] = w.credited(*bySeq[c.seq])
				}
				state = next
			}
		}
	}
	return t.Answer(at), sources
}

// credited gives a dump the credit for what it implied, in place of the write that spelled it out.
func (w *Window) credited(r Record) *Record {
	if i := slices.IndexFunc(w.Dumps, func(d Dump) bool { return d.Commit == r.Change.DumpCommit }); i >= 0 {
		r.Commit, r.Recorded, r.Origin = w.Dumps[i].Commit, w.Dumps[i].Recorded, Origin{}
	}
	return &r
}
