package proptest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// endMark is the value of field a that --end-when looks for.
const endMark = "gone"

// file is the shape of a file to import.
type file struct {
	csvColumns      []string // nil for JSON Lines
	kind            kind
	namesLastSecond bool // of each period, and not the first one after
}

func (sc *scenario) randomFile(k kind) file {
	if sc.chance(50) {
		return file{kind: k}
	}
	return file{csvColumns: fieldNames[:1+sc.IntN(len(fieldNames))], kind: k}
}

// randomContent returns what a row of the file could say.
func (sc *scenario) randomContent(f file) content {
	if f.csvColumns == nil {
		return content{kind: f.kind, data: sc.randomData()}
	}
	data := object{}
	for _, name := range f.csvColumns {
		fitting := filtered(cellValues, func(cell any) bool { return slices.Contains(sc.values[name], cell) })
		if value := pick(sc.trial, fitting...); value != nil || f.kind == patch {
			data[name] = value
		}
	}
	return content{kind: f.kind, data: data}
}

// text returns the file with rows, under the given columns for their id and times.
func (f file) text(rows []row, keys ...string) string {
	records := mapped(rows, func(r row) object {
		cells := object{"id": r.id, "valid_at": r.valid.cell(), "recorded_at": r.recorded.cell(), "valid_to": r.periodEnd.cell()}
		if f.namesLastSecond && r.periodEnd.isFinite() {
			cells["valid_to"] = r.periodEnd.time().Add(-time.Second).Format(time.RFC3339)
		}
		if r.kind == end {
			r.data = object{"a": endMark}
		}
		return joined(r.data, keeping(cells, func(name string) bool { return slices.Contains(keys, name) }))
	})
	if f.csvColumns == nil {
		return jsonLines(records)
	}
	header := slices.Concat(keys, f.csvColumns)
	lines := mapped(records, func(record object) string {
		return strings.Join(mapped(header, func(name string) string { return spelling(record[name]) }), ",")
	})
	return strings.Join(header, ",") + "\n" + strings.Join(lines, "\n") + "\n"
}

// performImport is like perform, but runs an import twice, and keeps it for a later retry.
func (sc *scenario) performImport(c command, inModel func(*draft) error) {
	sc.t.Helper()
	sc.retries = append(sc.retries, func() { sc.perform(c, inModel) })
	before := sc.commitCount
	sc.perform(c, inModel)
	if sc.commitCount > before && sc.write(c).Commit != 0 {
		sc.failf("an immediate retry stored something")
	}
}

// retryImport runs an earlier import again.
func (sc *scenario) retryImport() {
	if len(sc.retries) > 0 {
		pick(sc.trial, sc.retries...)()
	}
}

func (sc *scenario) importChanges() { sc.importLog(false) }
func (sc *scenario) importPeriods() { sc.importLog(true) }

func (sc *scenario) importLog(hasPeriods bool) {
	f, onDuplicate := sc.randomFile(pick(sc.trial, patch, patch, replace)), pick(sc.trial, "error", "first", "last")
	l, ends := load{onEnded: pick(sc.trial, "revive", "revive", "revive", "skip", "error")}, pick(sc.trial, "exclusive", "inclusive")
	c := line("import", "-", "--on-duplicate", onDuplicate, "--on-ended", l.onEnded)
	if f.kind == replace {
		c = c.with("--replace")
	}
	keys, hasRecordedColumn := []string{"id", "valid_at"}, sc.chance(40)
	recorded := sc.randomRecorded(sc.ids...)
	if hasRecordedColumn {
		keys = append(keys, "recorded_at")
	} else {
		c = c.recordedAt(recorded)
	}
	if hasPeriods {
		keys, c, f.namesLastSecond = append(keys, "valid_to"), c.with("--ends", ends), ends == "inclusive"
	}
	var rows []row
	for range 1 + sc.IntN(5) {
		r := sc.randomRow(f, hasPeriods)
		if r.recorded = recorded; hasRecordedColumn {
			r.recorded = cmp.Or(sc.randomRecorded(r.id), sc.now)
		}
		if rows = append(rows, r); sc.chance(15) {
			if sc.chance(50) {
				r.kind, r.data = f.kind, sc.randomContent(f).data
			}
			rows = append(rows, r)
		}
	}
	if hasPeriods && sc.chance(50) {
		rows = append(sc.withMovedBorder(rows[0], f), rows[1:]...)
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.kind == end }) {
		c = c.with("--end-when", "a="+endMark)
	}
	l.fields = slices.Concat(f.csvColumns, namesOf(mapped(rows, func(r row) object { return r.data })...))
	rows = shuffled(sc.trial, rows)
	c.stdin = f.text(rows, keys...)
	sc.performImport(c, func(d *draft) error {
		kept, err := distinct(rows, onDuplicate)
		if err != nil {
			return err
		}
		sc.noteIf(len(kept) < len(rows), "duplicates count once")
		return d.importRows(kept, l)
	})
}

func (sc *scenario) randomRow(f file, isPeriod bool) row {
	r := row{id: pick(sc.trial, sc.ids...), content: sc.randomContent(f), source: fromRow, isCells: f.csvColumns != nil}
	r.valid = sc.randomTime(r.id, 40)
	if isPeriod {
		r.periodEnd = pick(sc.trial, r.valid+1, r.valid+2, r.valid+5, r.valid+9, forever)
	} else if sc.chance(12) {
		r.content = content{kind: end}
	}
	return r
}

