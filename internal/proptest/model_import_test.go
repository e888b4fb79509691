package proptest

import (
	"cmp"
	"maps"
	"slices"
)

// row is a row of a file. Its recorded time is unset if the file gives none.
type row struct {
	id              string
	valid, recorded moment
	content
	source  source
	isCells bool     // it is a line of CSV
	columns []string // the fields that its file has
}

// distinct returns rows in the order in which they apply, with one for each id and pair of times.
func distinct(rows []row, onDuplicate string) (kept []row, err error) {
	order := func(a, b row) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.recorded, b.recorded), cmp.Compare(a.valid, b.valid))
	}
	for _, r := range rows {
		i, isDuplicate := slices.BinarySearchFunc(kept, r, order)
		switch {
		case !isDuplicate:
			kept = slices.Insert(kept, i, r)
		case onDuplicate == "last":
			kept[i] = r
		case onDuplicate != "first" && !same(kept[i].content, r.content):
			return nil, errDuplicate
		}
	}
	return kept, nil
}

// load is what the rows of a file have in common.
type load struct {
	fields  []string // that the file has
	onEnded string
}

// importRows applies distinct rows, those of one entity and recorded time together.
func (d *draft) importRows(all []row, l load) error {
	for rows := all; len(rows) > 0; {
		group := filtered(rows, func(r row) bool { return r.id == rows[0].id && r.recorded == rows[0].recorded })
		rows = rows[len(group):]
		e := d.begin(group[0].id, cmp.Or(group[0].recorded, d.now))
		for _, r := range group {
			stored := e.timeline.period(r.valid)
			isInsideOpen := r.periodEnd.isFinite() && slices.ContainsFunc(all, func(other row) bool {
				return other.id == r.id && other.periodEnd == forever && other.valid < r.valid
			})
			isApplied, err := e.offer(r, isInsideOpen, l)
			if err != nil {
				return err
			}
			if isApplied && stored != nil && r.periodEnd != unset && stored.periodEnd != r.periodEnd {
				d.seen.note("a period gets another end")
				e.moveBorder(group, stored.periodEnd, r.periodEnd)
			}
		}
		if len(e.verbs) > 0 {
			d.finish(e)
		}
	}
	return nil
}

// offer applies a row of a log or a dump, unless it says nothing new or must be refused.
func (e *edit) offer(r row, isInsideOpen bool, l load) (isApplied bool, err error) {
	known := e.entities[r.id].latest()
	r.columns = l.fields
	if r.isCells && r.kind == replace { // an empty cell spells a null that is there
		answer := e.entities[r.id].asRecorded(e.recorded).timeline.stateAt(r.valid)
		r.data = joined(keeping(answer, func(name string) bool { return answer[name] == nil }), r.data)
	}
	sameTime := filtered(known.said[r.valid], func(s statement) bool { return s.recorded == e.recorded })
	switch {
	case slices.ContainsFunc(sameTime, func(s statement) bool { return same(s.content, r.content) }):
		e.seen.note("a row is retried")
		return false, nil
	case r.contradicts(sameTime):
		return false, errContradicts
	case e.recorded < known.recorded:
		return false, e.checkOld(r, l)
	}
	isApplied, keeps, yields := r.judge(e.timeline.saidAt(r.valid, known.said[r.valid]), e.timeline.stateAt(r.valid))
	stored := e.timeline.period(r.valid)
	isEvent := r.source == fromRow && r.recorded != unset && len(sameTime) == 0
	if yields {
		e.seen.note("a retry spares a correction")
	} else if isEvent || isInsideOpen && stored != nil && stored.periodEnd == r.periodEnd && !stored.isInsideOpen {
		isApplied = true
	}
	isPartOfEnded := l.onEnded != "revive" && l.revivesPart(r, e.timeline)
	switch {
	case !isApplied:
		return false, nil
	case r.source == fromDump && slices.Contains(e.dumps, pin{valid: r.valid, recorded: e.recorded}):
		return false, errContradicts
	case isPartOfEnded && l.onEnded == "skip":
		e.seen.note("a row of an ended entity is skipped")
		return false, nil
	case isPartOfEnded:
		return false, errRevives
	}
	if stored != nil && r.kind == patch && r.periodEnd != unset { // another feed's fields stay in the period
		others := keeping(stored.data, func(name string) bool { return !slices.Contains(l.fields, name) })
		r.data, keeps = joined(others, r.data), append(keeps, namesOf(others)...)
	}
	e.applyRow(r, change{keeps: keeps, isInsideOpen: isInsideOpen || stored != nil && stored.isInsideOpen})
	return true, nil
}

// checkOld refuses a row from before the entity's latest event, unless it would have been skipped then. A dump may also be no news now.
func (e *edit) checkOld(r row, l load) error {
	isKnownTo := func(v version) bool {
		isApplied, _, _ := r.judge(v.timeline.saidAt(r.valid, v.said[r.valid]), v.timeline.stateAt(r.valid))
		return !isApplied
	}
	past := e.entities[r.id].asRecorded(e.recorded)
	if l.onEnded == "skip" && l.revivesPart(r, past.timeline) {
		return nil
	}
	isRedump := r.source == fromDump && e.hasDumpAt(r.valid)
	if !past.timeline.says(r) && !isKnownTo(past) && (!isRedump || !isKnownTo(e.entities[r.id].latest())) {
		return errTooOld
	}
	e.seen.note("an old row says nothing new")
	return nil
}

func (w world) hasDumpAt(valid moment) bool {
	return slices.ContainsFunc(w.dumps, func(dump pin) bool { return dump.valid == valid })
}

