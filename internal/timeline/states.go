package timeline

import (
	"cmp"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Match is a run of valid times in which an entity's state meets some condition.
type Match struct {
	From, Until instant.Time
	// Patch corrects the state. Without one, the state only takes what an earlier patch carries forward.
	Patch doc.Object
}

// AmendMatches corrects the states that match, and keeps all others as they are: where a correction would
// carry forward into one, it gets a change that undoes that. The matches are in order. The first has a
// patch, which goes to the point in force at a time. It returns how many states the patches changed.
func (t *Timeline) AmendMatches(matches []Match, at instant.Time, step Step) (corrected int64, err error) {
	t.evaluate()
	before := make([]Entry, len(t.nodes))
	for i, n := range t.nodes {
		before[i] = Entry{Valid: n.at, State: n.state}
	}
	for at = max(matches[0].From, t.edgeInForce(at)); at != instant.Forever; at = t.nextEdge(at) {
		for len(matches) > 0 && matches[0].Until <= at {
			matches = matches[1:]
		}
		i, _ := slices.BinarySearchFunc(before, at+1, func(e Entry, at instant.Time) int { return cmp.Compare(e.Valid, at) })
		want := before[max(i-1, 0)].State
		step.restores = len(matches) == 0 || at < matches[0].From
		step.heldUntil = instant.None
		if len(matches) > 1 && matches[1].Patch.Exists() { // which is made from the state as it was
			step.heldUntil = matches[0].Until
		}
		if !step.restores {
			if !matches[0].Patch.Exists() {
				continue
			}
			if t.inForce(at).sharedUntil() != instant.None {
				step.heldUntil = reachOfFirst(matches)
			}
			was := want
			want = was.Merge(matches[0].Patch)
			if want != was && (corrected == 0 || at == matches[0].From) {
				corrected++
			}
		}
		if err := t.amendTo(at, want, step); err != nil {
			return 0, err
		}
	}
	return corrected, nil
}

// reachOfFirst returns up to when the patch of the first match is to carry forward.
func reachOfFirst(matches []Match) instant.Time {
	until := matches[0].Until
	for _, next := range matches[1:] {
		if next.From != until || next.Patch.Exists() {
			break
		}
		until = next.Until
	}
	return until
}

// statesToRestore returns the states at which steps that restore start, if a point or an expiry is still there.
func (t *Timeline) statesToRestore(steps []Step) map[instant.Time]doc.Object {
	states := map[instant.Time]doc.Object{}
	for _, s := range steps {
		if s.restores && t.IsEdge(s.At) {
			states[s.At] = t.stateAt(s.At)
		}
	}
	return states
}

// edgeInForce returns the last point or expiry at or before a time, or None.
func (t *Timeline) edgeInForce(at instant.Time) instant.Time {
	return max(t.PointInForce(at), t.lastEdgeBy(at).at)
}

// nextEdge returns the first point or expiry after a time that is spelled out, or Forever.
func (t *Timeline) nextEdge(after instant.Time) instant.Time {
	t.evaluate()
	for _, n := range t.between(after+1, instant.Forever) {
		if n.isEdge() {
			return n.at
		}
	}
	return instant.Forever
}

// amendTo adds the least change that gives a state at a time, unless that is the state already.
func (t *Timeline) amendTo(at instant.Time, want doc.Object, step Step) error {
	state := t.stateAt(at)
	if state == want {
		return nil
	}
	step.At, step.Index = at, len(t.steps)
	change := leastChange(state, want)
	step.Change.Kind, step.Change.Data = change.Kind, change.Data
	return t.correct(step)
}

// leastChange returns the change that makes one state of another, which is a patch if that will do.
func leastChange(from, to doc.Object) Change {
	if patch := patchBetween(from, to); from.Exists() && to.Exists() && from.Merge(patch) == to { // a patch cannot set a null
		return Change{Kind: Patch, Data: patch}
	}
	return StateChange(to)
}
