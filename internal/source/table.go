package source

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/formula"
)

// table is the content of one file. It is all that a format has to provide.
type table struct {
	// names is the header, with "" for a column without a name. It is nil where
	// each record names its own cells.
	names []string
	line  int // of the header
	// typed is set where cells are values in canonical JSON, and not text.
	typed      bool
	isSheet    bool // of a workbook, where people add titles and totals
	isFromAsof bool // a workbook or Parquet file that asof wrote, whichever columns it has
	separator  byte // between the cells of a text file
	// next returns the next batch, or [io.EOF]. The batch may keep its cells in
	// the buffer, which is handed in again once they are no longer needed.
	next func(buffer *[]byte) (batch, error)
	// endsInLineBreak, if set, may be asked once next has come to the end.
	endsInLineBreak func() bool
}

// isJSON reports whether each record names its own cells, and leaves out what it likes.
func (t *table) isJSON() bool { return t.typed && t.names == nil }

// mayHaveBeenCSV reports whether the table is text, or a workbook that asof did not write.
func (t *table) mayHaveBeenCSV() bool { return !t.typed || t.isSheet && !t.isFromAsof }

// namesOf returns the names of a table that has these headings.
func namesOf(headings []string) (names []string, err error) {
	taken := map[string]bool{}
	for _, heading := range headings {
		name := strings.Clone(strings.ToValidUTF8(strings.TrimSpace(heading), "\uFFFD"))
		if taken[name] {
			return nil, invalid("two columns are named %s; rename one", fault.Quote(name)).
				Hint("import leaves out the first with --ignore %s, or the second with --ignore %s", unnamedColumn(slices.Index(names, name)), unnamedColumn(len(names)))
		}
		names, taken[name] = append(names, name), name != ""
	}
	return names, nil
}

// batch is some records of a table. It fills r with each in turn, and yields nil
// or what is wrong with that record. It may run on any goroutine, and repeatedly.
type batch func(r *record) iter.Seq[error]

// absent is the index of a column that a header does not have.
const absent = -1

// header is the columns of some records: a CSV file's, or the names in a JSON object.
type header struct {
	*table
	names   []string // with column_N for those that the file leaves unnamed
	folded  []string
	unnamed []bool
	nested  []nestedColumn // which are numbered on after the others
	// isGuarded is set for what asof wrote as CSV, as it has one of its own columns.
	isGuarded bool
}

// newHeader keeps none of the memory of names.
func (t *table) newHeader(names []string) *header {
	h := &header{table: t, isGuarded: t.mayHaveBeenCSV() && slices.ContainsFunc(names, doc.IsReserved)}
	var taken nameList
	taken.add(t.names...)
	for i, name := range names {
		unnamed := name == "" && t.names != nil
		if unnamed {
			name = unnamedColumn(i)
			for taken.has[name] {
				name += "_"
			}
		}
		name = strings.Clone(h.unguard(name))
		h.names, h.folded, h.unnamed = append(h.names, name), append(h.folded, field.Fold(name)), append(h.unnamed, unnamed)
	}
	return h
}

func unnamedColumn(index int) string { return "column_" + strconv.Itoa(index+1) }

// unguard takes off the ' that asof's own CSV puts before a formula.
func (h *header) unguard(cell string) string {
	if h.isGuarded {
		return formula.Unguard(cell)
	}
	return cell
}

// find returns the column with the name, else the first that folds alike, else absent.
func (h *header) find(name string) int {
	// A state may have a field such as _Ended, and JSON must bring that back as it is.
	if i := slices.Index(h.names, name); i >= 0 || h.isJSON() && doc.IsReserved(name) {
		return i
	}
	return slices.Index(h.folded, field.Fold(name))
}

func (h *header) findAll(names []string) (columns []int) {
	for _, name := range names {
		columns = append(columns, h.find(name))
	}
	return columns
}

// nameOf returns the name of a column, or "" if it is absent.
func (h *header) nameOf(column int) string {
	switch {
	case column == absent:
		return ""
	case column >= len(h.names):
		return h.nested[column-len(h.names)].name
	}
	return h.names[column]
}

// named returns the names that the file gives, and that of a first column without one.
func (h *header) named() (names []string) {
	for i, name := range h.names {
		if !h.unnamed[i] || i == 0 {
			names = append(names, name)
		}
	}
	return names
}

// lacks returns the error for a header without a column that is needed.
func (h *header) lacks(what string) *fault.Error {
	err := invalid("%s; the columns are %s", what, fault.List(h.named()))
	if len(h.names) == 1 && !h.typed {
		err = err.Hint("if that is several columns, name the character between them with --separator")
	}
	if (!h.typed || h.isSheet) && slices.ContainsFunc(h.names, func(name string) bool { return traitsOf(name).has(fitsPoint | fitsComma) }) {
		err = err.Hint("if these are values, the file has no header: add a line with the names of its columns")
	}
	if h.line > 0 {
		return err.Hint("if the header is another row, give its line with --header-row")
	}
	return err
}

// record is the row that a worker is at.
type record struct {
	// A batch sets these.
	line  int
	cells []string
	names []string // one for each cell
	json  string   // the text of a record in a JSON file
	// hasUnreadable is set if a cell of a grid has a reason in the place of a value.
	hasUnreadable bool

	header  *header
	dialect *Dialect
	known   *Known
	file    int
	version *Version // if the file is one
	guess   guess
	survey  *survey  // of the batch
	fields  []string // that the batch's objects have
	arena   []byte   // holds the strings that are made for the records of a batch
	key     key
}

// text returns a cell as text, which is empty for null or an absent column.
func (r *record) text(column int) string {
	switch {
	case column == absent:
		return ""
	case r.header.typed:
		return doc.Value(r.cells[column]).Plain()
	}
	return r.cells[column]
}

// setText makes a cell text.
func (r *record) setText(column int, text string) {
	if r.header.typed {
		text = string(doc.Text(text))
	}
	r.cells[column] = text
}

// inColumn puts the name of a column before an error, if there is one.
func (r *record) inColumn(column int, err error) error {
	if err == nil || column == absent {
		return err
	}
	return fmt.Errorf("column %s: %w", fault.Quote(r.header.nameOf(column)), err)
}
