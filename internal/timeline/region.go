package timeline

import (
	"slices"

	"asof/internal/instant"
)

// Region is the pins from a valid time and a recorded time on: all that an entry at those times can affect.
type Region struct{ Valid, Recorded instant.Time }

// Everywhere is the region of all pins.
var Everywhere = Region{instant.First, instant.First}

// Union returns the smallest region that holds both.
func (r Region) Union(other Region) Region {
	return Region{min(r.Valid, other.Valid), min(r.Recorded, other.Recorded)}
}

// InRegion appends, in order, those of an entity's sorted refs that answer somewhere
// in a region, or just before its valid time.
func (s *Standing) InRegion(dst, refs []Ref, region Region) []Ref {
	first, hiddenAt := len(dst), instant.None
	for _, ref := range slices.Backward(refs) {
		if !ref.IsSnapshot || ref.Valid == hiddenAt || !s.IsCurrent(refs, &ref) {
			continue
		}
		dst = append(dst, ref)
		if ref.Recorded > region.Recorded {
			continue
		}
		if ref.Valid < region.Valid {
			break
		}
		hiddenAt = ref.Valid
	}
	slices.Reverse(dst[first:])
	return dst
}

// ForRevision appends, in order, those of a projected entity's sorted refs that a [Reviser] needs for a region:
// all that stand from its valid time on, the current ones from its recorded time on, the snapshot before both,
// and the marks that tell which are current.
func (s *Standing) ForRevision(dst, refs []Ref, region Region) []Ref {
	base, earliest := s.Decider(refs, region.Valid-1, region.Recorded-1), instant.Forever
	for i := range refs {
		if refs[i].Valid >= region.Valid {
			earliest = min(earliest, refs[i].Recorded)
		}
	}
	for i := range refs {
		ref := &refs[i]
		isInReach := ref.Valid >= region.Valid || ref.Mark == Supersedes && ref.Recorded >= earliest
		if ref == base || isInReach && s.Stands(ref.Seq) || ref.Recorded >= region.Recorded && s.IsCurrent(refs, ref) {
			dst = append(dst, *ref)
		}
	}
	return dst
}
