package instant

import (
	"strings"
	"time"
)

// Unit is the last part of a time that was spelled out.
type Unit uint8

// The units. An until that is open, or not there, has none.
const (
	NoUnit     Unit = iota
	InSeconds       // 2024-01-31 23:59:59, and any other time of day
	InDays          // 2024-01-31
	InMonths        // 2024-01
	InYears         // 2024
	InWeeks         // 2024-W05
	InQuarters      // 2024-Q1
)

// UnitOf returns the unit of a text such as 2024, 2024-01 or 2024Q1, and InSeconds for any other.
func UnitOf(text string) Unit {
	var shape [len("2006-01-02")]byte
	text = Standard(text)
	if len(text) > len(shape) {
		return InSeconds
	}
	for i, c := range []byte(text) {
		shape[i] = c
		if '0' <= c && c <= '9' {
			shape[i] = '0'
		}
	}
	switch string(shape[:len(text)]) {
	case "0000":
		return InYears
	case "0000-Q0":
		return InQuarters
	case "0000-00":
		return InMonths
	case "0000-W00":
		return InWeeks
	case "0000-00-00":
		return InDays
	}
	return InSeconds
}

// UnitNamed returns the day, week, month, quarter or year, in any letter case, or else NoUnit.
func UnitNamed(name string) Unit {
	return map[string]Unit{"day": InDays, "week": InWeeks, "month": InMonths, "quarter": InQuarters, "year": InYears}[strings.ToLower(name)]
}

// length is for InDays and longer units.
func (u Unit) length() length {
	return [...]length{InDays: {days: 1}, InWeeks: {days: 7}, InMonths: {months: 1}, InQuarters: {months: 3}, InYears: {months: 12}}[u]
}

// After returns when the unit that holds t is over, in a zone.
func (u Unit) After(t Time, zone Zone) Time {
	if u <= InSeconds {
		return Of(t.Std().Truncate(time.Second).Add(time.Second))
	}
	_, last := zone.Around(t, u)
	return last + 1
}
