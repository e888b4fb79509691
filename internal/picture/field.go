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

// setFields gives the grid the fields on which all states agree, and each cell the others.
func (g *grid) setFields(names []string) {
	states := slices.DeleteFunc(slices.Clone(g.cells), (*cell).isEnd)
	for _, name := range names {
		differs := func(c *cell) bool { return c.values[name] != states[0].values[name] }
		isCommon := len(g.cells) > 1 && !slices.ContainsFunc(states, differs)
		for _, c := range states {
			value, before := c.values[name], g.valueBefore(c, name)
			if value == doc.Missing && before == doc.Missing {
				continue
			}
			f := field{name: name, value: value, changed: !isCommon && value != before}
			c.allFields = append(c.allFields, f)
			if !isCommon {
				c.fields = append(c.fields, f)
			} else if c == states[0] {
				g.common = append(g.common, f)
			}
		}
	}
}

// valueBefore returns a field's value in the cell that c corrects, which lies below it,
// or else in the cell that c follows, which lies to its left.
func (g *grid) valueBefore(c *cell, name string) doc.Value {
	before := cmp.Or(g.at(c.row-1, c.column), g.at(c.row, c.column-1))
	if before == nil {
		return doc.Missing
	}
	return before.values[name]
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
		budget -= len(text)
		if budget < 0 && spelled != nil {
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
