package picture

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// series is one field of an entity's snapshots.
type series struct {
	snapshots []timeline.Entry
	field     string
	versions  []version
}

// version is a recorded time at which the series changed.
type version struct {
	recorded instant.Time
	// until is the last time at which it counts as the register's word: when the next came, or the time that was asked for.
	until instant.Time
	// isRevised is set if the next version changes the period that this one has points for.
	isRevised bool
	// delay is how late the next version booked a change after that period.
	delay instant.Time
}

// point is a value from a valid time on.
type point struct {
	valid instant.Time
	value doc.Value
}

// newSeries finds all versions, and marks those that the next one changed within the valid times to draw.
func newSeries(r *PlotRequest) *series {
	s := &series{snapshots: r.Snapshots, field: r.Field}
	var firstShown instant.Time // the point that is in force where the plot starts
	for _, e := range r.Snapshots {
		if e.Valid <= r.First {
			firstShown = max(firstShown, e.Valid)
		}
	}
	known := map[instant.Time]doc.Value{}
	var end instant.Time  // the last valid time so far
	var previousEnd point // the last point of the version before
	for _, e := range s.snapshots {
		value := e.State.Get(s.field)
		if before, ok := known[e.Valid]; ok && before == value {
			continue
		}
		if len(s.versions) == 0 || s.versions[len(s.versions)-1].recorded != e.Recorded {
			s.versions, previousEnd = append(s.versions, version{recorded: e.Recorded}), point{end, known[end]}
		}
		known[e.Valid], end = value, max(end, e.Valid)
		if len(s.versions) == 1 {
			continue
		}
		previous := &s.versions[len(s.versions)-2]
		previous.until = e.Recorded
		switch {
		case e.Valid > cmp.Or(r.Last, instant.Forever):
		case e.Valid <= previousEnd.valid:
			previous.isRevised = previous.isRevised || e.Valid >= firstShown
		case value != previousEnd.value:
			previous.delay = max(previous.delay, e.Recorded-max(e.Valid, r.First))
		}
	}
	return s
}

// knownAt returns the versions of some recorded times, in order, and notes on the times that get no line of their own.
func (s *series) knownAt(times []instant.Time, zone instant.Zone) (chosen []version, notes []string) {
	for _, at := range slices.Sorted(slices.Values(times)) {
		after := sort.Search(len(s.versions), func(i int) bool { return s.versions[i].recorded > at })
		switch last := len(chosen) - 1; {
		case after == 0:
			notes = append(notes, "Nothing was recorded yet at "+when(at, zone)+".")
		case last >= 0 && chosen[last].recorded == s.versions[after-1].recorded:
			notes = append(notes, "One line stands for both "+when(chosen[last].until, zone)+" and "+when(at, zone)+".")
			chosen[last].until = at
		default:
			chosen = append(chosen, version{recorded: s.versions[after-1].recorded, until: at})
		}
	}
	return chosen, notes
}

// choose returns up to so many versions, in order: the latest, a spread of those that were revised, and
// then those after which a change was booked the latest. Any other would only hide behind the next.
func (s *series) choose(lines int) (chosen []version) {
	if len(s.versions) == 0 {
		return nil
	}
	revised := slices.DeleteFunc(slices.Clone(s.versions), func(v version) bool { return !v.isRevised })
	spread := min(lines-1, len(revised))
	for i := range spread {
		chosen = append(chosen, revised[i*len(revised)/spread])
	}
	overtaken := slices.DeleteFunc(slices.Clone(s.versions), func(v version) bool { return v.isRevised || v.delay == 0 })
	slices.SortStableFunc(overtaken, func(a, b version) int { return cmp.Compare(b.delay, a.delay) })
	chosen = append(chosen, overtaken[:min(lines-1-spread, len(overtaken))]...)
	slices.SortFunc(chosen, func(a, b version) int { return cmp.Compare(a.recorded, b.recorded) })
	return append(chosen, s.versions[len(s.versions)-1])
}

// pointsAt returns the points of a version, by valid time.
func (s *series) pointsAt(v version) []point {
	known := map[instant.Time]doc.Value{}
	for _, e := range s.snapshots {
		if e.Recorded <= v.recorded {
			known[e.Valid] = e.State.Get(s.field)
		}
	}
	points := make([]point, 0, len(known))
	for _, valid := range slices.Sorted(maps.Keys(known)) {
		points = append(points, point{valid, known[valid]})
	}
	return points
}
