package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/instant"
)

// Withdrawn is the [Row.RecordedUntil] of a row in an export that is no longer an answer of its source.
const Withdrawn = instant.First + 1

// applyBitemporal applies the rows of a table that has both kinds of period. Each
// is a point from when it is recorded, and is retracted when the table stops holding it.
func (l *Loader) applyBitemporal(rows []*Row) error {
	if !l.isReplay {
		rows = l.unfoldTable(rows)
	}
	for _, r := range rows {
		r.nest(instant.First) // any period around it is of the same table
	}
	return l.offerEach(rows)
}

// unfoldTable returns what the rows of a table amount to, by recorded time.
func (l *Loader) unfoldTable(rows []*Row) []*Row {
	l.versions = l.versions[:0]
	stored := l.entity.current()
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Valid, b.Valid) })
	for point := range bulk.Runs(rows, func(r *Row) instant.Time { return r.Valid }) {
		records := recordsAt(stored, point[0].Valid)
		point = l.dropWithdrawn(point, records)
		first := len(l.versions)
		l.unfold(point, Retract)
		l.checkRetractions(l.versions[first:], records)
	}
	rows = l.unfolded()
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Recorded, b.Recorded) })
	return rows
}

// dropWithdrawn leaves out the withdrawn rows of a point. It refuses one that an earlier export has brought in, as that would stay.
func (l *Loader) dropWithdrawn(rows []*Row, records []Record) []*Row {
	isWithdrawn := func(r *Row) bool { return r.RecordedUntil == Withdrawn }
	for group := range bulk.Runs(rows, func(r *Row) instant.Time { return r.Recorded }) {
		if slices.ContainsFunc(group, func(r *Row) bool { return !isWithdrawn(r) }) {
			continue
		}
		for _, r := range group {
			i := slices.IndexFunc(records, func(stored Record) bool {
				return stored.Recorded == r.Recorded && stored.Change.Source == Imported && stored.Change.SaysSame(&r.Change)
			})
			if i >= 0 {
				l.Refuse(Refusal{Cause: WasWithdrawn, Row: r, Commit: records[i].EventCommit()})
			}
		}
	}
	return slices.DeleteFunc(rows, isWithdrawn)
}

// checkRetractions refuses the rows of a point that the table still holds when an earlier file said that it stopped.
func (l *Loader) checkRetractions(unfolded []Row, records []Record) {
	for i := range records {
		stored := &records[i]
		if stored.Change.Kind != Retract || stored.Change.Source != Imported {
			continue
		}
		next, isSameTime := slices.BinarySearchFunc(unfolded, stored.Recorded, func(r Row, t instant.Time) int { return cmp.Compare(r.Recorded, t) })
		if isSameTime || next == 0 || unfolded[next-1].Change.Kind == Retract {
			continue
		}
		switch held := unfolded[next-1]; {
		case next < len(unfolded):
			l.Refuse(Refusal{Cause: HoldsLonger, Row: &held, Commit: stored.EventCommit()})
		case l.OnEnded == RefuseEnded:
			l.Refuse(Refusal{Cause: Reopens, Row: &held})
		case l.OnEnded == SkipEnded:
			l.SkippedEnded++
		case !slices.ContainsFunc(records[i+1:], func(later Record) bool { return later.isStatement() }):
			held.Recorded, held.HasRecorded, held.Implied = l.Now, false, true
			l.versions = append(l.versions, held)
		}
	}
}
