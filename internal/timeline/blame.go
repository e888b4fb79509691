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
	var latest *Record
	for i := range w.Records {
		r := &w.Records[i]
		bySeq[r.Seq] = r
		// A projection has no changes, so its latest snapshot at each time stands for one.
		if isProjection && r.IsSnapshot() {
			r.Change = StateChange(r.State)
			if latest != nil && latest.Valid == r.Valid {
				latest.Change = Change{}
			}
			latest = r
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

// credited gives an event the credit for what a replay wrote for it, and a dump
// for what it implied, in place of the write that spelled it out.
func (w *Window) credited(r Record) *Record {
	r.Commit, r.Event = r.EventCommit(), 0
	if dump, ok := FindDump(w.Dumps, r.Valid); ok && dump.Commit == r.Change.DumpCommit {
		r.Commit, r.Recorded, r.Origin = dump.Commit, dump.Recorded, Origin{Part: dump.Part}
	}
	return &r
}

// Statements keeps, in place, those of an entity's current records that say what it was told, in the
// order in which it was. The changes that merely follow from those go, such as the repeats of an until.
func Statements(records []Record) []Record {
	records = slices.DeleteFunc(records, func(r Record) bool { return !r.isStatement() || r.Change.isRepeat() || r.Change.Source == Held })
	slices.SortFunc(records, func(a, b Record) int { return compareRecorded(&a, &b) })
	for i := range records {
		records[i].Commit = records[i].EventCommit()
	}
	return records
}
