package proptest

import (
	"errors"
	"maps"
	"slices"
)

// The reasons for which the model refuses a write.
var (
	errRewritesPast = errors.New("conflict: a register rewrites the past")
	errNoPoint      = errors.New("conflict: no point to correct")
	errMovesExpiry  = errors.New("conflict: a move of what expires or repeats")
	errMovesOverEnd = errors.New("conflict: a move over an end")
	errFragment     = errors.New("conflict: a fragment reappears")
	errTooOld       = errors.New("conflict: recorded too early")
	errContradicts  = errors.New("conflict: something else was recorded at that time")
	errRevives      = errors.New("conflict: a row would bring back part of an ended entity")
	errDuplicate    = errors.New("duplicate rows disagree")
)

type verb string

const (
	register verb = "register"
	amend    verb = "amend"
	recreate verb = "recreate"
	retract  verb = "retract"
	move     verb = "move"
)

// step is one edit of one entity. A move has a change only if it has data.
type step struct {
	id         string
	verb       verb
	at, moveTo moment
	change
}

// apply edits the timeline, and reports whether the step had an until, given or taken.
func (e *edit) apply(s step) (isBounded bool, err error) {
	tl := e.timeline
	switch {
	case s.verb == register && s.at <= tl.lastEdge():
		return false, errRewritesPast
	case s.verb != register && s.verb != recreate && tl[s.at] == nil:
		return false, errNoPoint
	case s.verb == move:
		return false, e.move(s)
	case s.verb == retract:
		e.retract(s.at)
		return false, nil
	case s.verb == amend && s.until == unset:
		s.until = tl.sharedUntil(s.at)
	case s.verb == recreate && s.until == unset && tl[s.at] != nil:
		if period := tl.period(s.at); period != nil && s.kind != end {
			s.periodEnd, s.isInsideOpen = period.periodEnd, period.isInsideOpen
		}
		e.retract(s.at)
	}
	before := maps.Clone(tl)
	e.addChange(s.at, s.change)
	if s.verb == amend && s.until == unset && s.kind != end {
		e.holdThroughDumps(before, s)
	}
	return s.until != unset, nil
}

// sharedUntil returns the latest until of a point's own changes, if they all have one.
func (tl timeline) sharedUntil(at moment) moment {
	untils := mapped(tl.own(at), func(c change) moment { return c.until })
	if len(untils) == 0 || slices.Contains(untils, unset) {
		return unset
	}
	return slices.Max(untils)
}

// addChange adds a change, and its repeats if it has an until.
func (e *edit) addChange(at moment, c change) {
	tl := e.timeline
	if c.until == unset {
		e.add(at, c)
		return
	}
	exists := func(m moment) bool { return tl.stateAt(m) != nil }
	isInside := func(m moment) bool { return at < m && m < c.until }
	holders := filtered(tl.points(), isInside)
	if len(holders) == 0 && !slices.ContainsFunc(append(filtered(tl.edges(), isInside), at, c.until), exists) && !tl.isSuspendedAt(c.until) {
		if c.until != forever {
			e.add(c.until, change{content: content{kind: end}, serial: -c.serial})
		}
		c.until = unset
		e.add(at, c)
		return
	}
	if c.kind == patch {
		holders = filtered(holders, exists)
	}
	e.add(at, c)
	repeatAt := func(point moment) {
		c.isRepeat, c.source = true, fromCommand
		if slices.ContainsFunc(tl[point], func(c change) bool { return c.source == fromDump }) {
			c.source = fromHold
		}
		e.add(point, c)
	}
	for _, point := range holders {
		repeatAt(point)
	}
	for _, edge := range filtered(tl.edges(), isInside) {
		if state := tl.stateAt(edge); state != nil && !same(c.apply(state), state) {
			repeatAt(edge)
		}
	}
}

// isSuspendedAt reports whether the last change that holds at a time is an end that will expire.
func (tl timeline) isSuspendedAt(at moment) (isSuspended bool) {
	for _, edge := range filtered(tl.edges(), func(m moment) bool { return m <= at }) {
		isSuspended = isSuspended && !tl.closesAt(edge)
		for _, c := range tl[edge] {
			if c.expiry() > at {
				isSuspended = c.kind == end && c.until.isFinite()
			}
		}
	}
	return isSuspended
}

func (e *edit) move(s step) error {
	tl := e.timeline
	moved := tl.own(s.at)
	for _, c := range moved {
		isRepeated := tl.has(func(_ moment, other change) bool { return other.isRepeat && other.serial == c.serial })
		if c.until.isFinite() || c.periodEnd.isFinite() || isRepeated {
			return errMovesExpiry
		}
	}
	isEnd := func(c change) bool { return c.kind == end }
	for _, edge := range tl.edges() {
		isPassed := edge != s.at && min(s.at, s.moveTo) <= edge && edge <= max(s.at, s.moveTo)
		if isPassed && (tl.closesAt(edge) || tl[edge] != nil && slices.ContainsFunc(slices.Concat(tl[edge], moved), isEnd)) {
			return errMovesOverEnd
		}
	}
	e.retract(s.at)
	for _, c := range moved {
		c.source, c.commits = fromCommand, slices.Concat(c.commits, s.commits)
		e.add(s.moveTo, c)
	}
	if s.data != nil {
		e.add(s.moveTo, s.change)
	}
	return nil
}

// applySteps applies the steps of one event, and then checks the result.
func (e *edit) applySteps(event []step) error {
	tl := e.timeline
	before, isBounded := maps.Clone(tl), true
	for _, s := range event {
		hasUntil, err := e.apply(s)
		if err != nil {
			return err
		}
		isBounded = isBounded && hasUntil
	}
	if isBounded {
		return nil
	}
	hadEntity, _ := before.patches()
	_, fragments := tl.patches()
	if slices.ContainsFunc(fragments, func(serial int) bool { return slices.Contains(hadEntity, serial) }) {
		return errFragment
	}
	return nil
}

// patches returns the serials of the patches that find the entity at their own
// point, and of those that do not and so make a state of their fields alone.
func (tl timeline) patches() (withEntity, fragments []int) {
	for at, changes := range tl {
		tl.replay(at, func(point moment, i int, found object) {
			if point != at || changes[i].kind != patch || changes[i].isRepeat {
				return
			}
			overrules := func(later change) bool { return later.kind != patch && later.expiry() >= changes[i].expiry() }
			if found != nil {
				withEntity = append(withEntity, changes[i].serial)
			} else if !slices.ContainsFunc(changes[i+1:], overrules) {
				fragments = append(fragments, changes[i].serial)
			}
		})
	}
	return withEntity, fragments
}

// verbFor returns the verb that the position of an imported row calls for.
func (tl timeline) verbFor(at moment) verb {
	switch {
	case tl[at] != nil:
		return amend
	case at >= tl.lastEdge():
		return register
	default:
		return recreate
	}
}
