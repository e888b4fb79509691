package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/timeline"
	"asof/internal/write"
)

// editor hands the rows of entities to the model, on one goroutine, and counts what becomes of them.
type editor struct {
	*importer
	tally
	loader timeline.Loader
	task   *write.Task
	buffer []timeline.Row
	rows   []*timeline.Row
}

// tally is what an editor has counted.
type tally struct {
	repeated              int64
	dropped               int64 // of the repeated rows, those that said something else
	duplicates, conflicts fault.Problems
	disputed              map[string]bool // the fields in which duplicates differ
	replaced              field.Tally     // the fields of the states that rows replaced
	lastReplaced          doc.Shape
}

func (im *importer) newEditor() write.Editor {
	ed := &editor{importer: im, tally: tally{disputed: map[string]bool{}}}
	ed.loader = timeline.Loader{Load: &im.load, TooLate: ed.tooLate, Replaced: ed.noteReplaced, Tallies: make([]timeline.ReleaseTally, len(im.load.Releases))}
	im.editors = append(im.editors, ed)
	return func(t *write.Task, e *timeline.Entity) error {
		ed.task = t
		return ed.loader.Apply(e, ed.rowsOf(t))
	}
}

// rowsOf returns an entity's rows in the order in which they apply, without duplicates.
func (ed *editor) rowsOf(t *write.Task) []*timeline.Row {
	ed.buffer, ed.rows = slices.Grow(ed.buffer[:0], len(t.Rows))[:len(t.Rows)], ed.rows[:0]
	for i, record := range t.Rows {
		r := &ed.buffer[i]
		ed.sorted.decode(r, record)
		r.Recorded = cmp.Or(r.Recorded, ed.w.Now)
		r.Change.Source, r.Change.EventType = timeline.Imported, ed.w.EventType
		ed.rows = append(ed.rows, r)
	}
	slices.SortFunc(ed.rows, func(a, b *timeline.Row) int {
		if a.Recorded != b.Recorded {
			return cmp.Compare(a.Recorded, b.Recorded)
		}
		return cmp.Or(cmp.Compare(a.Valid, b.Valid), a.Origin.File-b.Origin.File, a.Origin.Line-b.Origin.Line)
	})
	kept := ed.rows[:0]
	for _, r := range ed.rows {
		if last := len(kept) - 1; last >= 0 && kept[last].Recorded == r.Recorded && kept[last].Valid == r.Valid {
			kept[last] = ed.choose(kept[last], r)
		} else {
			kept = append(kept, r)
		}
	}
	return kept
}

// choose returns the one of two rows for the same times that counts.
func (ed *editor) choose(first, second *timeline.Row) *timeline.Row {
	switch {
	case second.Implied:
		return first
	case first.Implied:
		return second
	}
	ed.repeated++
	if first.Change.SaysSame(&second.Change) {
		return first
	}
	ed.dropped++
	switch ed.OnDuplicate {
	case DuplicateFirst:
		return first
	case DuplicateLast:
		return second
	}
	disagreement := ""
	for d := range doc.Differences(first.Change.Data, second.Change.Data) {
		ed.disputed[d.Name] = true
		disagreement = cmp.Or(disagreement, fmt.Sprintf("has %s %s and %s", d.Name, fault.Quote(d.From.Plain()), fault.Quote(d.To.Plain())))
	}
	ed.duplicates.Add(fault.Place(second.Origin), func() error {
		return fmt.Errorf("%s and %s: %s at %s %s", ed.w.Place(first.Origin), ed.w.Place(second.Origin),
			fault.Quote(ed.task.ID), ed.w.Zone.Format(first.Valid), cmp.Or(disagreement, "ends differently"))
	})
	return first
}

func (ed *editor) noteReplaced(state doc.Object) {
	if state.Exists() && state.Shape != ed.lastReplaced {
		ed.replaced.Add(state)
		ed.lastReplaced = state.Shape
	}
}

func (ed *editor) tooLate(r *timeline.Row) {
	ed.conflicts.Add(fault.Place(r.Origin), func() error {
		zone := ed.w.Zone
		return fmt.Errorf("%s: %s at %s is recorded at %s, but was last recorded at %s",
			ed.w.Place(r.Origin), fault.Quote(ed.task.ID), zone.Format(r.Valid), zone.Format(r.Recorded), zone.Format(ed.task.LatestRecorded))
	})
}

// refusal returns the error for the rows that the editors refused, if there are any.
func (im *importer) refusal() error {
	total := tally{disputed: map[string]bool{}}
	for _, ed := range im.editors {
		total.duplicates.Merge(&ed.duplicates)
		total.conflicts.Merge(&ed.conflicts)
		maps.Copy(total.disputed, ed.disputed)
	}
	if n := total.duplicates.Count; n > 0 {
		advice := "add a column to --id, or drop all but one of each with --on-duplicate first or --on-duplicate last"
		if im.load.Shape == timeline.FullDump && len(im.Input.Files) > 1 {
			advice = "all the files of one call are one dump, so load dumps of different times one by one; or " + advice
		}
		if len(total.disputed) > 0 {
			advice += "; the rows differ in " + fault.List(slices.Sorted(maps.Keys(total.disputed)))
		}
		return total.duplicates.List(fault.Invalid, fault.Count(n, "row")+" with the id, valid time and recorded time of another, but other content").Hint("%s", advice)
	}
	if n := total.conflicts.Count; n > 0 {
		return total.conflicts.List(fault.Conflict, fault.Count(n, "row")+" recorded before what the register already knows, and saying something else").
			Hint("what was recorded cannot change: load this as recorded now, or revert the later commits and load in order")
	}
	return nil
}
