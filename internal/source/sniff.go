package source

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"asof/internal/fault"
)

// sampleRows is how far down a header is looked for.
const sampleRows = 50

// sniff tells the format of a file from its start, and skips to the first
// record. It returns nil for a file without any. Each of wanted lists the names
// that one column of the header may go by.
func sniff(c *chunker, d *dialect, wanted [][]string) (format, error) {
	for c.canGrow() && isBlank(c.text()) {
		if err := c.grow(); err != nil {
			return nil, err
		}
	}
	if d.separator == 0 {
		if f := sniffJSON(c.text()); f != nil {
			return f, nil
		}
	}
	for c.canGrow() && countLines(c.text()) < sampleRows {
		if err := c.grow(); err != nil {
			return nil, err
		}
	}
	return sniffCSV(c, d, wanted)
}

func sniffCSV(c *chunker, d *dialect, wanted [][]string) (format, error) {
	separators := []byte(",;\t|")
	if declared, length := separatorLine(c.text()); length > 0 {
		separators = []byte{declared}
		c.skip(length)
	}
	if d.separator != 0 {
		separators = []byte{d.separator}
	}
	best, rival := chooseHeader(c, separators, wanted)
	if best == nil {
		if c.atEOF {
			return nil, nil
		}
		return nil, c.tooLong()
	}
	here := func(err error) error { return located(c.name, best.line, err) }
	if strings.Contains(c.text()[:best.end], "\x00") {
		return nil, here(invalid("the header has NUL bytes, so this is not UTF-8 text; if it is UTF-16, give --encoding utf-16le or utf-16be"))
	}
	if flaw := d.checkText(c.text()[:best.end]); flaw != nil {
		return nil, c.pending.locate(c.name, flaw)
	}
	if best.matches == 0 || best.err != nil {
		if at := regexp.MustCompile(`[\r\n](\[\s*)?\{\s*"`).FindStringIndex(c.text()); at != nil {
			return nil, c.pending.locate(c.name, &flaw{at[0] + 1, invalid("JSON starts here; remove the comment or other text above it")})
		}
	}
	if best.err != nil {
		return nil, here(best.err)
	}
	if rival != nil {
		return nil, here(invalid("both %q and %q could separate the columns; say which with --separator", best.separator, rival.separator))
	}
	f := &csvFormat{csvSyntax: csvSyntax{best.separator, best.isPadded(c.text())}, headerLine: best.line, ragged: d.ragged}
	taken := map[string]bool{}
	for _, name := range best.cells {
		if name = strings.Clone(strings.TrimSpace(name)); taken[name] {
			return nil, here(invalid("two columns are named %s; rename one", fault.Quote(name)))
		}
		f.names, taken[name] = append(f.names, name), name != ""
	}
	c.skip(best.end)
	return f, nil
}

// separatorLine reads the first line with which Excel is told the separator.
func separatorLine(text string) (separator byte, length int) {
	lines := findLines(text)
	end := lines.end(0)
	line := strings.ToLower(strings.Trim(text[:min(end, 80)], `" `))
	rest, ok := strings.CutPrefix(line, "sep=")
	if !ok || rest == "" || !canSeparate(rest[0]) || strings.Trim(rest, rest[:1]+",") != "" {
		return 0, 0
	}
	return rest[0], lines.after(end)
}

// candidate is a row near the top of a file, as one separator splits it.
type candidate struct {
	separator        byte
	cells            []string
	err              error
	line, start, end int
	filled           int // cells that are not blank
	matches          int // wanted columns that it names
	alike            int // rows of the sample that are as wide
}

// chooseHeader returns the first row that names the most wanted columns, and any
// rival that does as well with another separator. If no row names one, it
// returns the likeliest header, whose columns the error will list.
func chooseHeader(c *chunker, separators []byte, wanted [][]string) (best, rival *candidate) {
	for _, separator := range separators {
		rows, above, named := sample(c, separator, wanted), 0, 0
		if len(rows) == 0 && c.atEOF {
			return nil, nil // the file has only empty rows
		}
		for _, row := range rows {
			// A title says less than the header below it. Without this, a cell of
			// data that reads "id" could turn the rows above it into titles.
			if row.matches == 1 && row.filled <= above || row.filled <= named {
				row.matches = 0
			} else if row.matches > 0 {
				named = row.filled
			}
			above = max(above, row.filled)
			switch {
			case best == nil || row.beats(best):
				best, rival = row, nil
			case row.err == nil && row.matches > 0 && row.matches == best.matches && row.line == best.line && min(row.filled, best.filled) > 1:
				rival = row
			}
		}
	}
	return best, rival
}

func (c *candidate) beats(other *candidate) bool {
	switch {
	case c.matches != other.matches:
		return c.matches > other.matches
	case c.line == other.line && (c.err == nil) != (other.err == nil):
		return c.err == nil
	case c.matches > 0:
		return c.line < other.line
	}
	return c.err == nil && c.filled > 1 && (other.filled <= 1 || c.alike > other.alike)
}

// sample splits the first rows of the file.
func sample(c *chunker, separator byte, wanted [][]string) (rows []*candidate) {
	s := splitter{csvSyntax: csvSyntax{separator, separator != ' '}}
	s.start(c.text()[:s.wholeRows(c.text(), c.atEOF)], c.pending.line)
	widths := map[int]int{}
	for len(rows) < sampleRows {
		r, start := record{notes: new(notes)}, s.at
		err := s.next(&r)
		if errors.Is(err, io.EOF) {
			break
		}
		row := &candidate{separator: separator, cells: r.cells, err: err, line: r.line, start: start, end: s.at}
		row.score(wanted)
		rows = append(rows, row)
		widths[len(row.cells)]++
	}
	for _, row := range rows {
		row.alike = widths[len(row.cells)]
	}
	return rows
}

func (c *candidate) score(wanted [][]string) {
	var folded []string
	for _, cell := range c.cells {
		if isFilled(cell) {
			folded = append(folded, fold(cell))
		}
	}
	c.filled = len(folded)
	for _, names := range wanted {
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(folded, fold(name)) }) {
			c.matches++
		}
	}
}

// isPadded reports whether the row has a space after every separator.
func (c *candidate) isPadded(text string) bool {
	spaced := 0
	for i, part := range strings.Split(text[c.start:c.end], `"`) {
		if isOutsideQuotes := i%2 == 0; isOutsideQuotes {
			spaced += strings.Count(part, string(c.separator)+" ")
		}
	}
	return c.separator != ' ' && spaced > 0 && spaced >= c.filled-1
}
