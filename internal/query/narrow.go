package query

import (
	"errors"
	"slices"

	"asof/internal/field"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Narrowing is the entities that alone can pass some filters.
type Narrowing struct {
	IDs   []string // sorted; nil if any can
	Index *store.Index
}

// maxNarrowed is about where reading an index stops being quicker than reading every state.
const maxNarrowed = 20_000

var errTooMany = errors.New("too many entities")

// Narrow looks for a filter that the directory or an index answers with few entities.
func (s *Scope) Narrow(filters []listing.Filter) (Narrowing, error) {
	if ids := onlyID(filters); ids != nil {
		return Narrowing{IDs: ids}, nil
	}
	indexes, err := s.Latest.Indexes(s.Stream.Name)
	for i := 0; err == nil && i < len(indexes); i++ {
		if ranges, isLimited := listing.RangesOn(indexes[i].Order[0], filters); isLimited {
			if ids, err := s.candidates(&indexes[i], ranges); !errors.Is(err, errTooMany) {
				return Narrowing{ids, &indexes[i]}, err
			}
		}
	}
	return Narrowing{}, err
}

// onlyID returns the one id that some filters leave, or nil if they leave more.
func onlyID(filters []listing.Filter) []string {
	if r := listing.IDRange(filters); r.To == r.From+listing.PastID {
		return []string{r.From}
	}
	return nil
}

// candidates returns the ids in ranges of an index.
func (s *Scope) candidates(index *store.Index, ranges []store.KeyRange) (ids []string, err error) {
	ids, seen := []string{}, 0
	for i := 0; err == nil && i < len(ranges); i++ {
		err = s.Latest.Scan(index.Name, ranges[i], false, func(key string, refs []timeline.Ref) error {
			if slices.ContainsFunc(refs, func(ref timeline.Ref) bool { return s.MayAnswer(&ref) }) {
				ids = append(ids, field.IDOf(key))
			}
			seen++
			if seen > maxNarrowed {
				return errTooMany
			}
			return nil
		})
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}
