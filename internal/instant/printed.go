package instant

import "time"

// Printed is a set of the ways in which asof prints a time.
type Printed uint8

// The ways. Only SQL's date functions give the last two.
const (
	PrintedInstant Printed = 1 << iota // 2024-03-01T09:30:00+01:00
	PrintedDate                        // 2024-03-01
	PrintedClock                       // 2024-03-01 09:30:00
)

// ParsePrinted reads back a time that asof printed; one without an offset as if it were
// in UTC. The way is 0 for any other text, also for a 2024 that [Zone.Parse] would take.
func ParsePrinted(text string) (Time, Printed) {
	layout, way := time.RFC3339, PrintedInstant
	switch {
	case len(text) <= len(time.DateOnly):
		layout, way = time.DateOnly, PrintedDate
	case text[len(time.DateOnly)] == ' ':
		layout, way = time.DateTime, PrintedClock
	}
	t, err := time.Parse(layout, text)
	if err != nil || !Of(t).IsReal() {
		return None, 0
	}
	return Of(t), way
}
