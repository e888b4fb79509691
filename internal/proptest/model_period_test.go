package proptest

import (
	"maps"
	"slices"
)

// period returns the change that starts a period at a point, or nil.
func (tl timeline) period(at moment) *change {
	for _, c := range slices.Backward(tl[at]) {
		if c.periodEnd != unset {
			return &c
		}
	}
	return nil
}

// running is the periods that have started and may still count, the innermost last.
type running []runningPeriod

type runningPeriod struct {
	*change
	interrupted object // the state when a shorter period started inside it
}

// arrive returns the state that the changes at an edge find, once periods have ended
// and started there, and whether the entity is absent because one ended.
func (periods *running) arrive(tl timeline, edge moment, state object) (_ object, isClosed bool) {
	var previous object // what the period before said
	if last := len(*periods) - 1; last >= 0 {
		inner := (*periods)[last]
		previous = inner.data
		if inner.periodEnd == edge {
			*periods = (*periods)[:last]
			if last > 0 && state != nil && (*periods)[last-1].interrupted != nil {
				outer := (*periods)[last-1]
				state, previous = withFields(state, outer.interrupted, namesOf(inner.data, outer.data)), outer.data
			} else if tl[edge] == nil {
				return nil, true
			}
		}
	}
	next := tl.period(edge)
	if next == nil {
		return state, false
	}
	if last := len(*periods) - 1; last >= 0 {
		(*periods)[last].interrupted = state
	}
	*periods = filtered(*periods, func(p runningPeriod) bool { return p.periodEnd > next.periodEnd })
	if len(*periods) == 1 && (*periods)[0].periodEnd == forever && !next.isInsideOpen {
		*periods = nil
	}
	*periods = append(*periods, runningPeriod{change: next})
	if state != nil {
		state = withFields(state, nil, namesOf(previous))
	}
	return state, false
}

// makeRoomFor ends the periods that a new one at their point replaces. A correction
// stays, and so does what an earlier row said of the fields that were corrected.
func (tl timeline) makeRoomFor(at moment, next change) {
	var kept []change
	for _, c := range tl[at] {
		if c.periodEnd != unset && c.source == fromRow {
			if len(next.keeps) == 0 {
				continue
			}
			c.kind, c.data = patch, withFields(nil, c.data, next.keeps)
		}
		c.periodEnd = unset
		kept = append(kept, c)
	}
	tl[at] = kept
}

// moveBorder removes the stored period from the old end of a row's period, if the file
// starts a new one at the new end, and covers the stored one without a row at its start.
func (e *edit) moveBorder(file []row, from, to moment) {
	startsAt := func(at moment) int { return slices.IndexFunc(file, func(r row) bool { return r.valid == at }) }
	displaced, next := e.timeline.period(from), startsAt(to)
	if displaced == nil || next < 0 || e.timeline.period(to) != nil || startsAt(from) >= 0 {
		return
	}
	covered := from
	for _, r := range file {
		if r.valid <= covered {
			covered = max(covered, r.periodEnd)
		}
	}
	if covered < displaced.periodEnd {
		return
	}
	e.seen.note("a border moves")
	ofOtherFeeds := filtered(e.timeline.own(from), func(c change) bool {
		return c.source != fromCommand && c.periodEnd == unset && c.until == unset
	})
	e.noteVerb(recreate, from, unset)
	e.retract(from)
	for _, c := range ofOtherFeeds {
		c.keeps = nil
		e.add(from, c)
	}
	e.moveBorder(file, displaced.periodEnd, file[next].periodEnd)
}

func namesOf(objects ...object) (names []string) {
	for _, o := range objects {
		names = slices.AppendSeq(names, maps.Keys(o))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// withFields returns an object in which some fields are as another has them, or lacks them.
func withFields(o, from object, names []string) object {
	isNamed := func(name string) bool { return slices.Contains(names, name) }
	return joined(keeping(o, func(name string) bool { return !isNamed(name) }), keeping(from, isNamed))
}
