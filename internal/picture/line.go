package picture

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"asof/internal/doc"
	"asof/internal/instant"
)

// line is the steps of a number, in order. A state holds until the next, so nothing slopes.
type line []step

// step is a value from one valid time until another.
type step struct {
	from, until instant.Time
	value       float64
	// isHeld is set past the period that a version has points for, where its last value merely goes on.
	isHeld bool
}

// lineOf returns the line for the points of a version, and the values in it that are no numbers.
//
// A version has points until the latest has one that it lacks. From there it is held for as long as it
// was the register's word: with 100 from 2020, and 50 from 2022 booked in 2025, it says 100 until 2025.
func lineOf(v version, points, latest []point, times timeScale) (l line, others []doc.Value) {
	last := points[len(points)-1]
	heldFrom, end := endOf(latest), times.until
	if next := slices.IndexFunc(latest, func(p point) bool { return p.valid > last.valid }); next >= 0 {
		heldFrom = latest[next].valid
		if reach := max(heldFrom, v.until); reach > times.from { // or else it would not show at all
			end = min(end, reach)
		}
	}
	points = append(slices.Clip(points), point{heldFrom, last.value})
	for i, p := range points {
		s := step{from: max(p.valid, times.from), until: end, isHeld: i == len(points)-1}
		if !s.isHeld {
			s.until = min(end, points[i+1].valid)
		}
		value, isNumber := numberIn(p.value)
		switch {
		case s.from >= s.until:
		case isNumber:
			s.value = value
			l = append(l, s)
		case p.value.Kind() != doc.KindNull:
			others = append(others, p.value)
		}
	}
	return l, others
}

// endOf returns the time at which the last of some points has lasted as long as they usually do.
func endOf(points []point) instant.Time {
	var gaps []instant.Time
	for i := 1; i < len(points); i++ {
		gaps = append(gaps, points[i].valid-points[i-1].valid)
	}
	usual := instant.Time(30 * instant.Day)
	if len(gaps) > 0 {
		slices.Sort(gaps)
		usual = gaps[(len(gaps)-1)/2]
	}
	return points[len(points)-1].valid + usual
}

// heldFrom returns the index of the first step that is held, or else the number of steps.
func (l line) heldFrom() int { return sort.Search(len(l), func(i int) bool { return l[i].isHeld }) }

// liesUnder reports whether another line has the same value wherever this one has any.
func (l line) liesUnder(other line) bool {
	var uncovered instant.Time
	for _, s := range l {
		uncovered += s.until - s.from
	}
	for _, s := range l.minus(other) {
		if s.value == 0 {
			uncovered -= s.until - s.from
		}
	}
	return uncovered == 0
}

// numberIn takes text that spells a number too, as --where and sums do.
func numberIn(v doc.Value) (number float64, ok bool) {
	const largest = 1e300 // leaves room to subtract, and to round an axis up
	if v.Kind() == doc.KindText {
		v = doc.SpelledNumber(v.Plain())
	}
	number, err := strconv.ParseFloat(string(v), 64)
	return number, err == nil && math.Abs(number) <= largest
}

// minus returns the difference between two lines, wherever both have a value.
func (l line) minus(other line) (difference line) {
	for len(l) > 0 && len(other) > 0 {
		s := step{max(l[0].from, other[0].from), min(l[0].until, other[0].until), l[0].value - other[0].value, l[0].isHeld}
		if s.from < s.until {
			difference = append(difference, s)
		}
		if l[0].until == s.until {
			l = l[1:]
		} else {
			other = other[1:]
		}
	}
	return difference
}
