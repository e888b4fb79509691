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

// After returns when the unit that holds t is over, in a zone.
func (u Unit) After(t Time, zone Zone) Time {
	if u <= InSeconds {
		return Of(t.Std().Truncate(time.Second).Add(time.Second))
	}
	_, last := zone.Around(t, [...]CalendarUnit{InDays: {days: 1}, InMonths: {months: 1}, InYears: {months: 12}}[u])
	return last + 1
}
