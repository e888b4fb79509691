// Package workbook writes rows as an xlsx workbook with one sheet.
//
// A [Sheet] sees the rows twice: first to refuse what would not fit and to lay out
// its columns, and then to encode them for [Sheet.Write].
//
// excelize would not do here. Without a word, it cuts numbers to 15 digits, which
// changes most averages and the times of most dates, and replaces control characters.
package workbook

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// What Excel holds in a sheet.
const (
	MaxRows    = 1 << 20 // with the header
	maxColumns = 1 << 14
	maxText    = 1<<15 - 1 // UTF-16 units in a cell
)

// maxWidth is the most characters that a column is made wide enough for.
const maxWidth = 50

// Sheet is the layout of some rows.
type Sheet struct {
	zone    instant.Zone
	columns []column
	rows    int // below the header

	hasInstants bool // as dates, which then depend on the zone
}

type column struct {
	doc.Heading
	letters     string // A, B and so on
	width       int
	dateStyle   style // the one that shows all of its dates in full
	compromises compromise
}

// NewSheet returns a sheet whose dates are on the wall clock of a zone.
func NewSheet(headings []doc.Heading, zone instant.Zone) (*Sheet, error) {
	if len(headings) > maxColumns {
		return nil, tooMuch("a sheet holds %d columns, and the answer has %d", maxColumns, len(headings))
	}
	s := &Sheet{zone: zone}
	for i, h := range headings {
		if !fitsCell(h.Name) {
			return nil, tooMuch("a cell holds %d characters, and the name of column %d is longer", maxText, i+1)
		}
		s.columns = append(s.columns, column{Heading: h, letters: letters(i), width: utf8.RuneCountInString(h.Name)})
	}
	return s, nil
}

func tooMuch(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).Hint("ask for less, or use -o parquet or -o csv")
}

func letters(column int) string {
	last := string(rune('A' + column%26))
	if column < 26 {
		return last
	}
	return letters(column/26-1) + last
}

func fitsCell(text string) bool {
	return len(text) <= maxText || len(utf16.Encode([]rune(text))) <= maxText
}

// Add makes room for a row, or refuses it.
func (s *Sheet) Add(row []doc.Cell) error {
	s.rows++
	if s.rows >= MaxRows {
		return tooMuch("a sheet holds %d rows below its header, and the answer has more", MaxRows-1)
	}
	for _, given := range row {
		c := &s.columns[given.Column]
		made := s.cellFor(given.Value, c)
		if !fitsCell(made.text) {
			return tooMuch("a cell holds %d characters, and %s is longer in row %d of the answer", maxText, fault.Quote(c.Name), s.rows)
		}
		c.compromises |= made.compromise
		s.hasInstants = s.hasInstants || made.isInstant
		switch {
		case made.style >= dayStyle:
			c.dateStyle = max(c.dateStyle, made.style)
			c.width = max(c.width, made.style.dateWidth())
		case len(made.text) > c.width:
			c.width = max(c.width, utf8.RuneCountInString(made.text))
		}
	}
	return nil
}

// Notes says which values the sheet does not hold as what they are.
func (s *Sheet) Notes() (notes []string) {
	for _, note := range []struct {
		compromise
		text string
	}{
		{longNumber, "numbers that a workbook would round are text in %s"},
		{timeOutOfRange, "times that a workbook has no date for, as those before March 1900, are text in %s"},
		{repeatedTime, "times in an hour that the clock repeats are text, with their offset, in %s"},
		{cutTime, "times are cut to the millisecond, which is all that a workbook keeps, in %s"},
	} {
		var names []string
		for _, c := range s.columns {
			if c.compromises&note.compromise != 0 {
				names = append(names, c.Name)
			}
		}
		if len(names) > 0 {
			notes = append(notes, fmt.Sprintf(note.text, fault.List(names)))
		}
	}
	return notes
}