// withMovedBorder returns two periods that meet. If two stored ones do, these are the same with another border.
func (sc *scenario) withMovedBorder(first row, f file) []row {
	tl, second := sc.current().entities[first.id].latest().timeline, first
	first.periodEnd, second.periodEnd = first.valid+3, pick(sc.trial, first.valid+7, forever)
	for _, at := range tl.points() {
		if stored := tl.period(at); stored != nil && tl.period(stored.periodEnd) != nil {
			first.valid, first.periodEnd = at, max(at+1, stored.periodEnd+pick[moment](sc.trial, -1, 1))
			second.periodEnd = max(first.periodEnd+1, tl.period(stored.periodEnd).periodEnd)
		}
	}
	second.valid, second.data = first.periodEnd, sc.randomContent(f).data
	return []row{first, second}
}

// pastGuards lets a dump or a vintage say anything.
var pastGuards = []string{"--max-ends", "100%", "--type", "default"}

// importDump loads a dump, or some that are stacked in one file.
func (sc *scenario) importDump() {
	dumps, recorded := map[moment]map[string]object{}, sc.randomRecorded(sc.ids...)
	for range pick(sc.trial, 1, 1, 1, 3) {
		valid := 3 * sc.between(1, sc.horizon/3)
		dumps[valid] = sc.randomDump(valid)
	}
	sc.importDumps(dumps, recorded)
}

func (sc *scenario) importDumps(dumps map[moment]map[string]object, recorded moment) {
	var rows []row
	for _, valid := range slices.Sorted(maps.Keys(dumps)) {
		for _, id := range slices.Sorted(maps.Keys(dumps[valid])) {
			rows = append(rows, row{id: id, valid: valid, content: content{data: dumps[valid][id]}})
		}
	}
	c, keys := line("import", "-", "--sync").with(pastGuards...).recordedAt(recorded), []string{"id"}
	if len(dumps) > 1 {
		sc.seen.note("dumps are stacked")
		c, keys = c.with("--dump-col", "valid_at"), append(keys, "valid_at")
	} else {
		c = c.with("--valid-at", rows[0].valid.String())
	}
	c.stdin = file{}.text(shuffled(sc.trial, rows), keys...)
	sc.performImport(c, func(d *draft) error { return d.importDumps(sc.ids, dumps, recorded) })
}

// randomDump returns a dump in which most entities are as they already are then,
// or as the dump that it replaces had them. The product stores nothing for those.
func (sc *scenario) randomDump(valid moment) map[string]object {
	states := map[string]object{}
	// The last ids stay out for a while, to be first seen after some dumps.
	for _, id := range sc.ids[:min(len(sc.ids), 2+sc.commitCount/8)] {
		known := sc.current().entities[id].latest()
		states[id] = known.timeline.stateAt(valid)
		earlier := filtered(known.said[valid], func(s statement) bool { return s.source == fromDump })
		if len(earlier) > 0 && sc.chance(60) {
			sc.seen.note("a dump replaces another")
			states[id] = earlier[len(earlier)-1].data
		}
		if sc.chance(25) {
			states[id] = pick(sc.trial, sc.randomData(), sc.randomData(), nil)
		}
	}
	maps.DeleteFunc(states, func(_ string, state object) bool { return state == nil })
	if len(states) == 0 {
		states[sc.ids[0]] = sc.randomData()
	}
	return states
}

// importVintages loads one or two releases, which keep most of the points that there are.
func (sc *scenario) importVintages() {
	times := pick(sc.trial, []moment{sc.now}, []moment{sc.now - 1, sc.now})
	var rows []row
	for _, recorded := range times {
		rows = append(rows, sc.randomVintage(recorded)...)
	}
	rows, _ = distinct(rows, "first")
	c, isPartial := line("import", "-", "--sync", "--valid-col", "valid_at").with(pastGuards...), sc.chance(40)
	if isPartial {
		left := pick(sc.trial, filtered(sc.ids, func(id string) bool { return id != rows[0].id })...)
		c, rows = c.with("--partial"), filtered(rows, func(r row) bool { return r.id != left })
	}
	keys, columns := []string{"id", "valid_at", "recorded_at"}, namesOf(mapped(rows, func(r row) object { return r.data })...)
	for i := range rows {
		rows[i].columns = columns
	}
	if sc.chance(25) {
		c, keys = c.with("--until-col", "valid_to", "--ends", "exclusive"), append(keys, "valid_to")
		for i, r := range rows {
			rows[i].periodEnd = pick(sc.trial, r.valid+2, r.valid+9, forever)
		}
	}
	c.stdin = file{}.text(shuffled(sc.trial, rows), keys...)
	sc.perform(c, func(d *draft) error {
		d.importVintages(sc.ids, rows, times, isPartial)
		return nil
	})
	sc.perform(c, func(*draft) error { return nil }) // a retry
}

func (sc *scenario) randomVintage(recorded moment) (rows []row) {
	add := func(id string, valid moment, state object) {
		rows = append(rows, row{id: id, valid: valid, recorded: recorded, content: content{kind: replace, data: state}, source: fromRow})
	}
	for _, id := range some(sc.trial, 2, sc.ids...) {
		add(id, sc.randomTime(id, 40), sc.randomData())
	}
	for _, id := range sc.ids {
		for _, s := range sc.current().entities[id].latest().timeline.spans() {
			if s.state != nil && sc.chance(85) {
				add(id, s.from, s.state)
			}
		}
	}
	return rows
}
