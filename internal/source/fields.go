package source

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/timeline"
)

// dataFields returns the columns of a header that are fields of the state.
func (im *importer) dataFields(h *header, c *columns, kind timeline.Kind) ([]dataColumn, error) {
	im.mutex.Lock()
	defer im.mutex.Unlock()
	names := h.names
	if !h.isJSON() {
		names = im.spellings.respell(h)
	}
	var fields []dataColumn
	named := 0
	for column, name := range names {
		isKey := slices.Contains(c.id, column)
		switch {
		case slices.Contains(c.ignored, column),
			isKey && (h.folded[column] == "id" || doc.IsReserved(h.folded[column])),
			!isKey && (c.isTime(column) || c.isEvent(column)),
			c.isOwn && doc.IsReserved(name):
			continue
		case doc.IsReserved(name):
			return nil, invalid("the name of the column %s is reserved; rename it, or drop it with --ignore %s", fault.Quote(name), name)
		}
		f := c.dataColumn(h, column, name, im.known)
		f.optional = !h.isJSON() && (h.unnamed[column] || kind == timeline.Replace)
		fields = append(fields, f)
		if !h.unnamed[column] {
			named++
		}
	}
	if named > doc.MaxFields {
		return nil, tooManyFields()
	}
	return fields, nil
}

// spellings holds the names of fields by how they fold.
type spellings map[string][]string

func (s spellings) add(names []string) {
	for _, name := range names {
		if folded := field.Fold(name); !slices.Contains(s[folded], name) {
			s[folded] = append(s[folded], name)
		}
	}
}

// respell returns the names of a header, each in the spelling of the one field
// that it folds to, unless another of its columns folds there too. It learns the
// names that are new, and so gives the same answer when asked again.
func (s spellings) respell(h *header) []string {
	alike := map[string]int{}
	for _, folded := range h.folded {
		alike[folded]++
	}
	names := slices.Clone(h.names)
	for i, folded := range h.folded {
		if known := s[folded]; len(known) == 1 && alike[folded] == 1 {
			names[i] = known[0]
		}
	}
	s.add(names)
	return names
}
