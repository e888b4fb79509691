package timeline

import (
	"asof/internal/doc"
	"asof/internal/instant"
)

// A projection's timeline has a point for each snapshot of its source, which
// simply holds the projected state. So the same Settle finds the fewest snapshots
// that give those states, for a new write and for a new version alike.

// Hold makes sure that there is a point which keeps the state that the restored
// snapshots give at a time. It stands for a source snapshot that has not changed.
func (t *Timeline) Hold(at instant.Time) {
	n := t.nodeAt(at)
	t.setState(n, n.answer)
}

// Follow gives the timeline the projected state for a snapshot of its source.
func (t *Timeline) Follow(source *Entry, state doc.Object, eventType string) {
	step := Step{Verb: Recreate, At: source.Valid, Origin: source.Origin, Change: Change{EventType: eventType}}
	switch source.Operation {
	case NewToInsert, UpdateToAppend:
		step.Verb = Register
	case UpdateToAmend:
		step.Verb = Amend
	default:
		step.Change.EventType, step.Index = source.SubEventType, source.SubEventIndex
	}
	t.steps = append(t.steps, step)
	n := t.nodeAt(source.Valid)
	n.step = len(t.steps)
	t.setState(n, state)
	n.changes[0].EventType = step.Change.EventType
}

func (t *Timeline) setState(n *node, state doc.Object) {
	t.clear(n)
	t.add(n, change{Change: StateChange(state)})
}
