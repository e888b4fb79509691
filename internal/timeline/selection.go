package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// HistoryMode says what a row of a history is.
type HistoryMode uint8

// The modes.
const (
	Points    HistoryMode = iota // a point or an expiry
	Changes                      // a run of those with equal states
	Revisions                    // a state that one of them has had
	Releases                     // one of them as a vintage left it
)

// Selection says which rows a history has.
type Selection struct {
	Mode HistoryMode
	// Compared are the paths of the only fields that Changes looks at, or nil for all.
	Compared [][]string
	// Valid, unless it is None, keeps only the point that is in force then.
	Valid instant.Time
	// First and Last keep only the rows that overlap a period, which has both. None leaves a side open.
	First, Last instant.Time
}

// Select keeps, in place, those of an entity's revisions that the selection shows.
// For Releases, those are what [AppendReleases] then takes.
func (s *Selection) Select(revisions []Revision) []Revision {
	kept, inForce := revisions[:0], instant.None
	for _, r := range revisions {
		isCurrent, last := r.RecordedUntil == instant.Forever, len(kept)-1
		switch {
		case !isCurrent && (s.Mode == Points || s.Mode == Changes):
		case s.Mode == Changes && last >= 0 && s.alike(kept[last].State, r.State):
			kept[last].ValidUntil = r.ValidUntil
		default:
			kept = append(kept, r)
			if isCurrent && r.Valid <= s.Valid {
				inForce = r.Valid
			}
		}
	}
	return slices.DeleteFunc(kept, func(r Revision) bool { return s.Valid != instant.None && r.Valid != inForce })
}

// alike reports whether two states agree in the compared fields. An end is only like another end.
func (s *Selection) alike(a, b doc.Object) bool {
	if s.Compared == nil || !a.Exists() || !b.Exists() {
		return a == b
	}
	return !slices.ContainsFunc(s.Compared, func(path []string) bool {
		return cmp.Or(a.Get(path...), doc.Null) != cmp.Or(b.Get(path...), doc.Null)
	})
}

// Overlaps reports whether a row holds at some time in the selection's period.
func (s *Selection) Overlaps(r *Revision) bool {
	return r.ValidUntil > s.First && r.Valid <= cmp.Or(s.Last, instant.Forever)
}

// VintagesOf returns in buffer the rising recorded times of the vintages that speak of an
// entity: all the full ones, whose times are given, and the partial ones that its records mention.
func VintagesOf(buffer, full []instant.Time, records []Record) []instant.Time {
	times := buffer[:0]
	times = append(times, full...)
	for i := range records {
		if records[i].Change.Kind == Mention {
			times = append(times, records[i].Recorded)
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// AppendReleases appends a row for each point in each vintage, given an entity's
// revisions and the rising recorded times of the vintages that speak of it. A figure
// that came in April and was revised in July has three releases if there was a
// vintage in May too, and two revisions.
func AppendReleases(dst, revisions []Revision, vintages []instant.Time) []Revision {
	for point := range bulk.Runs(revisions, func(r Revision) instant.Time { return r.Valid }) {
		number := 0
		for _, r := range point {
			first, _ := slices.BinarySearch(vintages, r.Recorded)
			end, _ := slices.BinarySearch(vintages, r.RecordedUntil)
			for _, recorded := range vintages[first:end] {
				number++
				r.Recorded, r.Number = recorded, number
				dst = append(dst, r)
			}
		}
	}
	return dst
}
