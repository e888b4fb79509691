package timeline

import (
	"maps"
	"slices"
	"sort"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// edition is an entity's history as the register gave it at some projected time. A row that was
// exported from it can be found again by its valid and recorded time, as later events leave those
// alone. Only a revert, or a write that is not recorded after all others, starts another edition.
type edition struct {
	records   []Record       // in the order of the query rule
	recorded  []instant.Time // of those, rising
	revisions []Revision
}

// editions are those of one entity, each made on first use.
type editions struct {
	current   *edition
	former    []*edition
	hasFormer bool
}

func newEdition(records []Record) *edition {
	w := Window{Records: records}
	e := &edition{records: records, revisions: w.History(nil, 0)}
	for _, entry := range w.InOrder() {
		e.recorded = append(e.recorded, entry.Recorded)
	}
	return e
}

// formerEditions returns those before the one that stands.
func (s *story) formerEditions(standing *Standing) (editions []*edition) {
	firstSeqs, isOutOfTurn := map[int64]int64{}, map[int64]bool{} // by commit
	note := func(commit, seq int64, altersPast bool) {
		if first, ok := firstSeqs[commit]; !ok || seq < first {
			firstSeqs[commit] = seq
		}
		isOutOfTurn[commit] = isOutOfTurn[commit] || altersPast
	}
	earliestCommit := int64(Never) // of the records from some recorded time on
	for _, moment := range slices.Backward(s.moments) {
		earliestCommit = min(earliestCommit, moment.records[0].Commit)
		for _, r := range moment.records {
			note(r.Commit, r.Seq, r.Commit > earliestCommit && r.Mark != Skipped)
			if revert := standing.RevertOf(r.Seq); revert.Seq != Never {
				note(revert.Commit, revert.Seq, true)
			}
		}
	}
	for _, commit := range slices.Sorted(maps.Keys(firstSeqs)) {
		if !isOutOfTurn[commit] {
			continue
		}
		var records []Record
		for _, r := range s.current(standing.upTo(firstSeqs[commit] - 1)) {
			records = append(records, *r)
		}
		slices.SortFunc(records, compareRecords)
		editions = append(editions, newEdition(records))
	}
	return editions
}

// revisionsIn returns those from one valid time up to another.
func (e *edition) revisionsIn(from, until instant.Time) []Revision {
	first := func(at instant.Time) int {
		return sort.Search(len(e.revisions), func(i int) bool { return e.revisions[i].Valid >= at })
	}
	return e.revisions[first(from):first(max(from, until))]
}

func (r *Revision) isKnownAt(recorded instant.Time) bool {
	return r.Recorded <= recorded && recorded < r.RecordedUntil
}

// stateOf returns the state that a row with two times showed: that of a snapshot, as
// in a query, or of a revision, as in a history, where a point may have no snapshot.
func (e *edition) stateOf(valid, recorded instant.Time) (_ doc.Object, isShown bool) {
	for _, r := range slices.Backward(recordsAt(e.records, valid)) {
		if r.IsSnapshot() && r.Recorded == recorded {
			return r.State, true
		}
	}
	_, isEvent := slices.BinarySearch(e.recorded, recorded)
	for _, r := range e.revisionsIn(valid, valid+1) {
		if isEvent && r.isKnownAt(recorded) {
			return r.State, true
		}
	}
	return doc.Object{}, false
}

// hasRowNear reports whether there is a row whose times are both off by less than some slack.
func (e *edition) hasRowNear(valid, recorded, slack instant.Time) bool {
	from, until := valid-slack+1, valid+slack
	isNear := func(t instant.Time) bool { return max(t-recorded, recorded-t) < slack }
	return slices.ContainsFunc(recordsIn(e.records, from, until), func(r Record) bool { return r.IsSnapshot() && isNear(r.Recorded) }) ||
		slices.ContainsFunc(e.revisionsIn(from, until), func(r Revision) bool { return isNear(r.Recorded) })
}

// hadPeriod reports whether, at some time since a row was recorded, its history had a
// row at its until, and none on the way there whose state is not alike.
func (e *edition) hadPeriod(r *Row, isAlike func(doc.Object) bool) bool {
	until, moments := r.Change.PeriodEnd, []instant.Time{r.Exported}
	var breaks, ends []Revision
	for _, inner := range e.revisionsIn(r.Valid+1, until) {
		if inner.RecordedUntil > r.Exported && !isAlike(inner.State) {
			breaks, moments = append(breaks, inner), append(moments, inner.RecordedUntil)
		}
	}
	if until != instant.Forever {
		ends = e.revisionsIn(until, until+1)
	}
	for _, end := range ends {
		moments = append(moments, max(end.Recorded, r.Exported))
	}
	return slices.ContainsFunc(moments, func(moment instant.Time) bool {
		isKnown := func(r Revision) bool { return r.isKnownAt(moment) }
		return moment != instant.Forever && (until == instant.Forever || slices.ContainsFunc(ends, isKnown)) && !slices.ContainsFunc(breaks, isKnown)
	})
}

// endOfRun returns the first point after a row's, and before a limit, that has not had its state
// since it was recorded. With 900 at both 2023 and 2024, the row of a query for 2025 is that of 2023.
func (e *edition) endOfRun(r *Row, state doc.Object, limit instant.Time) instant.Time {
	repeats := func(later Revision) bool { return later.RecordedUntil > r.Exported && later.State == state }
	for point := range bulk.Runs(e.revisionsIn(r.Valid+1, limit), func(later Revision) instant.Time { return later.Valid }) {
		if last := point[len(point)-1]; last.RecordedUntil == instant.Forever && !slices.ContainsFunc(point, repeats) {
			return last.Valid
		}
	}
	return limit
}
