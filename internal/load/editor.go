package load

import (
	"cmp"
	"fmt"
	"maps"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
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

	replaced     field.Tally
	lastReplaced doc.Shape
}

// tally is what an editor has counted, or all of them.
type tally struct {
	timeline.Tally
	empty, repeated int64 // rows
	dropped         int64 // of the repeated rows, those that said something else
	duplicates      fault.Problems
	disputed        map[string]bool // the fields in which duplicates differ
	refused         [timeline.NumCauses]fault.Problems
	contradicted    int64 // the latest commit that a row contradicts

	ends endEvidence

	replacedFields map[string]doc.Forms // of the states that rows replaced
}

func (im *importer) newEditor() write.Editor {
	ed := &editor{importer: im, tally: tally{disputed: map[string]bool{}}}
	ed.loader = timeline.Loader{Load: &im.load, Refuse: ed.refuse, Replaced: ed.noteReplaced}
	ed.loader.PerRelease = make([]timeline.ReleaseTally, len(im.load.Releases))
	im.editors = append(im.editors, ed)
	return func(t *write.Task, e *timeline.Entity) error {
		ed.task = t
		ed.sortRows(e)
		ed.weighEnds()
		if isInDoubt, err := ed.doubtExportedID(e); isInDoubt || err != nil {
			return err
		}
		return ed.loader.Apply(e, ed.distinctRows())
	}
}

// total adds up what the editors counted.
func (im *importer) total() *tally {
	t := &tally{disputed: map[string]bool{}, replacedFields: map[string]doc.Forms{}}
	t.PerRelease = make([]timeline.ReleaseTally, len(im.load.Releases))
	for _, ed := range im.editors {
		t.Add(&ed.loader.Tally)
		t.empty, t.repeated, t.dropped = t.empty+ed.empty, t.repeated+ed.repeated, t.dropped+ed.dropped
		t.contradicted = max(t.contradicted, ed.contradicted)
		t.duplicates.Merge(&ed.duplicates)
		t.ends.merge(&ed.ends)
		for cause := range t.refused {
			t.refused[cause].Merge(&ed.refused[cause])
		}
		maps.Copy(t.disputed, ed.disputed)
		maps.Copy(t.replacedFields, ed.replaced.Take())
	}
	return t
}

// sortRows puts the rows of the task in the order in which they apply.
func (ed *editor) sortRows(e *timeline.Entity) {
	records := ed.task.Rows
	ed.buffer, ed.rows = bulk.Grow(ed.buffer[:0], len(records))[:len(records)], bulk.Grow(ed.rows[:0], len(records))
	for i, record := range records {
		ed.sorted.decode(&ed.buffer[i], record)
	}
	if (ed.HasCutTimes || ed.LostOffsets) && !ed.Mapping.Sync { // whose releases have been noted by their times as read
		restoreTimes(ed.buffer, e)
	}
	for i := range ed.buffer {
		r := &ed.buffer[i]
		r.Recorded = cmp.Or(r.Recorded, ed.w.Now)
		r.Change.Source, r.Change.EventType = timeline.Imported, ed.w.EventType
		if r.Origin.Label != "" {
			_, own := r.Origin.Label.Parts()
			r.Change.EventType = cmp.Or(own, ed.w.EventType)
		}
		ed.rows = append(ed.rows, r)
	}
	bulk.SortBy(ed.rows, func(r *timeline.Row) instant.Time { return r.Recorded }, func(a, b *timeline.Row) int {
		if a.Recorded != b.Recorded {
			return cmp.Compare(a.Recorded, b.Recorded)
		}
		if a.Valid == b.Valid && (a.RecordedUntil == timeline.Withdrawn) != (b.RecordedUntil == timeline.Withdrawn) {
			return cmp.Compare(a.RecordedUntil, b.RecordedUntil) // so that the others lie together
		}
		return cmp.Or(cmp.Compare(a.Valid, b.Valid), a.Origin.Compare(b.Origin))
	})
}

// distinctRows leaves out duplicates and empty periods.
func (ed *editor) distinctRows() []*timeline.Row {
	kept := ed.rows[:0]
	for _, r := range ed.rows {
		switch last := len(kept) - 1; {
		case r.RecordedUntil == timeline.Withdrawn:
			kept = append(kept, r)
		case r.Change.PeriodEnd == r.Valid:
			ed.empty++
		case last >= 0 && kept[last].RecordedUntil != timeline.Withdrawn && kept[last].Recorded == r.Recorded && kept[last].Valid == r.Valid:
			kept[last] = ed.choose(kept[last], r)
		default:
			kept = append(kept, r)
		}
	}
	return kept
}

// choose returns the one of two rows for the same times that counts.
func (ed *editor) choose(first, second *timeline.Row) *timeline.Row {
	ed.repeated++
	if ed.load.Shape == timeline.Versions && first.Change.Data == second.Change.Data { // one that is still open is current
		first.Change.PeriodEnd = max(first.Change.PeriodEnd, second.Change.PeriodEnd)
		return first
	}
	firstID, _ := first.Origin.Label.Parts()
	secondID, _ := second.Origin.Label.Parts()
	if first.Change.SaysSame(&second.Change) && firstID == secondID {
		first.RecordedUntil = max(first.RecordedUntil, second.RecordedUntil)
		return first
	}
	ed.dropped++
	switch ed.OnDuplicate {
	case keepFirst:
		return first
	case keepLast:
		return second
	}
	disagreement := ""
	for d := range doc.Differences(first.Change.Data, second.Change.Data) {
		ed.disputed[d.Name] = true
		disagreement = cmp.Or(disagreement, fmt.Sprintf("has %s %s and %s", d.Name, fault.Quote(d.From.Plain()), fault.Quote(d.To.Plain())))
	}
	if disagreement == "" && firstID != secondID {
		disagreement = fmt.Sprintf("has the event ids %s and %s", fault.Quote(firstID), fault.Quote(secondID))
	}
	note := ed.duplicates.Add
	if ed.Input.Versions != nil {
		note = ed.versionDuplicates.add
	}
	note(second.Origin.Place(), func() error {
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
