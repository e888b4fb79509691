package timeline

import (
	"slices"

	"asof/internal/doc"
)

// applyEdit takes a row of an export that someone has edited as an amendment of the cells
// that they changed. It reports false for a row that this register has not exported.
func (l *Loader) applyEdit(r *Row) (isEdit bool, err error) {
	records := l.entity.at(r.Valid)
	since := slices.IndexFunc(records, func(stored Record) bool { return stored.Recorded > r.Exported })
	if since < 0 {
		since = len(records)
	}
	var exported doc.Object
	for i := range records[:since] {
		if stored := &records[i]; stored.IsSnapshot() && stored.Recorded == r.Exported {
			exported = stored.State
		}
	}
	if !exported.Exists() || !r.Change.Data.Exists() || r.Recorded < l.entity.LatestRecorded || l.hasNewEnd(r) {
		return false, nil
	}
	state, edited := l.entity.Timeline().Answer(r.Valid), r.Change.Apply(exported)
	patch, edits := patchBetween(exported, edited), map[string]bool{}
	for d := range doc.Differences(exported, edited) {
		wasLoaded := slices.ContainsFunc(records[since:], func(stored Record) bool { return stored.Change.Data.Get(d.Name) == patch.Get(d.Name) })
		if (l.Fields[d.Name] || l.MayRemove) && !wasLoaded && state.Get(d.Name) != d.To && !l.sameness(r)(d.Name, d.From, d.To) {
			edits[d.Name] = true
		}
	}
	if len(edits) == 0 || !state.Exists() {
		l.skip(r)
		return true, nil
	}
	r.Change = Change{Kind: Patch, Data: withFields(doc.Empty, patch, edits), EventType: l.EventType}
	l.Edits++
	return true, l.apply(r)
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
		return &Refusal{Cause: Contradicts, Row: r, Commit: e.Records[event].Commit}
	}
	return nil
}
