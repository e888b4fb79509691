package proptest

import (
	"math/big"
	"slices"
)

// statement is something that was said at a point. It is remembered when the point goes.
type statement struct {
	change
	recorded moment
	commit   int
	byHand   bool
}

// saidAt returns the statements at a point, but for repeats that have gone with their origin.
func (tl timeline) saidAt(at moment, all []statement) []statement {
	return filtered(all, func(s statement) bool {
		return !s.isRepeat || slices.ContainsFunc(tl[at], func(c change) bool { return c.serial == s.serial })
	})
}

func isByHand(s statement) bool { return s.byHand }

// topic is one thing that a row speaks of. It returns what a change says of that, if anything.
type topic func(change) (value string, isSaid bool)

func presence(c change) (string, bool) {
	return map[kind]string{patch: "present", replace: "present", end: "ended", retraction: "gone"}[c.kind], true
}

func endOfPeriod(c change) (string, bool) {
	return c.periodEnd.String(), c.periodEnd != unset || c.kind == retraction
}

// fieldValue returns the topic of a field's value, which is "" if it is removed.
func fieldValue(name string) topic {
	return func(c change) (string, bool) {
		value, isNamed := c.data[name]
		isSaid := (isNamed || c.kind != patch) && !slices.Contains(c.keeps, name)
		if !isNamed || value == nil && c.kind == patch {
			return "", isSaid
		}
		return toJSON(value), isSaid
	}
}

// standing is how a row stands to all that was said of one topic.
type standing struct {
	isNew     bool // no import has said it
	differs   bool // from the last word
	isOutdone bool // an import said it, and the last word is a correction since
}

func (r row) standingOn(about topic, said []statement) (s standing) {
	given, _ := about(change{content: r.content})
	last, _ := about(change{content: content{kind: retraction}})
	s.isNew = true
	for _, earlier := range said {
		value, isSaid := about(earlier.change)
		switch {
		case !isSaid:
			continue
		case earlier.byHand:
			s.isOutdone = !s.isNew
		default:
			s.isNew, s.isOutdone = s.isNew && !isSameValue(value, given) && !r.spells(value, given), s.isOutdone && value == last
		}
		last = value
	}
	s.differs = last != given
	return s
}

// spells reports whether two values are null or removed, which an empty cell cannot tell apart.
func (r row) spells(a, b string) bool {
	return r.isCells && (a == "" || a == "null") && (b == "" || b == "null")
}

// isSameValue holds for 1 and 1.0 too.
func isSameValue(a, b string) bool {
	x, isNumber := new(big.Rat).SetString(a)
	y, isOtherNumber := new(big.Rat).SetString(b)
	return a == b || isNumber && isOtherNumber && x.Cmp(y) == 0
}

// judge is the rule for corrections. It says whether a row is applied, which fields
// it then leaves as they were corrected, and whether it yields to any correction.
func (r row) judge(said []statement, state object) (isApplied bool, keeps []string, yields bool) {
	var ending standing
	if r.periodEnd != unset {
		ending = r.standingOn(endOfPeriod, said)
	}
	names, hasNews := namesOf(r.data), ending.isNew
	if r.kind != patch {
		names = namesOf(r.data, state)
	}
	for _, name := range names {
		s := r.standingOn(fieldValue(name), said)
		hasNews = hasNews || s.isNew
		if s.isOutdone {
			keeps, yields = append(keeps, name), yields || s.differs
		}
	}
	switch s := r.standingOn(presence, said); {
	case s.differs:
		yields = s.isOutdone && (r.data == nil || !hasNews)
		return !yields, nil, yields
	case r.data == nil:
		return s.isNew, nil, false
	}
	isFirstWhole := r.kind == replace && !slices.ContainsFunc(said, func(s statement) bool { return !s.byHand && s.kind == replace })
	alters := ending.differs && !ending.isOutdone || !same(change{content: r.content, keeps: keeps}.apply(state), state)
	return hasNews || isFirstWhole || alters || r.narrowsPeriod(said), keeps, yields
}

// narrowsPeriod reports whether a row takes the place of an imported period that has more of its file's fields.
func (r row) narrowsPeriod(said []statement) bool {
	periods := filtered(said, func(s statement) bool { return s.periodEnd != unset || s.kind == retraction })
	if r.periodEnd == unset || len(periods) == 0 {
		return false
	}
	last := periods[len(periods)-1]
	return !last.byHand && slices.ContainsFunc(namesOf(last.data), func(name string) bool {
		_, isNamed := r.data[name]
		return !isNamed && slices.Contains(r.columns, name)
	})
}

// contradicts reports whether a row says otherwise than the statements with its own two times.
func (r row) contradicts(said []statement) bool {
	if len(said) == 0 {
		return false
	}
	recorded := said[0].change
	for _, s := range said[1:] {
		if s.kind == patch && recorded.data != nil {
			recorded.data = joined(recorded.data, s.data)
		} else {
			recorded = s.change
		}
	}
	recorded.keeps = nil
	differsOn := func(about topic) bool {
		was, wasSaid := about(recorded)
		is, isSaid := about(change{content: r.content})
		return wasSaid && isSaid && was != is && !r.spells(was, is)
	}
	return differsOn(presence) || differsOn(endOfPeriod) || slices.ContainsFunc(namesOf(recorded.data), func(name string) bool {
		return differsOn(fieldValue(name)) && (r.kind != patch || !onlyAdds(recorded.data[name], r.data[name]))
	})
}

// onlyAdds reports whether both are objects, and agree in the members that both have.
func onlyAdds(recorded, given any) bool {
	was, wasObject := recorded.(object)
	is, isObject := given.(object)
	return wasObject && isObject && !slices.ContainsFunc(namesOf(was), func(name string) bool {
		other, isNamed := is[name]
		return isNamed && !same(was[name], other) && !onlyAdds(was[name], other)
	})
}

// holdThroughDumps carries an amendment through each later dump that only repeated what came before it.
func (e *edit) holdThroughDumps(unamended timeline, amendment step) {
	for _, at := range e.timeline.points() {
		if at <= amendment.at || !slices.ContainsFunc(e.timeline[at], func(c change) bool { return c.source == fromDump }) {
			continue
		}
		was, is, stated := unamended.arrivingAt(at), e.timeline.arrivingAt(at), unamended.stateAt(at)
		if was == nil || is == nil || stated == nil {
			continue
		}
		held := keeping(patchBetween(was, is), func(name string) bool {
			return same(withFields(nil, was, []string{name}), withFields(nil, stated, []string{name})) &&
				!slices.ContainsFunc(e.timeline[at], func(c change) bool {
					_, isNamed := c.data[name]
					return (c.isRepeat || !c.source.isOfDump()) && (isNamed || c.kind != patch)
				})
		})
		if len(held) > 0 {
			e.seen.note("an amendment holds through a dump")
			e.add(at, e.stamp(change{content: content{kind: patch, data: held}, source: fromHold}))
		}
	}
}

// patchBetween returns the patch that makes one state of another.
func patchBetween(from, to object) object {
	result := object{}
	for _, name := range namesOf(from, to) {
		was, wasObject := from[name].(object)
		is, isObject := to[name].(object)
		switch {
		case same(withFields(nil, from, []string{name}), withFields(nil, to, []string{name})):
		case wasObject && isObject:
			result[name] = patchBetween(was, is)
		default:
			result[name] = to[name]
		}
	}
	return result
}
