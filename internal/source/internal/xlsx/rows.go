package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/source/internal/grid"
)

// Rows reads the rows of a sheet that have a value. Each ends with its last one.
type Rows struct {
	book    *Workbook
	content io.Closer
	decoder *xml.Decoder
	merged  mergedCells
	line    int
	atEnd   bool

	text, values []byte
	cells        []span // in values, by column
}

type span struct{ start, end int }

// Rows opens a sheet.
func (w *Workbook) Rows(sheet Sheet) (*Rows, error) {
	merged, err := w.findMerged(sheet)
	if err != nil {
		return nil, err
	}
	return w.rows(sheet, merged)
}

func (w *Workbook) rows(sheet Sheet, merged mergedCells) (*Rows, error) {
	content, err := w.openPart(sheet.part, grid.MaxUnpacked)
	if err != nil {
		return nil, err
	}
	r := &Rows{book: w, content: content, decoder: xml.NewDecoder(content), merged: merged}
	if err := advanceTo(r.decoder, "sheetData"); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// IsEmpty reports whether a sheet has no value at all.
func (w *Workbook) IsEmpty(sheet Sheet) (bool, error) {
	r, err := w.rows(sheet, mergedCells{})
	if err != nil {
		return false, err
	}
	if _, _, err = r.AppendRow(nil); errors.Is(err, io.EOF) {
		return true, r.Close()
	}
	return false, errors.Join(err, r.Close())
}

// Close ends the reading.
func (r *Rows) Close() error { return r.content.Close() }

// AppendRow implements [grid.Rows].
func (r *Rows) AppendRow(dst []byte) (_ []byte, line int, err error) {
	r.cells, r.values = r.cells[:0], r.values[:0]
	for len(r.cells) == 0 {
		if r.atEnd {
			return dst, 0, io.EOF
		}
		if err := r.readRow(); err != nil {
			return dst, 0, err
		}
	}
	r.merged.fill(r)
	for _, cell := range r.cells {
		dst = append(append(dst, r.values[cell.start:cell.end]...), grid.CellEnd)
	}
	return dst, r.line, nil
}

// readRow takes the next token between the rows, and all of a row if it starts one.
func (r *Rows) readRow() error {
	token, err := r.decoder.RawToken()
	if err != nil {
		return unexpected(err)
	}
	if end, ok := token.(xml.EndElement); ok {
		r.atEnd = end.Name.Local == "sheetData"
		if !r.atEnd {
			return fmt.Errorf("%s ends out of place, after row %d", fault.Quote(end.Name.Local), r.line)
		}
	}
	row, ok := token.(xml.StartElement)
	if !ok {
		return nil
	}
	r.line++
	if number := attribute(row, "r"); number != "" {
		if r.line, err = strconv.Atoi(number); err != nil {
			return err
		}
	}
	column := 0
	return children(r.decoder, func(cell xml.StartElement) error {
		if cell.Name.Local != "c" {
			return skip(r.decoder)
		}
		column++
		if name := attribute(cell, "r"); name != "" {
			column, _ = placeOf(name)
		}
		if column < 1 || column > maxColumns {
			return fmt.Errorf("row %d has a cell outside the sheet", r.line)
		}
		return r.readCell(cell, column)
	})
}

const maxColumns = 1 << 14

// placeOf returns the column and the row of a cell such as AB12, which count from 1. What it cannot read is 0.
func placeOf(name string) (column, row int) {
	for ; name != "" && 'A' <= name[0] && name[0] <= 'Z' && column <= maxColumns; name = name[1:] {
		column = 26*column + int(name[0]-'A') + 1
	}
	row, _ = strconv.Atoi(name)
	return column, row
}

// setCell makes the values from start on the cell of a column, which counts from 1.
func (r *Rows) setCell(column, start int) {
	if start < len(r.values) {
		r.cells = append(r.cells, make([]span, max(0, column-len(r.cells)))...)
		r.cells[column-1] = span{start, len(r.values)}
	}
}

func (r *Rows) readCell(cell xml.StartElement, column int) (err error) {
	isFormula, hasValue := false, false
	seen := func(element string) { isFormula, hasValue = isFormula || element == "f", hasValue || element == "v" }
	if r.text, err = appendText(r.text[:0], r.decoder, seen); err != nil {
		return err
	}
	kind, text, start := attribute(cell, "t"), string(r.text), len(r.values)
	// Programs that cannot compute a formula store nothing, or a 0. Empty text is a result.
	isEmptyText := hasValue && kind == "str"
	if isFormula && (text == "" && !isEmptyText || text == "0" && r.book.awaitsCalculation) {
		r.values = grid.AppendUnreadable(r.values, "the formula has not been computed; have a spreadsheet program recalculate and save the workbook")
	} else if r.values, err = r.book.appendValue(r.values, kind, attribute(cell, "s"), text); err != nil {
		return fmt.Errorf("row %d: %w", r.line, err)
	}
	r.setCell(column, start)
	return nil
}

func (w *Workbook) appendValue(dst []byte, kind, style, text string) ([]byte, error) {
	switch {
	case text == "":
		return dst, nil
	case kind == "s":
		index, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
		if err != nil || int(index) >= len(w.strings) {
			return dst, fmt.Errorf("there is no shared text %s", fault.Quote(text))
		}
		return append(dst, w.strings[index]...), nil
	case kind == "b":
		value, err := strconv.ParseBool(strings.TrimSpace(text))
		return append(dst, doc.Bool(value)...), err
	case kind == "e" && text == "#N/A":
		return append(dst, grid.NotAvailable...), nil
	case kind != "" && kind != "n": // text, an error such as #DIV/0!, or a date in ISO form
		return appendTextCell(dst, text), nil
	}
	text = strings.TrimSpace(text)
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return dst, fmt.Errorf("%s is stored as a number", fault.Quote(text))
	}
	index, _ := strconv.Atoi(cmp.Or(style, "0")) // a style that is not there is the first
	if 0 <= index && index < len(w.formats) && w.formats[index] != 0 {
		if w.formats[index] == showsBoolean {
			return append(dst, doc.Bool(number != 0)...), nil
		}
		if withTime, ok := w.appendTime(dst, number, w.formats[index]); ok {
			return withTime, nil
		}
	}
	if doc.IsNumber(text) && !strings.ContainsAny(text, ".eE") { // a long id has more digits than a float
		return append(dst, text...), nil
	}
	return grid.AppendFloat(dst, number, 64), nil
}
