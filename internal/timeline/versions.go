package timeline

import (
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
	l.expandVersions(rows)
	for i := range l.versions {
		r := &l.versions[i]
		if _, err := l.offer(r, 0); err != nil {
			return err
		}
		l.settle(r.Recorded)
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
		defer l.settle(l.Now)
		return l.apply(&last)
	}
	return nil
}

// expandVersions fills versions with what happens to an entity, in order: each row
// starts, and where it stops the entity ends, unless an earlier row still runs.
func (l *Loader) expandVersions(rows []*Row) {
	l.versions = l.versions[:0]
	add := func(r Row) {
		r.Change.PeriodEnd = instant.None
		l.versions = append(l.versions, r)
	}
	running := rows[:0:0]
	for i, r := range rows {
		add(*r)
		running = append(running, r)
		next := instant.Forever
		if i+1 < len(rows) {
			next = rows[i+1].Valid
		}
		for len(running) > 0 && running[len(running)-1].Change.PeriodEnd < next {
			stopped := running[len(running)-1]
			at := stopped.Change.PeriodEnd
			for len(running) > 0 && running[len(running)-1].Change.PeriodEnd <= at {
				running = running[:len(running)-1]
			}
			then := Row{Change: Change{Kind: End, Source: Imported, EventType: l.EventType}, Origin: stopped.Origin}
			if len(running) > 0 {
				then = *running[len(running)-1]
			}
			then.Valid, then.Recorded, then.HasRecorded, then.Implied = at, at, true, true
			add(then)
		}
	}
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
	case r.Implied: // what it gives way to is there
		return was.Source == Imported
	case r.Change.Kind == End: // format 1 stored dbt's deletions as states
		return was.Kind == End || was.Data.Get(DeletedColumn) == doc.True
	case was.Kind != r.Change.Kind:
		return false
	}
	for d := range doc.Differences(was.Data, r.Change.Data) {
		since, isKnown := l.FieldSince[d.Name]
		if isGained := !isKnown || since > stored.Commit; l.Fields[d.Name] && !isGained && !l.sameness(r)(d.Name, d.From, d.To) {
			return false
		}
	}
	return true
}
