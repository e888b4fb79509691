package source

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
)

// maxColumns bounds the cells of a row. It is above the limit on fields because
// a spreadsheet may write out all its 16,384 columns, empty or not.
const maxColumns = 1 << 15

// csvSyntax is RFC 4180 with any separator and any line ends. A quote is special
// only at the start of a cell, so that 5" disk needs none around it.
type csvSyntax struct {
	separator byte
	padded    bool // spaces before a cell are not part of it
	unquoted  bool // a quote is never special
}

// wholeRows returns the length of the whole rows with which text starts.
func (s csvSyntax) wholeRows(text string, atEOF bool) int {
	if atEOF {
		return len(text)
	}
	text = text[:wholeLines(text)]
	if s.unquoted {
		return len(text)
	}
	for tail := 1 << 10; tail < len(text); tail *= 8 {
		from := s.outsideQuotes(text, len(text)-tail)
		if n := s.rowsEnd(text, from); n > from {
			return n
		}
	}
	return s.rowsEnd(text, 0)
}

// outsideQuotes returns an index, after one that is not 0, that lies in no quoted cell whatever came before.
// That is just past a lone quote that starts no cell: it closes one, or is a character in a cell without quotes.
func (s csvSyntax) outsideQuotes(text string, at int) int {
	for at = indexFrom(text, at, '"'); at+1 < len(text); at = indexFrom(text, at+1, '"') {
		if text[at-1] != '"' && text[at+1] != '"' && !s.startsCell(text, at) {
			return at + 1
		}
	}
	return len(text)
}

// rowsEnd returns where the last row ends, going by the text from an index on that lies in no quoted cell.
func (s csvSyntax) rowsEnd(text string, from int) int {
	lines := findLines(text)
	unquotedTo := 0 // the end of the last unquoted stretch that has a line end
	for at := from; at < len(text); {
		quote := at
		if text[at] != '"' {
			quote = indexFrom(text, at, '"') // which may be far away
		}
		if lines.end(at) < quote {
			unquotedTo = quote
		}
		at = quote + 1
		if quote < len(text) && s.startsCell(text, quote) {
			end, _ := closingQuote(text, quote)
			at = end + 1
			if at < len(text) && text[at] == s.separator {
				at++
			}
		}
	}
	return strings.LastIndexAny(text[:unquotedTo], "\r\n") + 1
}

func (s csvSyntax) startsCell(text string, at int) bool {
	for s.padded && at > 0 && text[at-1] == ' ' {
		at--
	}
	return at == 0 || text[at-1] == s.separator || isLineEnd(text[at-1])
}

// closingQuote returns the index of the quote that closes the one at open, or
// the length of text, and whether there are doubled quotes between them.
func closingQuote(text string, open int) (end int, doubled bool) {
	for end = nextQuote(text, open+1); end+1 < len(text) && text[end+1] == '"'; doubled = true {
		end = nextQuote(text, end+2)
	}
	return end, doubled
}

func nextQuote(text string, at int) int { return bulk.IndexNear(text, at, '"') }

// splitter splits text into rows of cells.
type splitter struct {
	csvSyntax
	lineFinder
	start, at, line int // start is that of the last row
}

func (s csvSyntax) newSplitter(text string, line int) *splitter {
	return &splitter{csvSyntax: s, lineFinder: findLines(text), line: line}
}

// rows fills r with each row that is not empty, as a [batch] does.
func (s *splitter) rows(r *record) iter.Seq[error] {
	return func(yield func(error) bool) {
		for s.at < len(s.text) {
			s.start, r.line = s.at, s.line
			err := s.split(r)
			if s.at-s.start > doc.MaxSize {
				err = rowTooLong()
			}
			s.at, s.line = s.after(s.at), s.line+1
			if (err != nil || slices.ContainsFunc(r.cells, isFilled)) && !yield(err) {
				return
			}
		}
	}
}

// split reads cells up to the end of the row, also if one of them is malformed.
func (s *splitter) split(r *record) (err error) {
	cells, at := r.cells[:0], s.at
	row := s.text[:s.end(at)]
	for ; ; at++ {
		for s.padded && at < len(row) && row[at] == ' ' {
			at++
		}
		var cell string
		if at < len(row) && row[at] == '"' && !s.unquoted {
			var malformed error
			cell, at, malformed = s.quoted(r, at, len(cells)+1)
			err = cmp.Or(err, malformed)
			row = s.text[:s.end(at)]
		} else {
			end := bulk.IndexNear(row, at, s.separator)
			cell, at = row[at:end], end
		}
		if len(cells) < maxColumns {
			cells = append(cells, cell)
		} else if err == nil {
			err = tooManyFields()
		}
		if at == len(row) {
			r.cells, s.at = cells, at
			return err
		}
	}
}

