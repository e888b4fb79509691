package timeline

import (
	"asof/internal/doc"
	"asof/internal/instant"
)

// An amendment that names no time corrects the row of the history that is in force now, all of it.

// Place gives such an amendment its times, and leaves other steps alone.
func (t *Timeline) Place(s *Step, now instant.Time) *Conflict {
	if s.At != instant.None {
		return nil
	}
	s.At = now
	switch edge := t.edgeInForce(now); {
	case edge == instant.None:
		return &Conflict{NoPoint, *s, now}
	case !t.stateAt(now).Exists():
		return &Conflict{NoState, *s, edge}
	case s.Change.Kind == End: // which does not hold through dumps
		s.At = edge
	default:
		s.At, s.rowEnd = t.rowAround(now)
	}
	s.Verb = t.verbToCorrect(s.At)
	return nil
}

// rowAround returns the period of the history's row at a time. There must be one.
func (t *Timeline) rowAround(at instant.Time) (from, until instant.Time) {
	after, _ := t.find(at + 1)
	first := after - 1
	for !t.shows(first) {
		first--
	}
	return t.nodes[first].at, t.nextShown(after)
}

// applyThroughRow applies a step, and again wherever the rest of its row has undone it, as a period that resumes does.
func (t *Timeline) applyThroughRow(s Step) error {
	if s.rowEnd == instant.None {
		return t.apply(s)
	}
	err := t.correct(s)
	for s.At = t.nextEdge(s.At); err == nil && s.At < s.rowEnd; s.At = t.nextEdge(s.At) {
		if state := t.stateAt(s.At); s.Change.Apply(state) != state {
			err = t.correct(s)
		}
	}
	return err
}

// correct applies a step as the correction of a point or an expiry.
func (t *Timeline) correct(s Step) error {
	if !s.restores && t.needsPointToHold(s.At) {
		point := s
		point.Verb, point.Change.Kind, point.Change.Data = Recreate, Patch, doc.Empty
		if err := t.apply(point); err != nil {
			return err
		}
	}
	s.Verb = t.verbToCorrect(s.At)
	return t.apply(s)
}

// needsPointToHold reports whether a state starts at an expiry that has dumps after it.
// Only an amendment holds through those, so a correction first makes an empty point to amend.
func (t *Timeline) needsPointToHold(at instant.Time) bool {
	return len(dumpsFrom(t.dumps, at+1)) > 0 && !t.HasPoint(at) && t.stateAt(at).Exists()
}

// verbToCorrect returns the verb for a correction at a point, or at an expiry, which has none to add to.
func (t *Timeline) verbToCorrect(at instant.Time) Verb {
	if t.HasPoint(at) {
		return Amend
	}
	return Recreate
}
