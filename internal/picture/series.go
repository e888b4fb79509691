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
	recorded  instant.Time
	isRevised bool // the next version changes what this one says, and does not just go on from its end
}

// point is a value from a valid time on.
type point struct {
	valid instant.Time
	value doc.Value
}

func newSeries(r *PlotRequest) *series {
	s := &series{field: r.Field}
	var firstShown instant.Time // the point that is in force where the plot starts
	for _, e := range r.Snapshots {
		if e.Valid <= cmp.Or(r.Last, instant.Forever) {
			s.snapshots = append(s.snapshots, e)
		}
		if e.Valid <= r.First {
			firstShown = max(firstShown, e.Valid)
		}
	}
	known := map[instant.Time]doc.Value{}
	var end, previousEnd instant.Time // the last valid times of this version and of the one before
	for _, e := range s.snapshots {
		value := e.State.Get(s.field)
		if before, ok := known[e.Valid]; ok && before == value {
			continue
		}
		if len(s.versions) == 0 || s.versions[len(s.versions)-1].recorded != e.Recorded {
			s.versions, previousEnd = append(s.versions, version{recorded: e.Recorded}), end
		}
		if firstShown <= e.Valid && e.Valid <= previousEnd {
			s.versions[len(s.versions)-2].isRevised = true
		}
		known[e.Valid], end = value, max(end, e.Valid)
	}
	return s
}

// choose returns the versions that get a line, in order, and notes on those that were asked for in vain.
func (s *series) choose(r *PlotRequest) (chosen []version, notes []string) {
	for _, at := range slices.Sorted(slices.Values(r.KnownAt)) {
		after := sort.Search(len(s.versions), func(i int) bool { return s.versions[i].recorded > at })
		if after == 0 {
			notes = append(notes, "Nothing was recorded yet at "+when(at, r.Zone)+".")
		} else {
			chosen = append(chosen, s.versions[after-1])
		}
	}
	if len(r.KnownAt) > 0 || len(s.versions) == 0 {
		return slices.Compact(chosen), notes
	}
	// A version that was never revised would only hide behind the next.
	candidates := slices.DeleteFunc(slices.Clone(s.versions), func(v version) bool { return !v.isRevised })
	candidates = append(candidates, s.versions[len(s.versions)-1])
	lines, last := min(r.Lines, len(candidates)), len(candidates)-1
	for i := range lines - 1 {
		chosen = append(chosen, candidates[i*last/(lines-1)])
	}
	return append(chosen, candidates[last]), nil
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
