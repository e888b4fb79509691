package timeline

import (
	"cmp"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// An implied dump has no records. This file finds out from the others who said what there.

// withImplied returns the records at a point, oldest first. Where a dump was implied they include what
// it would have stored, the amendments that have held through it since, and the repeats that a timeline
// has there. Those have no seq.
func (w *Window) withImplied(at instant.Time, line *Timeline) []Record {
	records := w.at(at)
	dump, isDump := FindDump(w.Dumps, at)
	first := slices.IndexFunc(records, func(r Record) bool { return r.IsChange() })
	if !isDump || first >= 0 && !dump.Turn().Before(records[first].turn()) {
		return records
	}
	point, until := line.impliedAt(at), LastTurn
	if first >= 0 {
		point.state, until = records[first].Change.Data, records[first].turn()
	} else if line.isTouched(at) { // by the write that is under way
		point.state = w.snapshotBy(at, LastTurn).State
	}
	said := point.state
	if w.base == nil { // a window that leaves out the start of a history has no amendments: see [Load.Earliest]
		said = w.snapshotBy(at, dump.Turn()).State
	}
	implied := []Record{{Commit: dump.Commit, Entry: Entry{Recorded: dump.Recorded, Change: StateChange(said)}}}
	implied[0].Change.Source = Dumped
	add := func(c Change, origin *Record) {
		implied = append(implied, Record{Commit: origin.EventCommit(), Entry: Entry{Recorded: origin.Recorded, Change: c}})
	}
	for d := range doc.Differences(said, point.state) {
		if amendment := w.amendmentHeldAt(dump, until, point.state, d.Name); amendment != nil {
			patch := withFields(doc.Empty, patchBetween(said, point.state), map[string]bool{d.Name: true})
			add(Change{Kind: Patch, Source: Held, Data: patch}, amendment)
		}
	}
	for _, repeat := range point.repeats {
		if origin := w.originOf(&repeat); origin != nil {
			add(repeat, origin)
		}
	}
	records = append(implied, records...)
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Compare(a.Recorded, b.Recorded) })
	return records
}

// amendmentHeldAt returns the last amendment, up to a turn, that can have given a field to the state that a dump implies. It is nil if there is none.
func (w *Window) amendmentHeldAt(dump Dump, until Turn, state doc.Object, name string) (last *Record) {
	point := instant.None // that the changes so far have made
	for i := 0; i < len(w.Records) && w.Records[i].Valid < dump.Valid; i++ {
		r := &w.Records[i]
		if !r.IsChange() {
			continue
		}
		c, isAmendment := &r.Change, r.Valid == point
		point = r.Valid
		if c.Kind == Retract {
			point = instant.None
		}
		mayHold := isAmendment && c.Source == Given && c.Until == instant.None && dump.Turn().Before(r.turn()) && !until.Before(r.turn())
		if mayHold && c.Kind != End && c.gives(name) && c.Apply(state).Get(name) == state.Get(name) && (last == nil || compareRecorded(last, r) < 0) {
			last = r
		}
	}
	return last
}

// originOf returns the record of the change that another repeats, or nil.
func (w *Window) originOf(repeat *Change) *Record {
	records := w.at(repeat.RepeatOf)
	for i := len(records) - 1; i >= 0; i-- {
		if c := &records[i].Change; c.SaysSame(repeat) && c.Until == repeat.Until && !c.isRepeat() {
			return &records[i]
		}
	}
	return nil
}