// revivesPart reports whether a row would bring back an ended entity without a field that the file lacks.
func (l load) revivesPart(r row, tl timeline) bool {
	return r.kind == patch && slices.ContainsFunc(namesOf(tl.stateBeforeEnd(r.valid)), func(name string) bool { return !slices.Contains(l.fields, name) })
}

// stateBeforeEnd returns the last state of an entity that a new point would find ended.
func (tl timeline) stateBeforeEnd(at moment) (last object) {
	if tl.stateAt(at) != nil || tl.closesAt(at) {
		return nil
	}
	for _, s := range tl.spans() {
		if s.from < at && s.state != nil {
			last = s.state
		}
	}
	return last
}

// applyRow adds a row as a change, of which the rest is given.
func (e *edit) applyRow(r row, c change) {
	c.content, c.source = r.content, r.source
	if r.source == fromRow && r.periodEnd == unset {
		c.until = e.timeline.sharedUntil(r.valid)
	}
	v := e.timeline.verbFor(r.valid)
	if r.source == fromDump && len(e.said[r.valid]) == 0 && same(r.data, e.timeline.stateAt(r.valid)) {
		v = recreate // any snapshot here is due to an earlier dump of the same file
	}
	e.noteVerb(v, r.valid, r.periodEnd)
	e.addChange(r.valid, e.stamp(c))
	e.isKnown = e.isKnown || r.source != fromDump || r.kind != end
}

// says reports whether the timeline has an edge where a row would be, that says the same.
func (tl timeline) says(r row) bool {
	state := tl.stateAt(r.valid)
	if !slices.Contains(tl.edges(), r.valid) || !same(r.apply(state), state) {
		return false
	}
	return r.periodEnd == unset ||
		slices.ContainsFunc(tl[r.valid], func(c change) bool { return c.periodEnd == r.periodEnd }) ||
		slices.ContainsFunc(tl.spans(), func(s span) bool { return s.from == r.valid && s.until == r.periodEnd })
}

// dumped returns what a dump says of an entity in a state.
func dumped(state object) content {
	if state == nil {
		return content{kind: end}
	}
	return content{kind: replace, data: state}
}

// importDumps gives each of all the ids that there will ever be its row of each dump, or an end.
func (d *draft) importDumps(ids []string, dumps map[moment]map[string]object, recorded moment) error {
	var rows []row
	times := slices.Sorted(maps.Keys(dumps))
	for _, id := range ids {
		for _, valid := range times {
			rows = append(rows, row{id: id, valid: valid, recorded: recorded, content: dumped(dumps[valid][id]), source: fromDump})
		}
	}
	if err := d.importRows(rows, load{}); err != nil {
		return err
	}
	recorded = cmp.Or(recorded, d.now)
	d.isNeeded = d.isNeeded || slices.ContainsFunc(times, func(valid moment) bool { return !d.hasDumpAt(valid) })
	if !d.isNeeded {
		return nil
	}
	for _, valid := range times {
		d.dumps = append(slices.Clip(d.dumps), pin{valid: valid, recorded: recorded})
	}
	for _, id := range ids {
		if d.entities[id].latest().recorded < recorded {
			d.finish(d.begin(id, recorded))
		}
	}
	return nil
}

// importVintages applies distinct rows of new recorded times. It passes over an
// entity that nothing has named yet, which thus keeps its dumps.
func (d *draft) importVintages(ids []string, rows []row, times []moment, isPartial bool) {
	for _, id := range ids {
		own := filtered(rows, func(r row) bool { return r.id == id })
		for _, recorded := range times {
			vintage := filtered(own, func(r row) bool { return r.recorded == recorded })
			if isPartial && len(vintage) == 0 {
				d.seen.note("a partial vintage leaves an entity alone")
				continue
			}
			e := d.begin(id, recorded)
			if e.isKnown || len(vintage) > 0 {
				e.applyVintage(vintage)
			}
			e.firstVintage = cmp.Or(e.firstVintage, d.number)
			d.finish(e)
		}
	}
}

func (e *edit) applyVintage(rows []row) {
	for _, point := range e.timeline.points() {
		isLacking := e.timeline[point] != nil && !slices.ContainsFunc(rows, func(r row) bool { return r.valid == point })
		if isApplied, _ := e.judgeInVintage(row{valid: point, content: content{kind: retraction}}); isLacking && isApplied {
			e.seen.note("a vintage retracts a point")
			e.noteVerb(recreate, point, unset)
			e.retract(point)
		}
	}
	for _, r := range rows {
		changes := e.timeline[r.valid]
		if last := len(changes) - 1; last >= 0 && changes[last].source != fromCommand && changes[last].until == unset && same(changes[last].content, r.content) {
			continue
		}
		if isApplied, keeps := e.judgeInVintage(r); isApplied {
			e.applyRow(r, change{keeps: keeps, isInsideOpen: r.periodEnd.isFinite()})
		}
	}
}

// judgeInVintage lets a row through unless it has to yield to a correction. A point that
// was made by hand after a vintage corrects that vintage, which lacked it.
func (e *edit) judgeInVintage(r row) (isApplied bool, keeps []string) {
	said := e.timeline.saidAt(r.valid, e.entities[e.id].latest().said[r.valid])
	if !slices.ContainsFunc(said, isByHand) {
		return true, nil
	}
	if said[0].byHand && 0 < e.firstVintage && e.firstVintage < said[0].commit {
		said = slices.Insert(said, 0, statement{change: change{content: content{kind: retraction}}})
	}
	isApplied, keeps, yields := r.judge(said, e.timeline.stateAt(r.valid))
	if stored := e.timeline.period(r.valid); yields {
		e.seen.note("a vintage spares a correction")
	} else if stored != nil && stored.periodEnd == r.periodEnd && r.periodEnd != forever && !stored.isInsideOpen {
		isApplied = true
	}
	return isApplied, keeps
}
