package listing

import (
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/store"
)

// The ranges here may take in more keys than a filter matches, since rows are filtered in any case.

// lastText sorts after any other.
const lastText = "\U0010FFFF"

// textRange returns the keys of the texts from one to another.
func textRange(direction doc.Direction, from, to string) store.KeyRange {
	a, b := string(direction.AppendKey(nil, doc.Text(from))), string(direction.AppendKey(nil, doc.Text(to)))
	return store.KeyRange{From: min(a, b), To: max(a, b) + store.EndKey}
}

// joined returns the same keys in ranges that are in order and do not overlap.
func joined(ranges []store.KeyRange) (apart []store.KeyRange) {
	slices.SortFunc(ranges, func(a, b store.KeyRange) int { return strings.Compare(a.From, b.From) })
	for _, r := range ranges {
		if last := len(apart) - 1; last >= 0 && r.From <= apart[last].To {
			apart[last].To = max(apart[last].To, r.To)
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}

func (f *Filter) isOn(key field.Key) bool {
	return key.SameValue(field.Key{Name: f.Column.Name, Path: f.Column.Path})
}

// equalKeys returns the keys of the values that an = filter matches.
func (f *Filter) equalKeys(direction doc.Direction) []string {
	keys := []string{string(direction.AppendKey(nil, f.typed)), string(direction.AppendKey(nil, f.text))}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// RangesOn returns the ranges, for keys that start with the value of one sort key,
// outside which no row passes the filters. It reports whether any filter limits them.
func RangesOn(key field.Key, filters []Filter) (ranges []store.KeyRange, isLimited bool) {
	ranges = []store.KeyRange{store.WithPrefix("")}
	for i := range filters {
		f := &filters[i]
		if !f.isOn(key) || f.Operator == "~" || f.Operator == "!=" {
			continue
		}
		var narrowed []store.KeyRange
		for _, limit := range joined(f.ranges(key.Direction)) {
			for _, r := range ranges {
				if both := r.Intersect(limit); both.From < both.To {
					narrowed = append(narrowed, both)
				}
			}
		}
		ranges, isLimited = narrowed, true
	}
	return ranges, isLimited
}

func (f *Filter) ranges(direction doc.Direction) (ranges []store.KeyRange) {
	if f.date != "" {
		ranges = f.dateRanges(direction)
	}
	if f.Operator == "=" {
		for _, key := range f.equalKeys(direction) {
			ranges = append(ranges, store.WithPrefix(key))
		}
		return ranges
	}
	if f.date != "" && f.typed.Kind() == doc.KindText {
		return ranges
	}
	if f.comparesNumbers() {
		ranges = append(ranges, textRange(direction, "\t", ":")) // texts that may spell one
	}
	equal := store.WithPrefix(string(direction.AppendKey(nil, f.typed)))
	kind := equal.From[0]
	if (f.Operator[0] == '<') != direction.Descending {
		return append(ranges, store.KeyRange{From: string([]byte{kind}), To: equal.To})
	}
	return append(ranges, store.KeyRange{From: equal.From, To: string([]byte{kind + 1})})
}

// PastID goes after an id to end the range that has only that id. NUL would not do, as a scan takes no key that ends in one.
const PastID = "\x01"

// IDRange returns the ids that the filters leave.
func IDRange(filters []Filter) store.KeyRange {
	r := store.WithPrefix("")
	for _, f := range filters {
		if !f.Column.IsID() || f.Operator == "~" || f.Operator == "!=" {
			continue
		}
		id := f.text.Plain()
		if f.Operator[0] != '<' {
			r.From = max(r.From, id)
		}
		if f.Operator[0] != '>' {
			r.To = min(r.To, id+PastID)
		}
	}
	return r
}

// maxPrefixes bounds the ways in which values such as 1 can be a number or text.
const maxPrefixes = 64

// FixedPrefixes returns the prefixes that = filters leave for some keys, or nil if one has no such filter.
func FixedPrefixes(keys field.Order, filters []Filter) []string {
	prefixes := []string{""}
	for _, key := range keys {
		i := slices.IndexFunc(filters, func(f Filter) bool { return f.Operator == "=" && f.date == "" && f.isOn(key) })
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
