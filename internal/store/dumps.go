package store

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// Dumps is what the standing dumps and vintages of a type mean for a write.
type Dumps struct {
	All      []timeline.Dump // in turn; a vintage has no valid time
	Points   []timeline.Dump // one for each valid time, in order, as first recorded
	Recorded instant.Time    // of the latest dump or vintage, which concerns every entity
	// Without vintages, the first is the last turn, and the last is zero.
	FirstVintage, LastVintage timeline.Turn
}

type storedDump struct {
	timeline.Dump
	isOfJob bool
}

// Dumps returns the dumps of a type.
func (v *View) Dumps(typeName string) (Dumps, error) {
	columns := func(d *storedDump) []any {
		return []any{(*micros)(&d.Valid), (*micros)(&d.Recorded), &d.Commit, &d.EventType, &d.isOfJob}
	}
	// The pending commit has no row yet, and only a job reads its own dumps.
	all, err := queryAll(v.session, columns, `
		SELECT valid_at, recorded_at, commit_no, coalesce(event_type, ''), coalesce(command = ?, true)
		FROM dumps LEFT JOIN commits USING (commit_no)
		WHERE type = ? AND commit_no <= ? ORDER BY commit_no, position`, CommandApply, typeName, v.Head.No)
	all = slices.DeleteFunc(all, func(d storedDump) bool { return v.RevertedBy(d.Commit) != 0 })
	dumps := Dumps{FirstVintage: timeline.LastTurn}
	for own := range bulk.Runs(all, func(d storedDump) int64 { return d.Commit }) {
		if err == nil && own[0].isOfJob {
			err = v.assignParts(typeName, own)
		}
		for _, d := range own {
			dumps.All, dumps.Recorded = append(dumps.All, d.Dump), max(dumps.Recorded, d.Recorded)
		}
	}
	slices.SortStableFunc(dumps.All, func(a, b timeline.Dump) int { return cmp.Or(a.Turn().Compare(b.Turn()), cmp.Compare(a.Valid, b.Valid)) })
	for _, d := range dumps.All {
		if d.Valid == instant.None {
			dumps.LastVintage, dumps.FirstVintage = d.Turn(), dumps.FirstVintage.Earlier(d.Turn())
		} else {
			dumps.Points = append(dumps.Points, d)
		}
	}
	slices.SortStableFunc(dumps.Points, func(a, b timeline.Dump) int { return cmp.Compare(a.Valid, b.Valid) })
	dumps.Points = slices.CompactFunc(dumps.Points, func(a, b timeline.Dump) bool { return a.Valid == b.Valid })
	return dumps, err
}

// FirstLoad returns the first commit with an import of format 2 into a type, reverted or not. Without one it is [timeline.Never].
func (v *View) FirstLoad(typeName string) (int64, error) {
	if !slices.Contains(v.tables(), "loads") {
		return timeline.Never, nil
	}
	return queryOne[int64](v.session, "SELECT coalesce(min(commit_no), ?) FROM loads WHERE type = ?", timeline.Never, typeName)
}
