package source

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/timeline"
)

// absent is the index of a column that a header does not have.
const absent = -1

// header is the columns of some records: a CSV file's, or the names in a JSON object.
type header struct {
	names   []string
	folded  []string
	unnamed []bool
	isJSON  bool // cells are canonical values, not text
	// localNumbers is set where a comma may be a decimal mark.
	localNumbers bool
}

// newHeader keeps none of the memory of names.
func newHeader(names []string, f format, d *dialect) *header {
	table, isCSV := f.(*csvFormat)
	h := &header{isJSON: !isCSV, localNumbers: isCSV && (d.decimal != 0 || table.separator == ';')}
	var taken nameList
	if isCSV {
		taken.add(names...)
	}
	for i, name := range names {
		unnamed := isCSV && name == ""
		if name = strings.Clone(name); unnamed {
			for name = "column_" + strconv.Itoa(i+1); taken.has[name]; {
				name += "_"
			}
		}
		h.names, h.folded, h.unnamed = append(h.names, name), append(h.folded, fold(name)), append(h.unnamed, unnamed)
	}
	return h
}

// fold makes names equal that differ only in letter case and spaces, where a
// space between words may stand for an underscore.
func fold(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		name = strings.Join(strings.Fields(name), "_")
	}
	return strings.ToLower(name)
}

// find returns the column with the name, else the first that folds alike, else absent.
func (h *header) find(name string) int {
	// A state may have a field such as _Ended, and JSON must bring that back as it is.
	if i := slices.Index(h.names, name); i >= 0 || h.isJSON && doc.IsReserved(name) {
		return i
	}
	return slices.Index(h.folded, fold(name))
}

// nameOf returns the name of a column, or "" if it is absent.
func (h *header) nameOf(column int) string {
	if column == absent {
		return ""
	}
	return h.names[column]
}

// named returns the names that the file gives.
func (h *header) named() (names []string) {
	for i, name := range h.names {
		if !h.unnamed[i] {
			names = append(names, name)
		}
	}
	return names
}

// lacks returns the error for a header without a column that is needed.
func (h *header) lacks(what string) *fault.Error {
	err := invalid("%s; the columns are %s", what, fault.List(h.named()))
	if len(h.names) == 1 && !h.isJSON {
		return err.Hint("if that is several columns, name the character between them with --separator")
	}
	return err
}

// record is the row that a worker is at.
type record struct {
	*notes
	dialect *dialect
	file    int
	header  *header

	// The scanner sets the rest.
	line    int
	cells   []string
	names   []string
	renamed bool   // names are not those of the record before
	json    string // the text of a JSON object
}

// text returns a cell as text, which is empty for null or an absent column.
func (r *record) text(column int) string {
	switch {
	case column == absent:
		return ""
	case r.header.isJSON:
		return doc.Value(r.cells[column]).Plain()
	}
	return r.cells[column]
}

// setText makes a cell text.
func (r *record) setText(column int, text string) {
	if r.header.isJSON {
		start := len(r.arena)
		r.arena = doc.AppendText(r.arena, text)
		text = view(r.arena[start:])
	}
	r.cells[column] = text
}

// inColumn puts the name of a column before an error.
func (r *record) inColumn(column int, err error) error {
	if column == absent {
		return err
	}
	return fmt.Errorf("column %s: %w", fault.Quote(r.header.names[column]), err)
}

func (r *record) origin() timeline.Origin { return timeline.Origin{File: r.file, Line: r.line} }
