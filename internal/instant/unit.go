package instant

import "time"

// Unit is the last part of a time that was spelled out.
type Unit uint8

// The units. An until that is open, or not there, has none.
const (
	NoUnit    Unit = iota
	InSeconds      // 2024-01-31 23:59:59, and any other time of day
	InDays         // 2024-01-31
	InMonths       // 2024-01
	InYears        // 2024
)

// UnitOf returns the unit of a text such as 2024, 2024-01 or 2024-01-31, and InSeconds for any other.
func UnitOf(text string) Unit {
	const shape = "0000-00-00"
	if len(text) > len(shape) {
		return InSeconds
	}
	for i, c := range []byte(text) {
		if isDigit := '0' <= c && c <= '9'; c != shape[i] && (!isDigit || shape[i] == '-') {
			return InSeconds
		}
	}
	switch len(text) {
	case len("2006"):
		return InYears
	case len("2006-01"):
		return InMonths
	case len(shape):
		return InDays
	}
	return InSeconds
}

// onCalendar is for InDays and longer units.
func (u Unit) onCalendar() CalendarUnit {
	return [...]CalendarUnit{InDays: {days: 1}, InMonths: {months: 1}, InYears: {months: 12}}[u]
}

// After returns when the unit that holds t is over, in a zone.
func (u Unit) After(t Time, zone Zone) Time {
	if u <= InSeconds {
		return Of(t.Std().Truncate(time.Second).Add(time.Second))
	}
	_, last := zone.Around(t, u.onCalendar())
	return last + 1
}
