package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// This file reads back from an entity's records what each commit told it.

// PastLoad is an import, as a replay has to know it.
type PastLoad struct {
	Load
	Commit, LastSeq   int64
	Part              int
	Retried, Repeated SeqRuns // as in [Tally]
	// IsFormat1 is set if it did not note the rows that it skipped.
	IsFormat1 bool
}

// event is what one commit, or one part of a job, told an entity at one recorded time.
type event struct {
	Turn
	load     *PastLoad // nil for a command
	releases []Release
	told     []*Record // the changes that it stored or kept, by seq
	rows     []*Row    // of a log or a table
}

// events appends the events of the commits that stand, in turn.
func (s *story) events(events []event, past *Past) []event {
	var told []*Record
	for _, r := range s.byRecorded {
		if r.Event == 0 && r.Change.Kind != 0 && past.Standing.RevertedBy(r.Commit) == 0 {
			told = append(told, r)
		}
	}
	// A commit or a part, whatever it recorded when.
	teller := func(r *Record) Turn { return Turn{Commit: r.Commit, Part: r.Origin.Part} }
	loader := func(l *PastLoad) Turn { return Turn{Commit: l.Commit, Part: l.Part} }
	slices.SortStableFunc(told, func(a, b *Record) int { return teller(a).Compare(teller(b)) })
	loads := past.Loads
	addLoadsBefore := func(turn Turn) {
		for ; len(loads) > 0 && loader(&loads[0]).Before(turn); loads = loads[1:] {
			events = s.eventsOfLoad(events, &loads[0], nil)
		}
	}
	for own := range bulk.Runs(told, teller) {
		addLoadsBefore(teller(own[0]))
		if len(loads) > 0 && loader(&loads[0]) == teller(own[0]) {
			events, loads = s.eventsOfLoad(events, &loads[0], own), loads[1:]
		} else {
			events = append(events, event{Turn: own[0].turn(), told: own})
		}
	}
	addLoadsBefore(LastTurn)
	slices.SortStableFunc(events, func(a, b event) int { return a.Compare(b.Turn) })
	return events
}

// eventsOfLoad appends the events of a load, given the records that it told.
func (s *story) eventsOfLoad(events []event, load *PastLoad, told []*Record) []event {
	if load.Shape == FullDumps || load.Shape == Vintages {
		for releases := range bulk.Runs(load.Releases, func(r Release) instant.Time { return r.Recorded }) {
			turn := Turn{releases[0].Recorded, load.Commit, load.Part}
			events = append(events, event{Turn: turn, load: load, releases: releases, told: recordedAtTime(told, turn.Recorded)})
		}
		return events
	}
	rows := s.rowsOfLog(load, told)
	for group := range bulk.Runs(rows, func(r *Row) instant.Time { return r.Recorded }) {
		e := event{Turn: Turn{group[0].Recorded, load.Commit, load.Part}, load: load, rows: group}
		if load.Shape == PartialVintages { // whose rows here are its mentions
			e.releases, e.told, e.rows = []Release{{Recorded: e.Recorded}}, recordedAtTime(told, e.Recorded), nil
		}
		events = append(events, e)
	}
	return events
}

func recordedAtTime(told []*Record, recorded instant.Time) []*Record {
	from := func(t instant.Time) int {
		i, _ := slices.BinarySearchFunc(told, t, func(r *Record, t instant.Time) int { return cmp.Compare(r.Recorded, t) })
		return i
	}
	return told[from(recorded):from(recorded+1)]
}

// rowsOfLog returns all the rows that a log or a table had for the entity, in the order in which they apply.
func (s *story) rowsOfLog(load *PastLoad, told []*Record) (rows []*Row) {
	for own := range bulk.Runs(told, func(r *Record) instant.Time { return r.Recorded }) {
		rows = load.appendRows(rows, own)
	}
	for i := 0; len(load.Retried)+len(load.Repeated) > 0 && i < len(s.records); i++ {
		stored := &s.records[i]
		if load.Retried.Has(stored.Seq) {
			rows = append(rows, load.skippedRow(stored.Valid, stored.Recorded, &stored.Change, stored.Origin.Label))
		}
		if load.Repeated.Has(stored.Seq) {
			rows = append(rows, load.skippedRow(stored.Valid, load.Now, &stored.Change, stored.Origin.Label))
		}
	}
	slices.SortFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Valid, b.Valid))
	})
	nestAll(rows)
	return rows
}

