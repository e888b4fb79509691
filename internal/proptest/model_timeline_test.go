package proptest

import (
	"maps"
	"slices"
)

type kind int

const (
	patch kind = iota
	replace
	end
	retraction // only in statements
)

// source is how a change came to be at its point.
type source int

const (
	fromCommand source = iota
	fromRow
	fromDump
	fromHold // an amendment or a repeat that holds through the dump here
)

func (s source) isOfDump() bool { return s == fromDump || s == fromHold }

// content is what a change says.
type content struct {
	kind      kind
	data      object
	periodEnd moment // set if it is a row with an until column
}

func (c content) apply(state object) object {
	switch c.kind {
	case patch:
		return merged(state, c.data)
	case replace:
		return c.data
	default:
		return nil
	}
}

type change struct {
	content
	source   source
	until    moment
	isRepeat bool
	serial   int   // shared with its repeats, and kept by a move
	commits  []int // that gave it, and that moved it

	keeps        []string // the fields that a row leaves as they were corrected
	isInsideOpen bool     // its period came in one file with an open one before it
}

func (c change) apply(state object) object {
	if len(c.keeps) == 0 {
		return c.content.apply(state)
	}
	return withFields(c.content.apply(state), state, c.keeps)
}

func (c change) expiry() moment {
	if c.until == unset {
		return forever
	}
	return c.until
}

// timeline has the changes at each point. Lists are shared between copies, so
// they are replaced and never edited.
type timeline map[moment][]change

func (tl timeline) points() []moment { return slices.Sorted(maps.Keys(tl)) }

func (tl timeline) has(test func(point moment, c change) bool) bool {
	for point, changes := range tl {
		if slices.ContainsFunc(changes, func(c change) bool { return test(point, c) }) {
			return true
		}
	}
	return false
}

// edges returns every time at which the state may change.
func (tl timeline) edges() []moment {
	var edges []moment
	for point, changes := range tl {
		edges = append(edges, point)
		for _, c := range changes {
			edges = append(edges, c.until, c.periodEnd)
		}
	}
	edges = filtered(edges, moment.isFinite)
	slices.Sort(edges)
	return slices.Compact(edges)
}

func (tl timeline) lastEdge() moment { return slices.Max(append(tl.edges(), unset)) }

// replay returns the state at a time, and the times up to it at which the end of a period
// made the entity absent. It shows each change the state that it finds.
func (tl timeline) replay(at moment, visit func(point moment, i int, found object)) (state object, closings []moment) {
	var periods running
	for _, edge := range tl.edges() {
		if edge > at {
			break
		}
		var isClosed bool
		if state, isClosed = periods.arrive(tl, edge, state); isClosed {
			closings = append(closings, edge)
		}
		for i, c := range tl[edge] {
			visit(edge, i, state)
			if at < c.expiry() {
				state = c.apply(state)
			}
		}
	}
	return state, closings
}

func (tl timeline) stateAt(at moment) object {
	state, _ := tl.replay(at, func(moment, int, object) {})
	return state
}

func (tl timeline) closesAt(at moment) bool {
	_, closings := tl.replay(at, func(moment, int, object) {})
	return slices.Contains(closings, at)
}

// arrivingAt returns the state that the first change of a point finds.
func (tl timeline) arrivingAt(at moment) (state object) {
	tl.replay(at, func(point moment, i int, found object) {
		if point == at && i == 0 {
			state = found
		}
	})
	return state
}

// span is a row of a history.
type span struct {
	from, until moment
	state       object
}

// spans returns a span for each point and expiry. A dump or the end of a period
// starts one only where the state changes.
func (tl timeline) spans() (spans []span) {
	var before object
	for _, edge := range tl.edges() {
		state := tl.stateAt(edge)
		isStated := tl.has(func(point moment, c change) bool { return point == edge && !c.source.isOfDump() || c.until == edge })
		if isStated || !same(state, before) {
			if len(spans) > 0 {
				spans[len(spans)-1].until = edge
			}
			spans = append(spans, span{edge, forever, state})
		}
		before = state
	}
	return spans
}

// matters reports whether a time is an edge, and not just that of a dump which changes nothing.
func (tl timeline) matters(at moment) bool {
	return slices.ContainsFunc(tl.spans(), func(s span) bool { return s.from == at }) ||
		tl.has(func(_ moment, c change) bool { return c.periodEnd == at })
}

// own returns the changes of a point, without the repeats that it holds.
func (tl timeline) own(at moment) []change {
	return filtered(tl[at], func(c change) bool { return !c.isRepeat })
}

// remove takes a point away, along with the repeats of its own changes.
func (tl timeline) remove(at moment) {
	for _, gone := range tl.own(at) {
		for point, changes := range tl {
			tl[point] = filtered(changes, func(c change) bool { return c.serial != gone.serial })
		}
	}
	maps.DeleteFunc(tl, func(point moment, changes []change) bool { return point == at || len(changes) == 0 })
}
