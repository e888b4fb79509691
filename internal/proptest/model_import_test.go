package proptest

import (
	"cmp"
	"slices"
)

// row is a row of a file. Its recorded time is unset if the file gives none.
type row struct {
	id              string
	valid, recorded moment
	content
	source source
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

// importRows applies distinct rows, those of one entity and recorded time together.
func (d *draft) importRows(rows []row) error {
	for len(rows) > 0 {
		group := filtered(rows, func(r row) bool { return r.id == rows[0].id && r.recorded == rows[0].recorded })
		rows = rows[len(group):]
		e := d.begin(group[0].id, cmp.Or(group[0].recorded, d.now))
		for _, r := range group {
			if err := d.offer(e, r); err != nil {
				return err
			}
		}
		if len(e.verbs) > 0 {
			d.finish(e)
		}
	}
	return nil
}

// offer applies a row unless it is a retry, or too old to be applied.
func (d *draft) offer(e *edit, r row) error {
	known := d.entities[r.id]
	past := known.asRecorded(e.recorded).timeline
	switch {
	case e.isRetry(r):
		d.seen.note("a row is retried")
		if state := e.timeline.stateAt(r.valid); !same(r.apply(state), state) {
			d.seen.note("a retry spares a correction")
		}
	case e.recorded >= known.latest().recorded:
		d.applyRow(e, r)
	case !past.says(r):
		return errTooOld
	case r.source == fromDump && past[r.valid] == nil && e.timeline[r.valid] == nil:
		// The dump agreed with an expiry, and still has to become a point.
		e.recorded, r.content = known.latest().recorded, dumped(e.timeline.stateAt(r.valid))
		d.applyRow(e, r)
	default:
		d.seen.note("an old row says nothing new")
	}
	return nil
}

func (d *draft) applyRow(e *edit, r row) {
	endsElsewhere := func(c change) bool { return c.periodEnd != unset && c.periodEnd != r.periodEnd }
	if r.periodEnd != unset && slices.ContainsFunc(e.timeline[r.valid], endsElsewhere) {
		d.seen.note("a period gets another end")
	}
	e.noteVerb(e.timeline.verbFor(r.valid), r.valid, r.periodEnd)
	e.timeline.addRow(r.valid, d.stamp(change{content: r.content, source: r.source}))
	r.recorded = e.recorded
	e.rows, e.isKnown = append(e.rows, r), e.isKnown || r.source != fromDump || r.kind != end
}

// isRetry reports whether a row equals the last one for its valid time and, if
// it has one, its recorded time. A dump may equal the last of all, or the last by then.
func (v version) isRetry(r row) bool {
	equalsLast := func(rows []row) bool { return len(rows) > 0 && same(rows[len(rows)-1].content, r.content) }
	atValid := filtered(v.rows, func(earlier row) bool { return earlier.source == r.source && earlier.valid == r.valid })
	atBoth := filtered(atValid, func(earlier row) bool {
		return earlier.recorded == r.recorded || r.source == fromDump && earlier.recorded < r.recorded
	})
	return equalsLast(atBoth) || equalsLast(atValid) && (r.recorded == unset || r.source == fromDump)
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

// importDump gives each of all the ids that there will ever be its row, or an end.
func (d *draft) importDump(ids []string, states map[string]object, valid, recorded moment) error {
	rows := mapped(ids, func(id string) row { return row{id, valid, recorded, dumped(states[id]), fromDump} })
	if err := d.importRows(rows); err != nil {
		return err
	}
	if d.isNeeded {
		d.raiseRecorded(ids, cmp.Or(recorded, d.now))
	}
	return nil
}

func (d *draft) raiseRecorded(ids []string, recorded moment) {
	for _, id := range ids {
		if d.entities[id].latest().recorded < recorded {
			d.finish(d.begin(id, recorded))
		}
	}
}

// importVintages applies distinct rows of new recorded times. It passes over an
// entity that nothing has named yet, which thus keeps its dumps.
func (d *draft) importVintages(ids []string, rows []row, times []moment) {
	for _, id := range ids {
		own := filtered(rows, func(r row) bool { return r.id == id })
		for _, recorded := range times {
			e := d.begin(id, recorded)
			if e.isKnown || len(own) > 0 {
				d.applyVintage(e, filtered(own, func(r row) bool { return r.recorded == recorded }))
			}
			d.finish(e)
		}
	}
}

func (d *draft) applyVintage(e *edit, rows []row) {
	for _, point := range e.timeline.points() {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.valid == point }) {
			d.seen.note("a vintage retracts a point")
			e.timeline.remove(point)
		}
	}
	for _, r := range rows {
		changes := e.timeline[r.valid]
		if last := len(changes) - 1; last < 0 || changes[last].until != unset || !same(changes[last].content, r.content) {
			d.applyRow(e, r)
		}
	}
}