// appendRows appends the rows among what a load told at one recorded time. The
// other changes followed from those, and will again if they still have to.
func (load *PastLoad) appendRows(rows []*Row, told []*Record) []*Row {
	var removed map[instant.Time]bool // what such a point has is left from other feeds
	for _, r := range told {
		switch c := &r.Change; {
		case c.Kind == Retract && load.Shape != Bitemporal:
			if removed == nil {
				removed = map[instant.Time]bool{}
			}
			removed[r.Valid] = true
		case r.Mark == Skipped:
			rows = append(rows, load.skippedRow(r.Valid, r.Recorded, c, r.Origin.Label))
		case r.Asked != nil || c.Source != Given && c.Source != Held && c.DumpCommit == 0 && !removed[r.Valid]:
			row := load.skippedRow(r.Valid, r.Recorded, c, r.Origin.Label)
			row.Origin, row.asked, row.wasSkipped = r.Origin, r.Asked, false
			if r.Asked != nil {
				row.Change.Source = Given
			}
			if c.Kind == Patch && c.Keeps != "" && c.PeriodEnd != instant.None { // see [Loader.joinPeriod]
				row.Change.Data = withFields(doc.Empty, c.Data, load.Fields)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// skippedRow returns a row of the load that says what a change does.
func (load *PastLoad) skippedRow(valid, recorded instant.Time, c *Change, label Label) *Row {
	_, eventType := label.Parts()
	return &Row{
		Valid: valid, Recorded: recorded, HasRecorded: recorded != load.Now, wasSkipped: true, Origin: Origin{Label: label},
		Change: Change{Kind: c.Kind, Source: Imported, Data: c.Data, PeriodEnd: c.PeriodEnd, EventType: cmp.Or(eventType, load.EventType)},
	}
}

// rowsOfRelease returns the rows that the dumps or the vintage of an event had for the entity, by valid time.
func (s *story) rowsOfRelease(e *event, standing *Standing) []*Row {
	load, then := e.load, standing.upTo(e.load.LastSeq)
	rows := slices.DeleteFunc(load.appendRows(nil, e.told), func(r *Row) bool { return r.Change.Kind == Mention })
	isTold := make(map[instant.Time]bool, len(e.told))
	for _, r := range e.told {
		isTold[r.Valid] = isTold[r.Valid] || r.Change.Kind == Retract
	}
	for _, r := range rows {
		isTold[r.Valid] = true
	}
	imply := func(at instant.Time, c *Change) {
		if c != nil && !isTold[at] {
			rows = append(rows, load.skippedRow(at, e.Recorded, c, ""))
		}
	}
	if load.Shape == FullDumps {
		for _, release := range e.releases {
			state := StateChange(s.stateThen(then, release.Valid, e.Recorded))
			imply(release.Valid, &state)
		}
	} else {
		line := s.timelineThen(then, e.Recorded)
		for _, n := range line.nodes {
			imply(n.at, line.lastRow(n.at))
		}
	}
	slices.SortFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Valid, b.Valid) })
	return rows
}

// stepsOf returns the steps of a command, and the [Asked.FirstRewrite] of a repair. It has none for one of format 1.
func stepsOf(told []*Record) (steps []Step, firstRewrite int) {
	for _, r := range told {
		if r.Asked == nil {
			continue
		}
		s := replayedStep(r, r.Asked.Verb)
		s.At, s.MoveTo, s.Index, s.Change.Until = cmp.Or(r.Asked.At, r.Valid), r.Asked.MoveTo, r.Asked.Index, r.Asked.Until
		if s.Verb == Amend {
			s.heldUntil, s.Change.Until = r.Asked.Until, instant.None
		}
		s.restores, s.Reads = r.Asked.Restores, r.Asked.Reads
		if s.MoveTo != instant.None && s.Change.Kind == Retract {
			s.Change.Kind = 0
		}
		steps, firstRewrite = append(steps, s), r.Asked.FirstRewrite
	}
	return steps, firstRewrite
}

func replayedStep(r *Record, verb Verb) Step {
	c := &r.Change
	return Step{Verb: verb, At: r.Valid, Origin: r.Origin, Change: Change{Kind: c.Kind, Data: c.Data, EventType: c.EventType}, isReplayed: true}
}
