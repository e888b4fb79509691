package write

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"asof/internal/store"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// rowEditor applies the rows of an import to entities, on one goroutine.
type rowEditor struct {
	*importer
	rowTally
	pass *pass

	buffer []row
	rows   []*row
	// lastSkipped no longer counts as skipped if the end that its row gave is applied.
	lastSkipped timeline.Origin

	// past is the entity at hand as it was recorded up to some time.
	past        timeline.Timeline
	pastEntries []*timeline.Entry // those not yet in it
	hasPast     bool
}

// rowTally is what an editor has counted.
type rowTally struct {
	skipped, repeated     int64
	dropped               int64 // of the repeated rows, those that said something else
	duplicates, conflicts problems
	disputed              map[string]bool // the fields in which duplicates differ
	sweeps                []sweepTally
	replaced              formTally // the fields of the states that rows replaced
}

func (im *importer) newEditor(p *pass) *rowEditor {
	ed := &rowEditor{importer: im, pass: p, rowTally: im.newTally()}
	im.editors = append(im.editors, ed)
	return ed
}

func (im *importer) newTally() rowTally {
	advice := "add a column to --id, or drop all but one of each with --on-duplicate first or --on-duplicate last"
	if im.Mapping.Sync && !im.isVintage() && len(im.Input.Files) > 1 {
		advice = "all the files of one call are one dump, so load dumps of different times one by one; or " + advice
	}
	return rowTally{
		disputed: map[string]bool{},
		sweeps:   make([]sweepTally, len(im.sweeps)),
		duplicates: problems{
			kind: fault.Invalid, noun: "row", summary: "with the id, valid time and recorded time of another, but other content",
			hint: advice,
		},
		conflicts: problems{
			kind: fault.Conflict, noun: "row", summary: "recorded before what the register already knows, and saying something else",
			hint: "what was recorded cannot change: load this as recorded now, or revert the later commits and load in order",
		},
	}
}

// tally adds up what the editors counted.
func (im *importer) tally() rowTally {
	total := im.newTally()
	total.replaced.fold()
	for _, ed := range im.editors {
		total.skipped += ed.skipped
		total.repeated += ed.repeated
		total.dropped += ed.dropped
		total.duplicates.merge(&ed.duplicates)
		total.conflicts.merge(&ed.conflicts)
		for i, sweep := range ed.rowTally.sweeps {
			total.sweeps[i].present += sweep.present
			total.sweeps[i].ended += sweep.ended
		}
		maps.Copy(total.replaced.byName, ed.replaced.take())
		maps.Copy(total.disputed, ed.disputed)
	}
	if len(total.disputed) > 0 {
		total.duplicates.hint += "; the rows differ in " + fault.List(slices.Sorted(maps.Keys(total.disputed)))
	}
	return total
}

func rowRecorded(r *row) instant.Time { return r.recorded }

func (ed *rowEditor) edit(e *entity) error {
	ed.hasPast = false
	rows := ed.rowsOf(e)
	e.log.Entries = slices.Grow(e.log.Entries, len(rows))
	switch {
	case ed.isVintage():
		return ed.editVintages(e, rows)
	case ed.Mapping.Sync:
		return ed.editDump(e, rows)
	}
	for group := range timeline.Runs(rows, rowRecorded) {
		for _, r := range group {
			if ed.isRetried(e, r) || ed.isInPast(e, r) {
				ed.skip(r)
			} else if err := ed.apply(e, r); err != nil {
				return err
			}
		}
		if e.restored {
			e.line.Settle(e.log, group[0].recorded)
		}
	}
	return nil
}

// rowsOf returns an entity's rows in the order in which they apply, without duplicates.
func (ed *rowEditor) rowsOf(e *entity) []*row {
	ed.buffer, ed.rows = slices.Grow(ed.buffer[:0], len(e.rows))[:len(e.rows)], ed.rows[:0]
	for i, record := range e.rows {
		r := &ed.buffer[i]
		ed.importer.rows.decode(r, record)
		r.recorded = cmp.Or(r.recorded, ed.w.outcome.Now)
		r.change.Source, r.change.EventType = timeline.Imported, ed.w.EventType
		ed.rows = append(ed.rows, r)
	}
	slices.SortFunc(ed.rows, func(a, b *row) int {
		if a.recorded != b.recorded {
			return cmp.Compare(a.recorded, b.recorded)
		}
		return cmp.Or(cmp.Compare(a.valid, b.valid), compareOrigins(a.origin, b.origin))
	})
	kept := ed.rows[:0]
	for _, r := range ed.rows {
		if last := len(kept) - 1; last >= 0 && kept[last].recorded == r.recorded && kept[last].valid == r.valid {
			kept[last] = ed.choose(e.id, kept[last], r)
		} else {
			kept = append(kept, r)
		}
	}
	return kept
}

