package timeline

import (
	"slices"
	"sort"

	"asof/internal/instant"
)

// Finder answers many questions about one entity. By itself the query rule walks back over all
// that was recorded too late, which in a deep history is most of it. A finder leaps over that.
type Finder struct {
	standing *Standing
	refs     []Ref
	// earliest[0] has the first recorded time in each group of refs, earliest[1] that in each group of those, and so on.
	earliest [][]instant.Time
}

const finderGroup = 16

// NewFinder returns a finder for an entity's sorted refs, which it does not copy.
func (s *Standing) NewFinder(refs []Ref) Finder {
	if len(refs) <= finderGroup {
		return Finder{standing: s, refs: refs}
	}
	f := Finder{standing: s, refs: s.Current(refs)}
	times := make([]instant.Time, len(f.refs))
	for i := range f.refs {
		times[i] = f.refs[i].Recorded
	}
	for len(times) > finderGroup {
		var level []instant.Time
		for group := range slices.Chunk(times, finderGroup) {
			level = append(level, slices.Min(group))
		}
		f.earliest, times = append(f.earliest, level), level
	}
	return f
}

// IsWorthKeeping reports whether the finder took work to make.
func (f *Finder) IsWorthKeeping() bool { return len(f.earliest) > 0 }

// Winner returns what [Standing.Winner] does.
func (f *Finder) Winner(valid, recorded instant.Time) *Ref {
	return f.standing.Winner(f.refs[:f.end(valid, recorded)], valid, recorded)
}

// end returns a place in the refs from which on all are too late, on one axis or the other.
func (f *Finder) end(valid, recorded instant.Time) int {
	if len(f.earliest) == 0 {
		return len(f.refs)
	}
	end := sort.Search(len(f.refs), func(i int) bool { return f.refs[i].Valid > valid })
	for end > 0 && f.refs[end-1].Recorded > recorded {
		leap := 1
		for level, size := 0, finderGroup; level < len(f.earliest) && end%size == 0; level, size = level+1, size*finderGroup {
			if f.earliest[level][end/size-1] > recorded {
				leap = size
			}
		}
		end -= leap
	}
	return end
}
