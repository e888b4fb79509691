package timeline

import (
	"slices"

	"asof/internal/instant"
)

// PlaceSteps returns the steps of an event, with a time for each amendment that names none.
// The error is a [Conflict].
func (t *Timeline) PlaceSteps(steps []Step, now instant.Time) (placed []Step, err error) {
	for _, s := range steps {
		own := []Step{s}
		if s.At == instant.None {
			own, err = t.amendPresent(s, now)
		}
		if err != nil {
			return nil, err
		}
		placed = append(placed, own...)
	}
	return placed, nil
}

// amendPresent returns the steps that correct the row of the history which is in force now, from its start.
func (t *Timeline) amendPresent(amendment Step, now instant.Time) ([]Step, error) {
	edge := t.edgeInForce(now)
	amendment.At = now
	switch {
	case edge == instant.None:
		return nil, &Conflict{NoPoint, amendment, now}
	case !t.Answer(now).Exists():
		return nil, &Conflict{NoState, amendment, edge}
	case amendment.Change.Kind == End: // which does not hold through dumps
		amendment.At = edge
	default:
		amendment.At = t.rowStart(now)
		if t.inForce(amendment.At).sharedUntil() == instant.None { // else it is repeated at the dumps too
			amendment.At = max(amendment.At, t.lastOverrulingDump(&amendment.Change, now))
		}
	}
	if t.HasPoint(amendment.At) {
		return []Step{amendment}, nil
	}
	// The row starts where something expires, so it needs a point. That would stop
	// at the next dump, so any such dump gets the amendment, which holds through the rest.
	insertion := amendment
	insertion.Verb = Recreate
	if edge == insertion.At {
		return []Step{insertion}, nil
	}
	points := t.Points()
	next, _ := slices.BinarySearch(points, insertion.At)
	amendment.At = points[next]
	return []Step{insertion, amendment}, nil
}

// lastOverrulingDump returns the last dump up to a time at which a repeat would stop an earlier amendment, or None.
func (t *Timeline) lastOverrulingDump(amendment *Change, at instant.Time) instant.Time {
	names := slices.Collect(amendment.Data.Shape.Names())
	overrules := func(repeat Change) bool {
		return amendment.Kind != Patch || slices.ContainsFunc(names, repeat.gives)
	}
	for _, dump := range slices.Backward(t.dumps) {
		if dump.Valid <= at && slices.ContainsFunc(t.pointOfDump(dump.Valid).repeats, overrules) {
			return dump.Valid
		}
	}
	return instant.None
}

// rowStart returns from when the state at a time has held, but for dumps that repeated it.
// There must be such a state.
func (t *Timeline) rowStart(at instant.Time) instant.Time {
	after, _ := t.find(at + 1)
	i := after - 1
	for !t.shows(i) && t.nodes[i].periodEnds == 0 {
		i--
	}
	return t.nodes[i].at
}
