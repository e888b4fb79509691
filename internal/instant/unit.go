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
func (u Unit) After(t Time, zone Zone) (Time, error) {
	if u == InSeconds {
		return Of(t.Std().Truncate(time.Second).Add(time.Second)), nil
	}
	// Days differ in length, so the zone has to say when the next one starts.
	day, err := time.Parse(time.DateOnly, zone.Format(t)[:len(time.DateOnly)])
	if err != nil {
		return None, err
	}
	switch u {
	case InYears:
		day = day.AddDate(1, 0, 0)
	case InMonths:
		day = day.AddDate(0, 1, 0)
	default:
		day = day.AddDate(0, 0, 1)
	}
	return zone.Parse(day.Format(time.DateOnly))
}
