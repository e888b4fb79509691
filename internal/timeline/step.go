package timeline

import "asof/internal/instant"

// Verb is what a step asks for.
type Verb uint8

// The verbs.
const (
	Register Verb = iota + 1 // a first point, or a new last one
	Amend                    // add to a point
	Recreate                 // take the place of a point, insert, move or retract one
)

func (v Verb) String() string { return [...]string{"", "register", "amend", "recreate"}[v] }

// Step is one part of an event.
type Step struct {
	Verb Verb
	At   instant.Time
	// Change has the Kind Retract to retract the point, and none to only move it.
	Change Change
	MoveTo instant.Time
	Index  int // among the steps of its event
	Origin Origin
}
