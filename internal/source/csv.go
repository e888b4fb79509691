package source

import (
	"io"
	"slices"
	"strings"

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
}

// wholeRows returns the length of the whole rows with which text starts.
func (s csvSyntax) wholeRows(text string, atEOF bool) int {
	if atEOF {
		return len(text)
	}
	text = text[:wholeLines(text)]
	lines := findLines(text)
	unquotedTo := 0 // the end of the last unquoted stretch that has a line end
	for at := 0; at < len(text); {
		quote := at
		if text[at] != '"' {
			quote = indexFrom(text, at, '"')
		}
		if lines.end(at) < quote {
			unquotedTo = quote
		}
		if at = quote + 1; quote < len(text) && s.startsCell(text, quote) {
			end, _ := closingQuote(text, quote)
			if at = end + 1; at < len(text) && text[at] == s.separator {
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
	for end = indexFrom(text, open+1, '"'); end+1 < len(text) && text[end+1] == '"'; doubled = true {
		end = indexFrom(text, end+2, '"')
	}
	return end, doubled
}

// splitter splits text into rows of cells.
type splitter struct {
	csvSyntax
	lineFinder
	at, line int
}

func (s *splitter) start(text string, line int) {
	s.lineFinder, s.at, s.line = findLines(text), 0, line
}

// next reads the next row that is not empty, as [scanner.next] does.
func (s *splitter) next(r *record) error {
	for s.at < len(s.text) {
		start := s.at
		r.line = s.line
		err := s.split(r)
		if s.at-start > doc.MaxSize {
			err = rowTooLong()
		}
		s.at, s.line = s.after(s.at), s.line+1
		if err != nil || slices.ContainsFunc(r.cells, isFilled) {
			return err
		}
	}
	return io.EOF
}

func isFilled(cell string) bool { return !isBlank(cell) }

// split reads cells up to the end of the row, also if one of them is malformed.
func (s *splitter) split(r *record) (err error) {
	cells, at := r.cells[:0], s.at
	row := s.text[:s.end(at)]
	for ; ; at++ {
		for s.padded && at < len(row) && row[at] == ' ' {
			at++
		}
		var cell string
		if at < len(row) && row[at] == '"' {
			var malformed error
			if cell, at, malformed = s.quoted(r, at, len(cells)+1); err == nil {
				err = malformed
			}
			row = s.text[:s.end(at)]
		} else {
			end := indexFrom(row, at, s.separator)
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
	if cell = s.text[open+1 : closing]; closing > s.end(open) {
		s.line += countLines(cell)
	}
	if doubled {
		cell = r.undouble(cell)
	}
	if end = closing + 1; end < len(s.text) && s.text[end] != s.separator {
		if end = indexFrom(s.text[:s.end(end)], end, s.separator); isFilled(s.text[closing+1 : end]) {
			err = invalid("text follows the closing quote of cell %d", n).Hint(`a quote inside a quoted cell is written ""`)
		}
	}
	return cell, end, err
}

// undouble returns a quoted cell with each pair of quotes made one.
func (n *notes) undouble(cell string) string {
	start := len(n.arena)
	for cell != "" {
		kept := min(indexFrom(cell, 0, '"')+1, len(cell))
		n.arena = append(n.arena, cell[:kept]...)
		cell = cell[min(kept+1, len(cell)):]
	}
	return view(n.arena[start:])
}

// csvFormat is a table under a header.
type csvFormat struct {
	csvSyntax
	names      []string // "" for a column without a name
	headerLine int
	ragged     bool
}

// maxRaggedCells bounds the cells in a chunk whose short rows are filled up to the
// width of the header, as the length of its text no longer does.
const maxRaggedCells = 1 << 20

func (f *csvFormat) cut(text string, atEOF bool) (int, *flaw) {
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

func (f *csvFormat) newScanner() scanner {
	named := len(f.names)
	for f.names[named-1] == "" {
		named--
	}
	return &csvScanner{splitter: splitter{csvSyntax: f.csvSyntax}, table: f, named: named}
}

// csvScanner fits rows to the header.
type csvScanner struct {
	splitter
	table *csvFormat
	named int // the columns up to the last that has a name
}

func (s *csvScanner) next(r *record) error {
	if err := s.splitter.next(r); err != nil {
		return err
	}
	names := s.table.names
	if len(r.cells) != len(names) {
		if !s.table.ragged && (len(r.cells) < s.named || len(r.cells) > len(names)) {
			return invalid("the row has %s and the header has %d; --ragged accepts that", fault.Count(len(r.cells), "cell"), len(names)).
				Hint("check first that the file is not cut off, and that cells with a %q in them are quoted", s.separator)
		}
		r.cells = widen(r.cells, len(names))
	}
	if len(names) > 1 && slices.Equal(r.cells, names) {
		return invalid("the row repeats the header").Hint("give files one by one, not joined together")
	}
	if len(r.names) != len(r.cells) {
		r.names, r.renamed = widen(slices.Clip(names), len(r.cells)), true
	}
	return nil
}

// widen pads a row with empty cells to at least the given width.
func widen(row []string, width int) []string {
	return append(row, make([]string, max(0, width-len(row)))...)
}
