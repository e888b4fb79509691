package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// Blame returns the state at a time and, for each of its fields, the record whose
// change last gave it another value. The window must hold the entity's whole history.
func (w *Window) Blame(at instant.Time) (doc.Object, map[string]*Record) {
	bySeq := make(map[int64]*Record, len(w.Records))
	for i := range w.Records {
		bySeq[w.Records[i].Seq] = &w.Records[i]
	}
	t := w.Timeline()
	type fieldValue struct {
		name  string
		value doc.Value
	}
	sources, givers := map[string]*Record{}, map[fieldValue]*Record{}
	t.walkChanges(at, func(_ *node, c *change, d doc.Difference) {
		if c != nil { // otherwise a period resumes, with the values that it had
			givers[fieldValue{d.Name, d.To}] = w.credited(*bySeq[c.seq], d.Name)
		}
		sources[d.Name] = givers[fieldValue{d.Name, d.To}]
	})
	return t.Answer(at), sources
}

// BlameResult is [Window.Blame] for a projection, whose snapshots each hold values from many events.
// A field is due to the recorded time at which the state last got its value, and to the point then from which that held.
func (w *Window) BlameResult(at instant.Time) (state doc.Object, sources map[string]*Record) {
	var snapshots, points []*Record
	for i := range w.Records {
		if r := &w.Records[i]; r.IsSnapshot() && r.Valid <= at {
			snapshots = append(snapshots, r)
		}
	}
	sortByRecorded(snapshots)
	sources = map[string]*Record{}
	for group := range bulk.Runs(snapshots, func(r *Record) instant.Time { return r.Recorded }) {
		for _, r := range group {
			i, found := slices.BinarySearchFunc(points, r.Valid, func(p *Record, valid instant.Time) int { return cmp.Compare(p.Valid, valid) })
			if found {
				points[i] = r
			} else {
				points = slices.Insert(points, i, r)
			}
		}
		last := len(points) - 1
		for d := range doc.Differences(state, points[last].State) {
			first := last
			for first > 0 && points[first-1].State.Get(d.Name) == d.To {
				first--
			}
			sources[d.Name] = points[first]
		}
		state = points[last].State
	}
	return state, sources
}

// Credit returns a projection's snapshot with only what is true of all the snapshots that caused it. Of two lines of
// one file, that is the file; of two parts of a job, its commit; and of two commits, the one that wrote the result.
func Credit(result Record, causes []Record) *Record {
	differs := func(of func(*Record) int64) bool {
		return slices.ContainsFunc(causes, func(cause Record) bool { return of(&cause) != of(&result) })
	}
	switch origin := result.Origin; {
	case differs((*Record).EventCommit):
		result.Event, result.Origin = 0, Origin{File: noFile}
	case differs(func(r *Record) int64 { return int64(r.Origin.Part) }):
		result.Origin = Origin{File: noFile}
	case differs(func(r *Record) int64 { return int64(r.Origin.File) }):
		result.Origin = Origin{Part: origin.Part, File: noFile}
	case differs(func(r *Record) int64 { return int64(r.Origin.Line) }):
		result.Origin = Origin{Part: origin.Part, File: origin.File, Line: WholeFile}
	}
	result.Commit, result.Event = result.EventCommit(), 0
	return &result
}

// noFile is an [Origin.File] that no commit has.
const noFile = -1

// credited returns the record that is to blame for a field that another gives. An event gets the credit for what a
// replay wrote for it. A dump gets it for what it implied, in place of the write that spelled it out, and so does
// a change that holds through the dump.
func (w *Window) credited(r Record, name string) *Record {
	dump, isDump := FindDump(w.Dumps, r.Valid)
	var held *Record
	switch c := &r.Change; {
	case c.isHeldRepeat():
		held = w.originOf(c)
	case isDump && dump.Commit == c.DumpCommit:
		if w.snapshotBy(r.Valid, dump.Turn()).State.Get(name) != c.Data.Get(name) {
			held = w.amendmentHeldAt(dump, r.turn(), c.Data, name)
		}
		r.Commit, r.Event, r.Recorded, r.Origin = dump.Commit, 0, dump.Recorded, Origin{Part: dump.Part}
	}
	if held != nil {
		r = *held
	}
	r.Commit, r.Event = r.EventCommit(), 0
	return &r
}

// Statements keeps, in place, those of an entity's current records that say what it was told, in the
// order in which it was. The changes that merely follow from those go, such as the repeats of an until.
func Statements(records []Record) []Record {
	records = slices.DeleteFunc(records, func(r Record) bool { return !r.isStatement() || r.Change.isRepeat() || r.Change.Source == Held })
	bulk.SortBy(records, func(r Record) instant.Time { return r.Recorded }, func(a, b Record) int { return compareRecorded(&a, &b) })
	for i := range records {
		records[i].Commit = records[i].EventCommit()
	}
	return records
}
