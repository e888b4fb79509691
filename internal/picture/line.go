package picture

import (
	"math"
	"slices"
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
}

// linesOf returns a line for the points of each version, and the values in them that are no numbers.
// An earlier line ends where the last has a point that it lacks: of that time it knew nothing yet.
func linesOf(versions [][]point, times timeScale) (lines []line, others []doc.Value) {
	latest := versions[len(versions)-1]
	for _, points := range versions {
		end := times.until
		if next := slices.IndexFunc(latest, func(p point) bool { return p.valid > points[len(points)-1].valid }); next >= 0 {
			end = min(end, latest[next].valid)
		}
		var l line
		for i, p := range points {
			s := step{from: max(p.valid, times.from), until: end}
			if i+1 < len(points) {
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
		lines = append(lines, l)
	}
	return lines, others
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
		s := step{max(l[0].from, other[0].from), min(l[0].until, other[0].until), l[0].value - other[0].value}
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
