package query

import (
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/store"
	"asof/internal/tree"
)

// keyRange is the keys of a tree from one up to, and not including, another.
// It may take in more than a filter does, since rows are filtered in any case.
type keyRange struct{ from, to string }

var allKeys = keyRange{"", tree.End}

func (r keyRange) intersect(other keyRange) keyRange {
	return keyRange{max(r.from, other.from), min(r.to, other.to)}
}

func (r keyRange) contains(key string) bool { return r.from <= key && key < r.to }

func (r keyRange) within(prefix string) keyRange { return keyRange{prefix + r.from, prefix + r.to} }

// lastText sorts after any other.
const lastText = "\U0010FFFF"

// textRange returns the keys of the texts from one to another.
func textRange(direction doc.Direction, from, to string) keyRange {
	a, b := string(direction.AppendKey(nil, doc.Text(from))), string(direction.AppendKey(nil, doc.Text(to)))
	return keyRange{min(a, b), max(a, b) + tree.End}
}

// joined returns the same keys in ranges that are in order and do not overlap.
func joined(ranges []keyRange) (apart []keyRange) {
	slices.SortFunc(ranges, func(a, b keyRange) int { return strings.Compare(a.from, b.from) })
	for _, r := range ranges {
		if last := len(apart) - 1; last >= 0 && r.from <= apart[last].to {
			apart[last].to = max(apart[last].to, r.to)
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}

func (f *filter) isOn(key field.Key) bool {
	return key.SameValue(field.Key{Name: f.column.name, Path: f.column.path})
}

// equalKeys returns the keys of the values that an = filter matches.
func (f *filter) equalKeys(direction doc.Direction) []string {
	keys := []string{string(direction.AppendKey(nil, f.typed)), string(direction.AppendKey(nil, f.text))}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// rangesOn returns the ranges, for keys that start with the value of one sort key,
// outside which no row passes the filters. It reports whether any filter limits them.
func rangesOn(key field.Key, filters []filter) (ranges []keyRange, isLimited bool) {
	ranges = []keyRange{allKeys}
	for i := range filters {
		f := &filters[i]
		if !f.isOn(key) || f.operator == "~" || f.operator == "!=" {
			continue
		}
		var narrowed []keyRange
		for _, limit := range joined(f.ranges(key.Direction)) {
			for _, r := range ranges {
				if both := r.intersect(limit); both.from < both.to {
					narrowed = append(narrowed, both)
				}
			}
		}
		ranges, isLimited = narrowed, true
	}
	return ranges, isLimited
}

func (f *filter) ranges(direction doc.Direction) (ranges []keyRange) {
	if f.date != nil {
		ranges = f.date.ranges(f.operator, direction)
	}
	if f.operator == "=" {
		for _, key := range f.equalKeys(direction) {
			ranges = append(ranges, allKeys.within(key))
		}
		return ranges
	}
	if f.date != nil && f.typed.Kind() == doc.KindText {
		return ranges
	}
	equal := allKeys.within(string(direction.AppendKey(nil, f.typed)))
	kind := equal.from[0]
	if (f.operator[0] == '<') != direction.Descending {
		return append(ranges, keyRange{string([]byte{kind}), equal.to})
	}
	return append(ranges, keyRange{equal.from, string([]byte{kind + 1})})
}

// pastID makes of an id a key that comes before any later id. A tree takes no key that ends in NUL.
const pastID = "\x01"

// idRange returns the ids that the filters leave.
func idRange(filters []filter) keyRange {
	r := allKeys
	for _, f := range filters {
		if !f.column.isID() || f.operator == "~" || f.operator == "!=" {
			continue
		}
		id := f.text.Plain()
		if f.operator[0] != '<' {
			r.from = max(r.from, id)
		}
		if f.operator[0] != '>' {
			r.to = min(r.to, id+pastID)
		}
	}
	return r
}

// narrowing is the entities that alone can pass some filters.
type narrowing struct {
	ids   []string // sorted; nil if any can
	index *store.Index
}

// maxNarrowed is about where reading an index stops being quicker than reading every state.
const maxNarrowed = 20_000

// narrow looks for a filter that the directory or an index answers with few entities.
func (s *Scope) narrow(filters []filter) (narrowing, error) {
	if len(filters) == 0 {
		return narrowing{}, nil
	}
	if r := idRange(filters); r.to == r.from+pastID {
		return narrowing{ids: []string{r.from}}, nil
	}
	indexes, err := s.latest.Indexes(s.Stream.Name)
	for i := 0; err == nil && i < len(indexes); i++ {
		if ranges, isLimited := rangesOn(indexes[i].Order[0], filters); isLimited {
			var ids []string
			if ids, err = s.candidates(&indexes[i], ranges); ids != nil {
				return narrowing{ids, &indexes[i]}, err
			}
		}
	}
	return narrowing{}, err
}

// candidates returns the ids in ranges of an index, or nil if they are many.
func (s *Scope) candidates(index *store.Index, ranges []keyRange) ([]string, error) {
	ids, cursor, seen := []string{}, tree.NewCursor(s.latest.Tree(index.Tree), false), 0
	for _, r := range ranges {
		for cursor.Seek(r.from); cursor.Next() && cursor.Key() < r.to; {
			if seen++; seen > maxNarrowed {
				return nil, nil
			}
			if s.winner(cursor.Refs()) != nil {
				ids = append(ids, field.IDOf(cursor.Key()))
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), cursor.Err()
}

// indexPlan is an index that has rows in the order of a page, in one or more segments.
type indexPlan struct {
	index    *store.Index
	segments []segment
	score    int // how many filters it answers
}

// segment is a range of an index whose keys are a prefix and then the page's own key.
type segment struct {
	prefix string
	keyRange
}

// bestIndex returns the index whose keys are fields that the filters fix, and then the order.
func bestIndex(indexes []store.Index, order field.Order, filters []filter) (best *indexPlan) {
	for i := range indexes {
		fixed := len(indexes[i].Order) - len(order)
		if fixed < 0 || !indexes[i].Order[fixed:].Equal(order) {
			continue
		}
		prefixes := fixedPrefixes(indexes[i].Order[:fixed], filters)
		plan, ranges := &indexPlan{index: &indexes[i], score: fixed}, []keyRange{allKeys}
		if len(order) > 0 {
			ranges, _ = rangesOn(order[0], filters)
		}
		for _, prefix := range prefixes {
			for _, r := range ranges {
				plan.segments = append(plan.segments, segment{prefix, r.within(prefix)})
			}
		}
		if prefixes != nil && (best == nil || plan.score > best.score) {
			best = plan
		}
	}
	return best
}

// maxPrefixes bounds the ways in which values such as 1 can be a number or text.
const maxPrefixes = 64

// fixedPrefixes returns the prefixes that = filters leave for some keys, or nil if one has no such filter.
func fixedPrefixes(keys field.Order, filters []filter) []string {
	prefixes := []string{""}
	for _, key := range keys {
		i := slices.IndexFunc(filters, func(f filter) bool { return f.operator == "=" && f.date == nil && f.isOn(key) })
		if i < 0 || len(prefixes) > maxPrefixes {
			return nil
		}
		var longer []string
		for _, prefix := range prefixes {
			for _, value := range filters[i].equalKeys(key.Direction) {
				longer = append(longer, prefix+value)
			}
		}
		prefixes = longer
	}
	return prefixes
}
