package load

import (
	"sort"

	"asof/internal/instant"
	"asof/internal/timeline"
)

// A workbook keeps times only to the millisecond. So that one which asof wrote can come back,
// a time in it stands for the one stored time of its entity that would be cut to it.

const millisecond = instant.Second / 1000

// restoreTimes takes the records of a row's entity, in order of valid time.
func restoreTimes(r *timeline.Row, records []timeline.Record) {
	valid := func(stored *timeline.Record) instant.Time { return stored.Valid }
	recorded := func(stored *timeline.Record) instant.Time { return stored.Recorded }
	atPoint := within(records, r.Valid)
	r.Valid, r.Recorded, r.Exported = uncut(r.Valid, atPoint, valid), uncut(r.Recorded, atPoint, recorded), uncut(r.Exported, atPoint, recorded)
	if end := r.Change.PeriodEnd; end.IsReal() {
		r.Change.PeriodEnd = uncut(end, within(records, end), valid)
	}
}

// within returns the records whose valid times lie in the millisecond from a time on.
func within(records []timeline.Record, from instant.Time) []timeline.Record {
	first := func(t instant.Time) int {
		return sort.Search(len(records), func(i int) bool { return records[i].Valid >= t })
	}
	return records[first(from):first(from+millisecond)]
}

// uncut returns the time of the records that is cut to t. Where there are none or several, it returns t.
func uncut(t instant.Time, records []timeline.Record, timeOf func(*timeline.Record) instant.Time) instant.Time {
	found := instant.None
	for i := range records {
		stored := timeOf(&records[i])
		if stored-instant.Time(stored.Std().Nanosecond()/1000%millisecond) != t {
			continue
		}
		if found != instant.None && found != stored {
			return t
		}
		found = stored
	}
	return max(found, t)
}
