package timeline

import (
	"slices"
	"sort"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Added is the [Row.Exported] of a row that someone has added to an export.
const Added = instant.First

// applyEdit takes a row of an export that someone has edited as a correction of the cells
// that they changed. It reports false for a row that this register has not exported.
func (l *Loader) applyEdit(r *Row) (isEdit bool, err error) {
	records := l.entity.at(r.Valid)
	since := sort.Search(len(records), func(i int) bool { return records[i].Recorded > r.Exported })
	var exported *Record
	isNear := false
	for i := range records {
		if stored := &records[i]; stored.IsSnapshot() && stored.Recorded == r.Exported {
			exported = stored
		} else if stored.IsSnapshot() {
			isNear = isNear || max(stored.Recorded-r.Exported, r.Exported-stored.Recorded) < 60*instant.Second
		}
	}
	switch {
	case r.Recorded < l.entity.LatestRecorded:
		return false, nil
	case r.Exported == Added && r.Change.Data.Exists() && !r.Change.PeriodEnd.IsReal():
		return true, l.correct(r, doc.Empty, records)
	case exported == nil && isNear:
		l.Refuse(Refusal{Cause: RoundsTime, Row: r})
	case exported == nil:
		return false, nil
	case exported.State.Exists() != r.Change.Data.Exists() || l.hasNewEnd(r) || l.hasLostEnd(r):
		l.Refuse(Refusal{Cause: EditsEnd, Row: r})
	default:
		return true, l.correct(r, exported.State, records[since:])
	}
	return true, nil
}

// correct applies what a row changes in an exported state, but for what has been said since, as in a retry.
func (l *Loader) correct(r *Row, exported doc.Object, since []Record) error {
	line, edited := l.entity.Timeline(), r.Change.Apply(exported)
	state, patch, edits := line.stateAt(r.Valid), patchBetween(exported, edited), map[string]bool{}
	for d := range doc.Differences(exported, edited) {
		wasSaid := slices.ContainsFunc(since, func(stored Record) bool {
			return stored.Change.Source == Given && stored.Change.Data.Get(d.Name) == patch.Get(d.Name)
		})
		if (l.Fields[d.Name] || l.MayRemove) && !wasSaid && state.Get(d.Name) != d.To && !l.sameness(r)(d.Name, d.From, d.To) {
			edits[d.Name] = true
		}
	}
	isRetracted := slices.ContainsFunc(since, func(stored Record) bool { return stored.Change.Kind == Retract }) && !line.HasPoint(r.Valid)
	switch {
	case len(edits) == 0:
		l.skip(r)
		return nil
	case r.Exported != Added && (isRetracted || !state.Exists()):
		l.Refuse(Refusal{Cause: EditsGone, Row: r})
		return nil
	}
	r.Change = Change{Kind: Patch, Data: withFields(doc.Empty, patch, edits), EventType: l.EventType}
	l.Edits++
	return l.apply(r)
}

// hasLostEnd reports whether a row is open, though the entity was to end after it when the row was recorded, and still is.
func (l *Loader) hasLostEnd(r *Row) bool {
	if r.Change.PeriodEnd != instant.Forever || !r.Change.Data.Exists() {
		return false
	}
	period := l.entity.Timeline().periodAt(r.Valid)
	wasExported := func(stored Record) bool {
		return stored.Recorded <= r.Exported && stored.Change.PeriodEnd == period.PeriodEnd
	}
	return period != nil && period.PeriodEnd.IsReal() && slices.ContainsFunc(l.entity.at(r.Valid), wasExported)
}

// hasNewEnd reports whether a row ends at a time at which nothing is stored.
func (l *Loader) hasNewEnd(r *Row) bool {
	return r.Change.PeriodEnd.IsReal() && len(l.entity.at(r.Change.PeriodEnd)) == 0
}

// checkExport refuses a row of an export that adds to an event which is stored: an export has all
// of each event that it has, so a time in it has been edited.
func (l *Loader) checkExport(r *Row, rows []*Row) *Refusal {
	e := l.entity
	isOfEvent := func(stored Record) bool { return stored.Recorded == r.Recorded }
	startsAtEnd := func(other *Row) bool { return other.Valid == r.Change.PeriodEnd }
	if r.Recorded > e.LatestRecorded || slices.ContainsFunc(e.at(r.Valid), isOfEvent) && (!l.hasNewEnd(r) || slices.ContainsFunc(rows, startsAtEnd)) {
		return nil
	}
	if event := slices.IndexFunc(e.Records, isOfEvent); event >= 0 {
		return &Refusal{Cause: Contradicts, Row: r, Commit: e.Records[event].EventCommit()}
	}
	return nil
}