// quoted reads the nth cell of a row from its opening quote, and returns the
// index of the separator or line end after it.
func (s *splitter) quoted(r *record, open, n int) (cell string, end int, err error) {
	closing, doubled := closingQuote(s.text, open)
	if closing == len(s.text) {
		return "", closing, invalid("the quote that opens cell %d is never closed", n).Hint("the file may have been cut off")
	}
	cell, end = s.text[open+1:closing], closing+1
	if closing > s.end(open) {
		s.line += countLines(cell)
	}
	if doubled {
		cell = r.undouble(cell)
	}
	if end < len(s.text) && s.text[end] != s.separator {
		end = indexFrom(s.text[:s.end(end)], end, s.separator)
		if isFilled(s.text[closing+1 : end]) {
			err = invalid("text follows the closing quote of cell %d", n).Hint(`a quote inside a quoted cell is written ""; if quotes are just text, give --quote none`)
		}
	}
	return cell, end, err
}

// undouble returns a quoted cell with each pair of quotes made one.
func (r *record) undouble(cell string) string {
	start := len(r.arena)
	for cell != "" {
		kept := min(nextQuote(cell, 0)+1, len(cell))
		r.arena = append(r.arena, cell[:kept]...)
		cell = cell[min(kept+1, len(cell)):]
	}
	return bulk.View(r.arena[start:])
}

// csvTable is a table under a header.
type csvTable struct {
	csvSyntax
	names  []string // "" for a column without a name
	named  int      // the columns up to the last that has a name
	ragged bool
	// doubtsQuotes is set between tabs, which many programs write without any quoting.
	doubtsQuotes bool
}

// maxRaggedCells bounds the cells in a chunk whose short rows are filled up to the
// width of the header, as the length of its text no longer does.
const maxRaggedCells = 1 << 20

func (f *csvTable) cut(text string, atEOF bool) (int, error) {
	for rows := maxRaggedCells / len(f.names); f.ragged; rows *= 2 {
		first := firstLines(text, rows)
		if first == text {
			break
		}
		if n := f.wholeRows(first, false); n > 0 {
			return n, nil
		}
	}
	return f.wholeRows(text, atEOF), nil
}

func (f *csvTable) records(text string, line int, r *record) iter.Seq[error] {
	return func(yield func(error) bool) {
		s := f.newSplitter(text, line)
		for err := range s.rows(r) {
			if err == nil {
				err = f.fit(r)
			}
			if f.doubtsQuotes && (err != nil || s.line > r.line+1) && f.isUnquotedRows(text[s.start:s.at]) {
				err = invalid("a quote opens a cell, but the lines from here on are whole rows without it; if quotes are just text, give --quote none").
					Hint("if they do enclose cells, give --quote double")
			}
			if !yield(err) {
				return
			}
		}
	}
}

// isUnquotedRows reports whether some text has a quote, and each of its lines is
// as wide as the header if that is taken for a character like any other.
func (f *csvTable) isUnquotedRows(text string) bool {
	unquoted := csvSyntax{separator: f.separator, unquoted: true}
	var r record
	for err := range unquoted.newSplitter(text, 0).rows(&r) {
		if err != nil || len(r.cells) < f.named || len(r.cells) > len(f.names) {
			return false
		}
	}
	return strings.Contains(text, `"`)
}

// fit makes a row and the header equally wide.
func (f *csvTable) fit(r *record) error {
	r.names = f.names
	if len(r.cells) != len(f.names) {
		if !f.ragged && (len(r.cells) < f.named || len(r.cells) > len(f.names)) {
			return f.misfit(len(r.cells))
		}
		r.cells = widen(r.cells, len(f.names))
		r.names = widen(slices.Clip(f.names), len(r.cells))
	}
	if len(f.names) > 1 && slices.Equal(r.cells, f.names) {
		return repeatsHeader()
	}
	if strings.HasPrefix(r.cells[0], "\uFEFF") {
		return joinsTables("the row starts with a byte order mark, as a file does")
	}
	return nil
}

func (f *csvTable) misfit(cells int) error {
	err := invalid("the row has %s and the header has %d", fault.Count(cells, "cell"), len(f.names))
	if cells > len(f.names) {
		return err.Hint("mend such rows: a stray %q, or one in a cell without quotes, shifts the cells after it into the wrong columns", f.separator).
			Hint("only if the extra cells are at the end of their row, and the rest is in place, give --ragged")
	}
	if cells == 1 {
		err = err.Hint("a note below the table is no row: --skip-footer N leaves out the last N")
	}
	return err.Hint("if the file is not cut off, and such rows just leave out their last cells, --ragged accepts that")
}

// widen pads a row with empty cells to at least the given width.
func widen[T any](row []T, width int) []T {
	return append(row, make([]T, max(0, width-len(row)))...)
}
