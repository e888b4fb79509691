package timeline

import (
	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// DeletedColumn is set in the rows with which dbt notes a deletion.
const DeletedColumn = "dbt_is_deleted"

// applyVersions applies the rows of a system-versioned table.
func (l *Loader) applyVersions(rows []*Row) error {
	if len(rows) == 0 {
		return nil
	}
	l.versions = l.versions[:0]
	if l.isReplay { // which has the rows as they were unfolded
		return l.offerEach(rows)
	}
	for _, r := range rows {
		r.RecordedUntil, r.Change.PeriodEnd = r.Change.PeriodEnd, instant.None
	}
	l.unfold(rows, End)
	for i := range l.versions {
		l.versions[i].Valid = l.versions[i].Recorded
	}
	if err := l.offerEach(l.unfolded()); err != nil {
		return err
	}
	last := l.versions[len(l.versions)-1]
	if last.Change.Kind == End || !l.isEndedByImport(last.Valid) {
		return nil
	}
	switch l.OnEnded {
	case RefuseEnded:
		l.Refuse(Refusal{Cause: Reopens, Row: &last})
	case SkipEnded:
		l.SkippedEnded++
	case Revive:
		last.Valid, last.Recorded, last.Implied = l.Now, l.Now, true
		last.HasRecorded = false
		l.entity.CatchUp(l.Now)
		defer l.settle(l.Now)
		return l.apply(&last)
	}
	return nil
}

// unfold adds to versions what some rows of a table amount to, in order of recorded time. Each
// row starts, and where it stops an earlier one that still runs takes over, or else a change of some kind.
func (l *Loader) unfold(rows []*Row, stop Kind) {
	running := rows[:0:0]
	for i, r := range rows {
		l.versions, running = append(l.versions, *r), append(running, r)
		next := instant.Forever
		if i+1 < len(rows) {
			next = rows[i+1].Recorded
		}
		for len(running) > 0 && running[len(running)-1].RecordedUntil < next {
			stopped := running[len(running)-1]
			at := stopped.RecordedUntil
			for len(running) > 0 && running[len(running)-1].RecordedUntil <= at {
				running = running[:len(running)-1]
			}
			then := Row{Valid: stopped.Valid, Change: Change{Kind: stop, Source: Imported, EventType: l.EventType}, Origin: stopped.Origin}
			if len(running) > 0 {
				then = *running[len(running)-1]
			}
			then.Recorded, then.HasRecorded, then.Implied = at, true, true
			l.versions = append(l.versions, then)
		}
	}
}

func (l *Loader) unfolded() []*Row {
	l.ordered = l.ordered[:0]
	for i := range l.versions {
		l.ordered = append(l.ordered, &l.versions[i])
	}
	return l.ordered
}

// offerEach offers the unfolded rows of a table, which are sorted by recorded time.
func (l *Loader) offerEach(rows []*Row) error {
	for group := range bulk.Runs(rows, func(r *Row) instant.Time { return r.Recorded }) {
		l.entity.CatchUp(group[0].Recorded)
		for _, r := range group {
			if r.Change.Kind == Retract && !l.knownAt(r.Recorded).HasPoint(r.Valid) {
				l.noteSkipped(r)
			} else if _, err := l.offer(r, 0); err != nil {
				return err
			}
		}
		l.settle(group[0].Recorded)
	}
	return nil
}

// isEndedByImport reports whether the entity's last point lies after a time, and is an end that an import gave.
func (l *Loader) isEndedByImport(after instant.Time) bool {
	if len(l.entity.Records) == 0 {
		return false
	}
	line := l.entity.Timeline()
	changes := line.ChangesAt(line.LastEdge())
	return line.LastEdge() > after && len(changes) > 0 && changes[len(changes)-1].Kind == End && changes[len(changes)-1].Source == Imported
}

// repeatsVersion reports whether a row is a stored version again. The columns that the table has gained or lost since do not count.
func (l *Loader) repeatsVersion(r *Row, stored *Record) bool {
	was := &stored.Change
	switch {
	case l.Shape == Bitemporal && !r.Implied && !l.isReplay:
		return was.SaysSame(&r.Change)
	case l.isReplay:
		return r.wasSkipped
	case r.Implied: // what it gives way to is there
		return was.Source == Imported
	case r.Change.Kind == End: // format 1 stored dbt's deletions as states
		return was.Kind == End || was.Data.Get(DeletedColumn) == doc.True
	case was.Kind != r.Change.Kind:
		return false
	}
	for d := range doc.Differences(was.Data, r.Change.Data) {
		since, isKnown := l.FieldSince[d.Name]
		if isGained := !isKnown || since > stored.EventCommit(); l.Fields[d.Name] && !isGained && !l.sameness(r)(d.Name, d.From, d.To) {
			return false
		}
	}
	return true
}
