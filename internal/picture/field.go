package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
)

// Characters of a name and of a value that are shown at most.
const (
	longestName  = 60
	longestValue = 200
)

// field is one field of a state that is shown.
type field struct {
	rank    int // in Picture.Fields
	name    string
	value   doc.Value // Missing if the snapshot removed the field
	changed bool
}

// String returns the field as name=value, safe to print.
func (f field) String() string {
	name := excerpt(f.name, longestName)
	if f.value == doc.Missing {
		return name + " removed"
	}
	// Text keeps its quotes where it could be taken for something else.
	text := f.value.Plain()
	if f.value == doc.Null || text == "null" || doc.Infer(text) != f.value || strings.TrimSpace(text) != text ||
		strings.ContainsAny(text, ",=") {
		text = string(f.value)
	}
	return name + "=" + excerpt(text, longestValue)
}

// setFields gives each cell the fields in which it differs from some other, and
// the grid the rest.
func (g *grid) setFields(names []string) {
	ranks := make(map[string]int, len(names))
	for rank, name := range names {
		ranks[name] = rank
	}
	first := true
	for _, c := range g.cells {
		if c.isEnd() {
			continue
		}
		c.fields = fieldsOf(c.State, ranks)
		if first {
			g.common, first = slices.Clone(c.fields), false
		}
		g.common = slices.DeleteFunc(g.common, func(f field) bool { return valueIn(c.fields, f) != f.value })
	}
	if len(g.cells) == 1 {
		g.common = nil
	}
	for _, c := range g.cells {
		if c.isEnd() {
			continue
		}
		c.fields = slices.DeleteFunc(c.fields, func(f field) bool { return valueIn(g.common, f) != doc.Missing })
		// A snapshot is news against what it covers, or else against what it follows.
		var before []field
		if b := cmp.Or(g.at(c.row-1, c.column), g.at(c.row, c.column-1)); b != nil {
			before = b.fields
		}
		c.fields = markChanges(c.fields, before)
	}
}

func fieldsOf(state doc.Object, ranks map[string]int) []field {
	var fields []field
	for name, value := range state.Members() {
		if rank, shown := ranks[name]; shown {
			fields = append(fields, field{rank: rank, name: name, value: value})
		}
	}
	slices.SortFunc(fields, byRank)
	return fields
}

func byRank(a, b field) int { return cmp.Compare(a.rank, b.rank) }

// valueIn returns the value that fields, which are in order, have for f.
func valueIn(fields []field, f field) doc.Value {
	if i, found := slices.BinarySearchFunc(fields, f, byRank); found {
		return fields[i].value
	}
	return doc.Missing
}

// markChanges marks the fields that differ from before, and adds those removed since.
func markChanges(fields, before []field) []field {
	var removed []field
	for _, f := range before {
		if f.value != doc.Missing && valueIn(fields, f) == doc.Missing {
			removed = append(removed, field{rank: f.rank, name: f.name, changed: true})
		}
	}
	for i, f := range fields {
		fields[i].changed = valueIn(before, f) != f.value
	}
	return merged(fields, removed)
}

func merged(a, b []field) []field {
	fields := slices.Concat(a, b)
	slices.SortFunc(fields, byRank)
	return fields
}

// partition returns the fields that changed, and the others.
func partition(fields []field) (changed, kept []field) {
	for _, f := range fields {
		if f.changed {
			changed = append(changed, f)
		} else {
			kept = append(kept, f)
		}
	}
	return changed, kept
}

// spell returns the fields that fit in about so many bytes, at least one, and then
// a count of the others. If not all fit, those that changed come first.
func spell(fields []field, budget int) []string {
	spelled := spellFirst(fields, budget)
	if len(spelled) == len(fields) {
		return spelled
	}
	spelled = spellFirst(slices.Concat(partition(fields)), budget)
	if more := len(fields) - len(spelled); more > 0 {
		spelled = append(spelled, fmt.Sprint("and ", fault.Count(more, "more field")))
	}
	return spelled
}

func spellFirst(fields []field, budget int) []string {
	var spelled []string
	for _, f := range fields {
		text := f.String()
		if budget -= len(text); budget < 0 && spelled != nil {
			break
		}
		spelled = append(spelled, text)
	}
	return spelled
}

// commonFields says what the cells leave out because it never differs.
func (g *grid) commonFields(budget int) []string {
	return append([]string{"In every state shown:"}, listed(spell(g.common, budget))...)
}
