// Package picture draws the history of one entity in two dimensions: valid time
// across, recorded time up, and a cell for each state.
//
// Both axes are ordinal: a column for each valid time and a row for each recorded
// time, or for each band of them if there are too many.
//
// A [Plot] draws one number of that history instead, on axes that are to scale.
package picture

import (
	"fmt"
	"time"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/timeline"
)

// Picture is the history of one entity. The state at valid time V as recorded at
// R is that of the greatest snapshot by (Valid, Recorded, Seq) among those with
// Valid <= V and Recorded <= R. A snapshot whose State does not exist is an end.
type Picture struct {
	Title     string
	Snapshots []timeline.Entry // sorted by (Recorded, Seq)
	Fields    []string         // the top-level fields to show, in order
	Zone      instant.Zone
}

func (p Picture) title() string { return printable.Escape(p.Title) }

func (p Picture) summary() string {
	return fmt.Sprintf("%s, times in %s", fault.Count(len(p.Snapshots), "snapshot"), p.Zone)
}

// when spells a time exactly, as a date alone if it is the start of one.
func when(t instant.Time, zone instant.Zone) string {
	if wall := zone.In(t); wall.Format(microsecondLayout) == "00:00:00.000000" {
		return wall.Format(time.DateOnly)
	}
	return zone.Format(t)
}

// origin says which snapshot s is.
func (p Picture) origin(s *timeline.Entry) []string {
	return []string{"valid " + when(s.Valid, p.Zone), "recorded " + when(s.Recorded, p.Zone), fmt.Sprint("seq ", s.Seq)}
}
