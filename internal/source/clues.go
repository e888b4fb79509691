package source

import (
	"fmt"
	"math/bits"
	"strings"

	"asof/internal/fault"
)

// clues is a set of things that values show about how their file writes dates
// and numbers. A doubt is a value that only the other clues can explain.
type clues uint32

const (
	dayFirst      clues = 1 << iota // 13-1-2024
	monthFirst                      // 1/13/2024
	decimalPoint                    // 12.5
	decimalComma                    // 12,5
	groupingPoint                   // 1.234,5
	groupingComma                   // 1,234.5
	doubtfulDate                    // 1-3-2024
	doubtfulPoint                   // 1.234
	doubtfulComma                   // 1,234
	manyGroups                      // 1.234.567

	clueCount = iota
)

// mark is the clues about the point, or those about the comma.
type mark struct{ decimal, grouping, doubtful clues }

var (
	point = mark{decimalPoint, groupingPoint, doubtfulPoint}
	comma = mark{decimalComma, groupingComma, doubtfulComma}
)

func markOf(c byte) mark {
	if c == '.' {
		return point
	}
	return comma
}

func (c clues) has(all clues) bool { return c&all == all }

// dateOrder returns dayFirst or monthFirst, or 0 if c has both or neither.
func (c clues) dateOrder() clues {
	if c.has(dayFirst | monthFirst) {
		return 0
	}
	return c & (dayFirst | monthFirst)
}

// meaning returns m.decimal or m.grouping, or 0 if c does not say. That one
// mark is decimal does not prove that the other groups: files mix them.
func (c clues) meaning(m mark) clues {
	if c.has(decimalPoint | decimalComma) {
		return 0
	}
	return c & (m.decimal | m.grouping)
}

// settles reports whether c explains all the doubts in met. More clues never
// change an explanation, though they may contradict it.
func (c clues) settles(met clues) bool {
	return (!met.has(doubtfulDate) || c.dateOrder() != 0) &&
		(!met.has(doubtfulPoint) || c.meaning(point) != 0) &&
		(!met.has(doubtfulComma) || c.meaning(comma) != 0)
}

// reading returns those clues of c that change how the doubts in met are read.
// Without them, the day comes first and a mark is decimal.
func (c clues) reading(met clues) (reading clues) {
	if met.has(doubtfulDate) {
		reading = c & monthFirst
	}
	for _, m := range []mark{point, comma} {
		if met.has(m.doubtful) {
			reading |= c.meaning(m) & m.grouping
		}
	}
	return reading
}

// evidence is clues, and the first value that gave each.
type evidence struct {
	clues clues
	first [clueCount]sighting
}

type sighting struct {
	line          int
	column, value string
}

func (s sighting) String() string { return fmt.Sprintf("%s on line %d", fault.Quote(s.value), s.line) }

func (e *evidence) of(clue clues) *sighting { return &e.first[bits.TrailingZeros32(uint32(clue))] }

// note records that a cell gives a clue.
func (r *record) note(clue clues, column int) {
	if !r.evidence.clues.has(clue) {
		r.evidence.clues |= clue
		*r.evidence.of(clue) = sighting{r.line, r.header.names[column], strings.Clone(r.text(column))}
	}
}

func (e *evidence) merge(later *evidence) {
	for i := range clueCount {
		if clue := clues(1) << i; later.clues.has(clue) && !e.clues.has(clue) {
			e.first[i] = later.first[i]
		}
	}
	e.clues |= later.clues
}

// conclude ends the search for clues, and fails if a doubt remains.
func (e *evidence) conclude(file string) error {
	refuse := func(clue clues, format string, args ...any) *fault.Error {
		s := e.of(clue)
		return invalid("%s line %d: column %s: %s %s", file, s.line, fault.Quote(s.column), fault.Quote(s.value), fmt.Sprintf(format, args...))
	}
	if e.clues.has(dayFirst | monthFirst) {
		return refuse(monthFirst, "has the month first, but %s has the day first", e.of(dayFirst)).
			Hint("--date-order dmy or --date-order mdy lists the rows that are the other way round")
	}
	if !e.clues.settles(e.clues & doubtfulDate) {
		return refuse(doubtfulDate, "may have the day or the month first; say which with --date-order dmy or --date-order mdy")
	}
	if e.clues&(decimalComma|doubtfulComma|manyGroups) == 0 {
		e.clues |= decimalPoint // with no comma in any number, they are as in JSON
	}
	for _, pair := range [][2]mark{{comma, point}, {point, comma}} {
		m, other := pair[0], pair[1]
		if e.clues.settles(e.clues & m.doubtful) {
			continue
		}
		beside := ""
		if e.clues.has(other.decimal) {
			beside = fmt.Sprintf(", beside %s", e.of(other.decimal))
		}
		return refuse(m.doubtful, `may have a decimal or a thousands mark%s; name the decimal mark with --decimal "," or --decimal "."`, beside).
			Hint("if the column does not hold numbers, --text keeps it as it is")
	}
	return nil
}
