package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
)

// timeDoubts finds the time columns whose cells all read well, and yet likely mean something else:
//
//	2009-10, 2010-11        are fiscal years, unless a month such as 2010-12 is among them
//	1709251200 as unix-ms   is in another unit, unless some count lies outside 1970
type timeDoubts []timeDoubt

// timeDoubt is what the cells of one column have shown.
type timeDoubt struct {
	first     sighting
	isVaried  bool // not all cells are the first
	isSettled bool // by a cell that has only one reading
}

func (d *timeDoubts) note(r *record, column int, text string, isDoubtful bool) {
	d.add(timeDoubt{first: sighting{line: r.line, column: r.header.nameOf(column), cell: text}, isSettled: !isDoubtful})
}

func (d *timeDoubts) add(later timeDoubt) {
	i := slices.IndexFunc(*d, func(t timeDoubt) bool { return t.first.column == later.first.column })
	if i < 0 {
		later.first.cell = strings.Clone(later.first.cell)
		*d = append(*d, later)
		return
	}
	t := &(*d)[i]
	t.isVaried = t.isVaried || later.isVaried || t.first.cell != later.first.cell
	t.isSettled = t.isSettled || later.isSettled
}

// refusal returns the first cell of a column that stays in doubt, and why it does.
func (d timeDoubts) refusal(dialect *Dialect) (sighting, *fault.Error) {
	for _, t := range d {
		switch cell := t.first.cell; {
		case t.isSettled:
		case dialect.timePattern != nil:
			return t.first, invalid("%s lies in 1970 under --time-format %s, as do all the others", fault.Quote(cell), dialect.TimeFormat).
				Hint("%s", cmp.Or(numberHint(cell), "say how the times are written with another --time-format")).
				Hint("if 1970 is right, write the times as @ and seconds, and leave out --time-format")
		case t.isVaried:
			return t.first, invalid("%s and all the others may be months, or years that span two", fault.Quote(cell)).
				Hint("if they are months, give --time-format %%Y-%%m")
		}
	}
	return sighting{}, nil
}

// refuseDoubtfulTimes is for the time columns of a whole file.
func (s *survey) refuseDoubtfulTimes(file string, dialect *Dialect) error {
	at, err := s.times.refusal(dialect)
	if err == nil {
		return nil
	}
	if dialect.timePattern == nil {
		err = err.Hint(`if they are years, give the day on which they start, as for 1 April: --jq '.[%q] |= .[:4] + "-04-01"'`, at.column)
	}
	return located(file, at.line, fmt.Errorf("column %s: %w", fault.Quote(at.column), err))
}

// readYearSpan reports whether a text is written as 2024-03, and whether it may be two years, as 2009-10 may.
func readYearSpan(text string) (hasShape, isSpan bool) {
	if len(text) != len("2006-01") || instant.UnitOf(text) != instant.InMonths || !instant.StartsWithYear(text) {
		return false, false
	}
	return true, (valueOf(text[:4], 4)+1)%100 == valueOf(text[5:], 2)
}

// numberHint says how a number could be read as a likely time, and is "" if it could not.
func numberHint(number string) string {
	var ways []string
	for _, format := range []string{"%Y%m", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "unix", "unix-ms"} {
		pattern, err := instant.NewPattern(format)
		if err != nil {
			continue
		}
		standard, fits := pattern.Standard(number)
		isWhole := pattern.IsCount() || len(number) == len(format)+len("06") // %Y has four digits, and the others two
		isSmallCount := pattern.IsCount() && isIn1970(standard)
		if fits && isWhole && !isSmallCount && "1900" <= standard && standard < "2100" {
			ways = append(ways, fmt.Sprintf("if %s is %s, give --time-format %s", number, standard, format))
		}
	}
	if digits, _ := cutWhile(number, isDigit); len(digits) == len("45352") {
		ways = append(ways, "if it is a day as a spreadsheet counts them, have that show its dates as dates before it is saved")
	}
	return strings.Join(ways, "; ")
}

func isIn1970(standard string) bool { return strings.HasPrefix(standard, "1970-") }
