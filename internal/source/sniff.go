package source

import (
	"regexp"
	"slices"
	"strings"

	"asof/internal/field"
)

// sampleRows is how far down a header is looked for.
const sampleRows = 50

// openText tells JSON from CSV. It returns nil for a text without a header or records.
func (o *opener) openText(text *decoded) (*table, error) {
	d := o.dialect
	c := &chunker{name: o.name, source: text, line: 1}
	if err := c.growUntil(func() bool { return len(c.text()) >= chunkSize && isFilled(c.text()) }); err != nil {
		return nil, err
	}
	if s := sniffJSON(c.text(), d.program != nil); s != nil && d.separator == 0 {
		return o.openJSON(c, s)
	}
	if err := c.growUntil(func() bool { return countLines(c.text()) >= sampleRows }); err != nil {
		return nil, err
	}
	return o.openCSV(c)
}

func (o *opener) openJSON(c *chunker, s syntax) (*table, error) {
	isWrapper, err := o.unwrap(c)
	if err != nil {
		return nil, err
	}
	if isWrapper {
		s = &jsonObjects{inArray: true, isWrapped: true}
	}
	return c.table(table{typed: true}, s), nil
}

func (o *opener) openCSV(c *chunker) (*table, error) {
	d, separators := o.dialect, []byte(",;\t|")
	if declared, length := separatorLine(c.text()); length > 0 {
		separators, c.pending, c.line = []byte{declared}, c.pending[length:], c.line+1
	}
	if d.separator != 0 {
		separators = []byte{d.separator}
	}
	unquoted := d.Quote == quoteNone
	best, rival := o.findHeader(sampleEach(c, separators, unquoted, o.wanted)...)
	if best == nil {
		if c.atEOF {
			return nil, nil
		}
		return nil, c.tooLong()
	}
	text := c.text()
	here := func(err error) error { return located(c.name, best.line, err) }
	if strings.Contains(text[:best.end], "\x00") {
		return nil, here(invalid("the header has NUL bytes, so this is not UTF-8 text; if it is UTF-16, give --encoding utf-16le or utf-16be"))
	}
	if best.matches == 0 || best.err != nil {
		if at := regexp.MustCompile(`[\r\n](\[\s*)?\{\s*"`).FindStringIndex(text); at != nil {
			return nil, c.errorAt(at[0]+1, invalid("JSON starts here; remove the comment or other text above it"))
		}
	}
	if _, err := c.take(best.end); err != nil {
		return nil, err
	}
	if best.err != nil {
		return nil, here(best.err)
	}
	if rival != nil {
		return nil, here(invalid("both %q and %q could separate the columns; say which with --separator", best.separator, rival.separator))
	}
	f := &csvTable{csvSyntax: csvSyntax{best.separator, best.isPadded(text), unquoted}, ragged: d.Ragged}
	f.doubtsQuotes = d.Quote == "" && f.separator == '\t' && len(best.cells) > 1
	var err error
	if f.names, err = namesOf(best.cells); err != nil {
		return nil, here(err)
	}
	for i, name := range f.names {
		if name != "" {
			f.named = i + 1
		}
	}
	return c.table(table{names: f.names, line: best.line, separator: f.separator}, f), nil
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
func chooseHeader(samples ...[]*candidate) (best, rival *candidate) {
	var all []*candidate
	for _, rows := range samples {
		above, named := 0, 0
		all = append(all, rows...)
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
	if i := slices.IndexFunc(all, func(row *candidate) bool { return row.splitsFiner(best) }); i >= 0 {
		rival = all[i]
	}
	return best, rival
}

// splitsFiner reports whether another separator makes more columns of a header, and as even a table.
func (c *candidate) splitsFiner(header *candidate) bool {
	return c.err == nil && c.line == header.line && c.filled > header.filled && header.filled > 1 && c.alike >= max(header.alike, 2)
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

// sampleEach returns a sample for each separator, or none if the file has only empty rows.
func sampleEach(c *chunker, separators []byte, unquoted bool, wanted [][]string) (samples [][]*candidate) {
	for _, separator := range separators {
		rows := sample(c, csvSyntax{separator, separator != ' ', unquoted}, wanted)
		if len(rows) == 0 && c.atEOF {
			return nil
		}
		samples = append(samples, rows)
	}
	return samples
}

// sample splits the first rows of the file.
func sample(c *chunker, syntax csvSyntax, wanted [][]string) (rows []*candidate) {
	s := syntax.newSplitter(c.text()[:syntax.wholeRows(c.text(), c.atEOF)], c.line)
	widths := map[int]int{}
	var r record
	for err := range s.rows(&r) {
		row := &candidate{separator: syntax.separator, cells: slices.Clone(r.cells), err: err, line: r.line, start: s.start, end: s.at}
		row.score(wanted)
		rows = append(rows, row)
		widths[len(row.cells)]++
		if len(rows) == sampleRows {
			break
		}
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
			folded = append(folded, field.Fold(cell))
		}
	}
	c.filled = len(folded)
	if len(c.cells) > 1 && isBlank(c.cells[0]) && isFilled(c.cells[1]) { // as above the index of a data frame
		folded = append(folded, field.Fold(unnamedColumn(0)))
		if !isISO(c.cells[1]) { // a row of dates may also annotate the header below it
			c.filled++
		}
	}
	for _, names := range wanted {
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(folded, field.Fold(name)) }) {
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
