package source

import (
	"archive/zip"
	"errors"
	"io"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/source/internal/grid"
	"asof/internal/source/internal/xlsx"
	"asof/internal/workbook"
)

func (o *opener) openWorkbook(archive *zip.Reader) (*table, error) {
	format := format{o.name, "a workbook"}
	book, err := xlsx.Open(archive)
	if err != nil {
		return nil, format.explain(err)
	}
	if err := o.adoptZone(book.Properties[workbook.ZoneProperty]); err != nil {
		return nil, located(o.name, 0, err)
	}
	var all, likely []string
	for _, sheet := range book.Sheets {
		all = append(all, sheet.Name)
		if sheet.IsHidden || o.choice != "" {
			continue
		}
		isEmpty, err := book.IsEmpty(sheet)
		if err != nil {
			return nil, format.explain(err)
		}
		if !isEmpty {
			likely = append(likely, sheet.Name)
		}
	}
	chosen, err := o.choose("sheet", all, likely)
	if err != nil {
		return nil, err
	}
	rows, err := book.Rows(book.Sheets[chosen])
	if err != nil {
		return nil, format.explain(err)
	}
	o.keep(rows)
	g := &gridTable{format: format, rows: rows, table: table{isSheet: true, isFromAsof: all[chosen] == ownName}}
	return o.openSheet(g, rows.IsMergedDown)
}

// adoptZone has the times of this file read in the zone that it names, if any.
func (o *opener) adoptZone(name string) error {
	if name == "" {
		return nil
	}
	zone, err := instant.LoadZone(name)
	if err != nil {
		return err
	}
	if o.dialect.HasZone && zone.String() != o.dialect.Zone.String() {
		return invalid("its times were written in %s, and --tz is %s", zone, o.dialect.Zone).
			Hint("give --tz %s; to read them in another zone, delete the workbook's custom property %s", zone, fault.Quote(workbook.ZoneProperty))
	}
	own := *o.dialect
	own.Zone, o.dialect = zone, &own
	return nil
}

// openSheet looks for the header below any titles, as in a CSV file.
func (o *opener) openSheet(g *gridTable, isMergedDown func(line int) bool) (*table, error) {
	var top []gridRow
	var candidates []*candidate
	for len(top) < sampleRows {
		cells, line, err := g.appendRow(nil)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		top = append(top, gridRow{line, string(cells)})
		candidates = append(candidates, newSheetCandidate(top[len(top)-1], o.wanted))
	}
	if len(top) == 0 {
		return nil, invalid("%s: the sheet is empty, and has not even a header", o.name)
	}
	header, _ := o.findHeader(candidates)
	switch {
	case header.err != nil:
		return nil, located(o.name, header.line, header.err)
	case isMergedDown(header.line):
		return nil, located(o.name, header.line, invalid("the header is merged with the row below it; give each column one heading, in one row"))
	}
	g.ahead = top[slices.Index(candidates, header)+1:]
	return g.withHeader(header.cells, header.line)
}

func newSheetCandidate(row gridRow, wanted [][]string) *candidate {
	c := &candidate{line: row.line, cells: appendCells(nil, row.cells)}
	for i, cell := range c.cells {
		if reason, isUnreadable := grid.Unreadable(cell); isUnreadable {
			c.err = invalid("%s", reason)
		}
		c.cells[i] = doc.Value(cell).Plain()
	}
	c.score(wanted)
	return c
}