// choose returns the one of two rows for the same times that counts.
func (ed *rowEditor) choose(id string, first, second *row) *row {
	switch {
	case second.weak:
		return first
	case first.weak:
		return second
	}
	ed.repeated++
	if first.change.SaysSame(&second.change) {
		return first
	}
	switch ed.dropped++; ed.OnDuplicate {
	case DuplicateFirst:
		return first
	case DuplicateLast:
		return second
	}
	for d := range doc.Differences(first.change.Data, second.change.Data) {
		ed.disputed[d.Name] = true
	}
	ed.duplicates.add(second.origin, func() string {
		return fmt.Sprintf("%s and %s: %s at %s %s", ed.w.place(first.origin), ed.w.place(second.origin),
			fault.Quote(id), ed.w.Zone.Format(first.valid), disagreement(&first.change, &second.change))
	})
	return first
}

func disagreement(a, b *timeline.Change) string {
	for d := range doc.Differences(a.Data, b.Data) {
		return fmt.Sprintf("has %s %s and %s", d.Name, fault.Quote(d.From.Plain()), fault.Quote(d.To.Plain()))
	}
	return "ends differently"
}

func (ed *rowEditor) skip(r *row) {
	if r.origin.Line > 0 && !r.weak {
		ed.skipped++
		ed.lastSkipped = r.origin
	}
}

func (ed *rowEditor) apply(e *entity, r *row) error {
	line := e.timeline()
	if r.weak && r.origin == ed.lastSkipped {
		ed.skipped--
	}
	if r.change.Kind == timeline.Replace && !ed.Mapping.Sync {
		ed.noteReplaced(line.Answer(r.valid))
	}
	step := timeline.Step{Verb: timeline.Recreate, At: r.valid, Change: r.change, Origin: r.origin}
	if r.change.Kind != timeline.Retract {
		step.Verb = line.VerbFor(r.valid)
	}
	return line.Apply(step)
}

func (ed *rowEditor) noteReplaced(state doc.Object) {
	if state.Exists() && state.Shape != ed.replaced.shape {
		ed.replaced.add(state)
	}
}

// isRetried reports whether a row equals the last one that was imported for its
// valid time and, if it has one, its recorded time. What was done to the point
// since then is not to be undone.
func (ed *rowEditor) isRetried(e *entity, r *row) bool {
	if len(e.byValid) == 0 {
		return false
	}
	earlier := e.at(r.valid)
	from := sort.Search(len(earlier), func(i int) bool { return earlier[i].Recorded >= r.recorded })
	to := sort.Search(len(earlier), func(i int) bool { return earlier[i].Recorded > r.recorded })
	switch {
	case r.change.Source == timeline.Dumped:
		// A dump stores no row that it repeats, so its row may bear an earlier time.
		return equalsLastRow(earlier, r) || equalsLastRow(earlier[:to], r)
	case r.hasRecorded:
		return equalsLastRow(earlier[from:to], r)
	}
	return equalsLastRow(earlier, r)
}

func equalsLastRow(records []store.Record, r *row) bool {
	for i := len(records) - 1; i >= 0; i-- {
		if c := &records[i].Change; c.Source == r.change.Source && c.Kind != timeline.Retract {
			return r.weak || c.SaysSame(&r.change)
		}
	}
	return false
}

// isInPast reports whether a row was recorded before the entity's latest event.
// It is then too late for it, which is a conflict unless it tells nothing new.
func (ed *rowEditor) isInPast(e *entity, r *row) bool {
	if r.recorded >= e.latestRecorded {
		return false
	}
	past := ed.asRecorded(e, r.recorded)
	state := past.Answer(r.valid)
	dump, isDump := ed.dumpAt(r.valid)
	if !past.Says(r.valid, &r.change) && (!isDump || dump.Recorded > r.recorded || r.change.Apply(state) != state) {
		ed.tooLate(e, r)
	}
	return true
}

func (ed *rowEditor) tooLate(e *entity, r *row) {
	ed.conflicts.add(r.origin, func() string {
		zone := ed.w.Zone
		return fmt.Sprintf("%s: %s at %s is recorded at %s, but was last recorded at %s",
			ed.w.place(r.origin), fault.Quote(e.id), zone.Format(r.valid), zone.Format(r.recorded), zone.Format(e.latestRecorded))
	})
}

// asRecorded returns the entity's timeline as it was at a recorded time. For one
// entity, those times must not go back.
func (ed *rowEditor) asRecorded(e *entity, recorded instant.Time) *timeline.Timeline {
	if !ed.hasPast {
		ed.past.Reset(nil)
		ed.pastEntries, ed.hasPast = e.inOrder(), true
	}
	ed.pastEntries = ed.past.RestoreUntil(ed.pastEntries, recorded)
	return &ed.past
}
