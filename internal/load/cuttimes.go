package load

import (
	"cmp"
	"slices"

	"asof/internal/instant"
	"asof/internal/timeline"
)

// A workbook keeps times only to the millisecond. So that one which asof wrote can come back,
// a time in it stands for the one stored time of its entity that would be cut to it.

const millisecond = instant.Second / 1000

// timeSlack is more than a spreadsheet can move the times of an export by: they may lose their seconds, and their zone.
func (im *importer) timeSlack() instant.Time {
	if im.LostOffsets {
		return 27 * 3600 * instant.Second
	}
	return 60 * instant.Second
}

// restoreTimes mends the times of an entity's rows.
func restoreTimes(rows []timeline.Row, e *timeline.Entity) {
	var valid, recorded []instant.Time
	recordedAt := map[instant.Time][]instant.Time{} // by valid time
	for _, records := range append([][]timeline.Record{e.Records, e.Aside}, e.Projected...) {
		for i := range records {
			stored := &records[i]
			valid = append(valid, stored.Valid, stored.Change.Until, stored.Change.PeriodEnd)
			recorded = append(recorded, stored.Recorded)
			recordedAt[stored.Valid] = append(recordedAt[stored.Valid], stored.Recorded)
		}
	}
	valid, recorded = distinct(valid), distinct(recorded)
	for i := range rows {
		r := &rows[i]
		r.Valid = cmp.Or(uncut(r.Valid, valid), r.Valid)
		r.Change.PeriodEnd = cmp.Or(uncut(r.Change.PeriodEnd, valid), r.Change.PeriodEnd)
		// A row of a history may have the recorded time of a correction to an earlier point.
		atPoint := distinct(recordedAt[r.Valid])
		r.Recorded = cmp.Or(uncut(r.Recorded, atPoint), uncut(r.Recorded, recorded), r.Recorded)
		r.Exported = cmp.Or(uncut(r.Exported, atPoint), uncut(r.Exported, recorded), r.Exported)
	}
}

func distinct(times []instant.Time) []instant.Time {
	return slices.Compact(slices.Sorted(slices.Values(times)))
}

// uncut returns the one of some rising times that is cut to t. Where there are none or several, it returns None.
func uncut(t instant.Time, times []instant.Time) instant.Time {
	if !t.IsReal() || (t-instant.First)%millisecond != 0 {
		return instant.None
	}
	first, _ := slices.BinarySearch(times, t)
	end, _ := slices.BinarySearch(times, t+millisecond)
	if end-first != 1 {
		return instant.None
	}
	return times[first]
}
