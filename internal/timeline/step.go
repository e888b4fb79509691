package timeline

import (
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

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
	Reads  doc.Shape // see [Asked.Reads]

	rowEnd     instant.Time // see [Timeline.Place]
	heldUntil  instant.Time // see [Asked.Until]
	restores   bool         // see [Asked.Restores]
	isReplayed bool         // so a register that is no longer last takes the verb that its position calls for
}

// Asked is what a step asked for, beyond the change that it gave. A replay needs it.
type Asked struct {
	Verb       Verb
	Index      int
	At, MoveTo instant.Time // At is None unless the step moves its point
	// Until is that of its change. An amendment cannot ask for one, and has here where it stops holding through
	// dumps, or None: if every other row is corrected, each would otherwise be held and undone at all later ones.
	// An until that the amendment inherits is cut short there too.
	Until instant.Time
	// FirstRewrite is, in a repair, the [Log.NextRewrite] with which the entity began.
	FirstRewrite int
	// Restores is set if the change only keeps a state as it was before the event. A replay works it out anew.
	Restores bool
	// Reads names the fields of the state from which a program computed the change, or is [WholeState].
	// The program is not kept, so a replay has to find them as they were.
	Reads doc.Shape
}

// WholeState is the [Asked.Reads] of a program that may read any field.
const WholeState doc.Shape = "[]"

// Request is a step as a user spelled it, in flags or in a line of a file.
type Request struct {
	Verb                           Verb
	At, Until, MoveTo              instant.Time // At is None for the state in force
	HasData, Replace, End, Retract bool
}

// Kind returns the kind of change that is asked for, which is none for a move alone.
func (r *Request) Kind() Kind {
	switch {
	case r.Retract:
		return Retract
	case r.End:
		return End
	case r.Replace:
		return Replace
	case r.HasData:
		return Patch
	}
	return 0
}

// Check refuses a step that says nothing, or contradicts itself. Its messages
// pass each key of a step, such as move_to, through spell.
func (r *Request) Check(spell func(key string) string) error {
	given := map[string]bool{
		"amend": r.Verb == Amend, "until": r.Until != instant.None, "move_to": r.MoveTo != instant.None,
		"data": r.HasData, "replace": r.Replace, "end": r.End, "retract": r.Retract,
	}
	for _, excludes := range [][]string{
		{"amend", "until", "move_to", "retract"},
		{"retract", "data", "replace", "end", "until", "move_to"},
		{"end", "data", "replace"},
		{"move_to", "until"},
	} {
		for _, other := range excludes[1:] {
			if given[excludes[0]] && given[other] {
				return fault.New(fault.Invalid, "%s and %s do not go together", spell(excludes[0]), spell(other))
			}
		}
	}
	switch {
	case r.Verb == Recreate && r.At == instant.None:
		return fault.New(fault.Invalid, "recreate needs %s", spell("valid_at"))
	case r.Replace && !r.HasData:
		return fault.New(fault.Invalid, "%s needs %s", spell("replace"), spell("data"))
	case r.Kind() == 0 && !given["move_to"]:
		return fault.New(fault.Invalid, "there is nothing to write: give %s or %s", spell("data"), spell("end"))
	case given["until"] && r.Until <= r.At:
		return fault.New(fault.Invalid, "%s is not after the valid time", spell("until"))
	case given["move_to"] && r.MoveTo == r.At:
		return fault.New(fault.Invalid, "%s names the time at which the point already is", spell("move_to"))
	}
	return nil
}
