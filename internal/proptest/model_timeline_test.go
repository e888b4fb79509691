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
)

// source is how a change came to be at its point.
type source int

const (
	fromCommand source = iota
	fromRow
	fromDump
)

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

// closesAt reports whether a period ends at a time, and neither a point nor a later period takes over.
func (tl timeline) closesAt(at moment) (closes bool) {
	if tl[at] != nil {
		return false
	}
	for _, start := range tl.points() {
		for _, c := range tl[start] {
			if start < at && at <= c.periodEnd {
				closes = at == c.periodEnd
			}
		}
	}
	return closes
}

// replay returns the state at a time, and shows each change the state that it finds.
func (tl timeline) replay(at moment, visit func(point moment, i int, found object)) (state object) {
	for _, edge := range tl.edges() {
		if edge > at {
			break
		}
		if tl.closesAt(edge) {
			state = nil
		}
		for i, c := range tl[edge] {
			visit(edge, i, state)
			if at < c.expiry() {
				state = c.apply(state)
			}
		}
	}
	return state
}

func (tl timeline) stateAt(at moment) object { return tl.replay(at, func(moment, int, object) {}) }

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
		isStated := tl.has(func(point moment, c change) bool { return point == edge && c.source != fromDump || c.until == edge })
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

// own returns the changes of a point, without the repeats that it holds.
func (tl timeline) own(at moment) []change {
	return filtered(tl[at], func(c change) bool { return !c.isRepeat })
}

func (tl timeline) add(at moment, changes ...change) { tl[at] = slices.Concat(tl[at], changes) }

// remove takes a point away, along with the repeats of its own changes.
func (tl timeline) remove(at moment) {
	for _, gone := range tl.own(at) {
		for point, changes := range tl {
			tl[point] = filtered(changes, func(c change) bool { return c.serial != gone.serial })
		}
	}
	delete(tl, at)
}
