package timeline

import (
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
	type fieldValue struct {
		name  string
		value doc.Value
	}
	sources, givers := map[string]*Record{}, map[fieldValue]*Record{}
	t.walkChanges(at, func(_ *node, c *change, d doc.Difference) {
		if c != nil { // otherwise a period resumes, with the values that it had
			givers[fieldValue{d.Name, d.To}] = w.credited(*bySeq[c.seq])
		}
		sources[d.Name] = givers[fieldValue{d.Name, d.To}]
	})
	return t.Answer(at), sources
}

// credited gives a dump the credit for what it implied, in place of the write that spelled it out.
func (w *Window) credited(r Record) *Record {
	if dump, ok := FindDump(w.Dumps, r.Valid); ok && dump.Commit == r.Change.DumpCommit {
		r.Commit, r.Recorded, r.Origin = dump.Commit, dump.Recorded, Origin{}
	}
	return &r
}
