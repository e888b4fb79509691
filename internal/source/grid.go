package source

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/source/internal/grid"
)

// gridTable is a table of typed cells under a header: a sheet, a Parquet file or a SQLite table.
type gridTable struct {
	format
	table
	rows  grid.Rows
	ahead []gridRow // read in search of the header, and below it
}

type gridRow struct {
	line  int
	cells string
}

// withHeader completes the table with its headings, and the line that they are on, if any.
func (g *gridTable) withHeader(headings []string, line int) (_ *table, err error) {
	if g.names, err = namesOf(headings); err != nil {
		return nil, located(g.name, line, err)
	}
	if len(g.names) == 0 {
		return nil, invalid("%s has no columns", g.name)
	}
	g.line, g.typed, g.next = line, true, g.nextBatch
	return &g.table, nil
}

func (g *gridTable) appendRow(dst []byte) (_ []byte, line int, err error) {
	if len(g.ahead) > 0 {
		row := g.ahead[0]
		g.ahead = g.ahead[1:]
		return append(dst, row.cells...), row.line, nil
	}
	dst, line, err = g.rows.AppendRow(dst)
	if err != nil && !errors.Is(err, io.EOF) {
		err = g.explain(err)
	}
	return dst, line, err
}

// rowEnd is where a row ends in the text of a batch.
type rowEnd struct{ line, offset int }

func (g *gridTable) nextBatch(buffer *[]byte) (batch, error) {
	text, ends := bulk.Reclaimed(*buffer), make([]rowEnd, 0, 1024)
	for len(text) < chunkSize && len(ends)*len(g.names) < maxRaggedCells {
		longer, line, err := g.appendRow(text)
		if errors.Is(err, io.EOF) && len(ends) > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		text, ends = longer, append(ends, rowEnd{line, len(longer)})
	}
	*buffer = text
	return func(r *record) iter.Seq[error] { return g.records(bulk.View(text), ends, r) }, nil
}

func (g *gridTable) records(text string, ends []rowEnd, r *record) iter.Seq[error] {
	return func(yield func(error) bool) {
		start := 0
		for _, end := range ends {
			row := text[start:end.offset]
			r.line, r.cells, r.names = end.line, appendCells(r.cells[:0], row), g.names
			r.hasUnreadable = strings.IndexByte(row, grid.UnreadableMark) >= 0
			if len(r.cells) != len(r.names) { // in a sheet, whose rows end with their last value
				r.cells = widen(r.cells, len(g.names))
				r.names = widen(slices.Clip(g.names), len(r.cells))
			}
			start = end.offset
			if !yield(g.checkNotHeader(r)) {
				return
			}
		}
	}
}

func (g *gridTable) checkNotHeader(r *record) error {
	isHeading := func(cell, name string) bool { return doc.Value(cell).Plain() == name }
	if len(g.names) > 1 && slices.EqualFunc(r.cells, g.names, isHeading) {
		return repeatsHeader()
	}
	return nil
}

func appendCells(cells []string, row string) []string {
	for at := 0; at < len(row); {
		end := bulk.IndexNear(row, at, grid.CellEnd)
		cells, at = append(cells, row[at:end]), end+1
	}
	return cells
}

// clearUnreadable refuses a record with a cell that has no value, unless its column is ignored.
func (r *record) clearUnreadable(ignored []string) error {
	for column, cell := range r.cells {
		reason, isUnreadable := grid.Unreadable(cell)
		if !isUnreadable {
			continue
		}
		if !slices.Contains(r.header.findAll(ignored), column) {
			return r.inColumn(column, invalid("%s", reason))
		}
		r.cells[column] = ""
	}
	return nil
}

// appendTyped appends a cell of a grid. It keeps its type, unless --text or --null says otherwise.
func (r *record) appendTyped(dst []byte, c *dataColumn) []byte {
	cell := doc.Value(r.cells[c.column])
	kind := cell.Kind()
	if r.header.isGuarded && kind == doc.KindText {
		cell = doc.Text(r.header.unguard(cell.Plain()))
	}
	if cell == grid.NotAvailable {
		r.survey.noteTyped(c, missingWord)
	}
	switch {
	case kind == doc.KindNull, len(r.dialect.Null) > 0 && !c.isKey && r.dialect.isEmpty(cell.Plain()):
		return append(dst, doc.Null...)
	case c.accepts == doc.FormText && kind != doc.KindText:
		return doc.AppendText(dst, string(cell))
	case kind == doc.KindText && c.accepts == 0 && c.expects(doc.NumberForms) && doc.IsNumber(cell.Plain()): // as asof writes a long one
		return append(dst, cell.Plain()...)
	case kind == doc.KindText && c.accepts == 0 && c.expects(doc.FormNested):
		return append(dst, cmp.Or(parseNested(cell.Plain()), cell)...)
	case r.header.isSheet && kind == doc.KindText && c.accepts == 0 && !c.isKey:
		r.survey.noteTyped(c, traitsOf(cell.Plain())&^missingWord)
	}
	return append(dst, cell...)
}
