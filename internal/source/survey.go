package source

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"strings"

	"asof/internal/fault"
)

// survey is what the cells of a table, or of one batch, have shown.
type survey struct {
	dates   tally // of all time columns together
	times   timeDoubts
	columns []tally // of the data columns of an untyped table, by their place
	typed   []tally // of the text and the NaN in those of a grid
}

// tally counts the traits of some cells.
type tally struct {
	column *dataColumn // nil if there were none
	seen   traits
	counts [traitCount]int
	first  []sighting // of each of the quoted traits, in file order
}

// quoted are the traits of which a refusal gives an example.
const quoted = decimalComma | doubtful | dayFirst | monthFirst | doubtfulDate

// sighting is a cell, for a message.
type sighting struct {
	traits       traits
	line         int
	column, cell string
}

func (s sighting) String() string { return fmt.Sprintf("%s on line %d", fault.Quote(s.cell), s.line) }

func (s sighting) refuse(file, format string, args ...any) *fault.Error {
	return invalid("%s line %d: column %s: %s %s", file, s.line, fault.Quote(s.column), fault.Quote(s.cell), fmt.Sprintf(format, args...))
}

// note counts a cell of a record.
func (t *tally) note(cell traits, r *record, column int) {
	if (cell &^ t.seen).has(quoted) {
		t.first = append(t.first, sighting{cell, r.line, r.header.nameOf(column), strings.Clone(r.text(column))})
	}
	t.add(cell)
}

func (t *tally) add(cell traits) {
	t.seen |= cell
	for rest := uint32(cell); rest != 0; rest &= rest - 1 {
		t.counts[bits.TrailingZeros32(rest)]++
	}
}

// count adds up the counts of the traits.
func (t *tally) count(of traits) (n int) {
	for i, count := range t.counts {
		if of.has(1 << i) {
			n += count
		}
	}
	return n
}

// isMostly reports whether over half of the cells with a value have one of the traits.
func (t *tally) isMostly(of traits) bool { return 2*t.count(of) > t.count(number|boolean|otherText) }

// example returns the first cell with one of the traits.
func (t *tally) example(of traits) sighting {
	for _, s := range t.first {
		if s.traits.has(of) {
			return s
		}
	}
	return sighting{}
}

func (t *tally) merge(later *tally) {
	for _, s := range later.first {
		if (s.traits &^ t.seen).has(quoted) {
			t.first = append(t.first, s)
		}
	}
	t.column, t.seen = cmp.Or(t.column, later.column), t.seen|later.seen
	for i, count := range later.counts {
		t.counts[i] += count
	}
}

// tallies yields the columns that have had a cell, with their places.
func (s *survey) tallies() iter.Seq2[int, *tally] {
	return func(yield func(int, *tally) bool) {
		for i := range s.columns {
			if s.columns[i].column != nil && !yield(i, &s.columns[i]) {
				return
			}
		}
	}
}

// widen makes room for the tallies of that many columns.
func (s *survey) widen(columns int) { s.columns = widen(s.columns, columns) }

func (s *survey) noteTyped(c *dataColumn, cell traits) {
	s.typed = widen(s.typed, c.column+1)
	s.typed[c.column].column = c
	s.typed[c.column].add(cell)
}

func (s *survey) merge(later *survey) {
	s.dates.merge(&later.dates)
	for _, doubt := range later.times {
		s.times.add(doubt)
	}
	s.columns, s.typed = mergeEach(s.columns, later.columns), mergeEach(s.typed, later.typed)
}

func mergeEach(tallies, later []tally) []tally {
	tallies = widen(tallies, len(later))
	for i := range later {
		tallies[i].merge(&later[i])
	}
	return tallies
}

// dateOrder returns dayFirst or monthFirst, for the dates that do not show it themselves.
func (s *survey) dateOrder(file string, given traits) (traits, error) {
	dates := &s.dates
	switch shown := (given | dates.seen) & (dayFirst | monthFirst); {
	case shown == dayFirst|monthFirst:
		return dayFirst, dates.example(monthFirst).refuse(file, "has the month first, but %s has the day first", dates.example(dayFirst)).
			Hint("--date-order dmy or --date-order mdy lists the rows that are the other way round")
	case shown == 0 && dates.seen.has(doubtfulDate):
		return dayFirst, dates.example(doubtfulDate).refuse(file, "may have the day or the month first; say which with --date-order dmy or --date-order mdy")
	default:
		return cmp.Or(shown, dayFirst), nil
	}
}
