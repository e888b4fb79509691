package proptest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// endMark is the value of field a that --end-when looks for.
const endMark = "gone"

// file is the shape of a file to import.
type file struct {
	csvColumns []string // nil for JSON Lines
	kind       kind
}

func (sc *scenario) randomFile(k kind) file {
	if sc.chance(50) {
		return file{kind: k}
	}
	return file{fieldNames[:1+sc.IntN(len(fieldNames))], k}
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

// performImport is like perform, and keeps the import for a retry.
func (sc *scenario) performImport(c command, inModel func(*draft) error) {
	sc.t.Helper()
	sc.retries = append(sc.retries, func() { sc.perform(c, inModel) })
	sc.perform(c, inModel)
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
	c := line("import", "-", "--on-duplicate", onDuplicate)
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
		keys = append(keys, "valid_to")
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
	if slices.ContainsFunc(rows, func(r row) bool { return r.kind == end }) {
		c = c.with("--end-when", "a="+endMark)
	}
	rows = shuffled(sc.trial, rows)
	c.stdin = f.text(rows, keys...)
	sc.performImport(c, func(d *draft) error {
		kept, err := distinct(rows, onDuplicate)
		if err != nil {
			return err
		}
		sc.noteIf(len(kept) < len(rows), "duplicates count once")
		return d.importRows(kept)
	})
}

func (sc *scenario) randomRow(f file, isPeriod bool) row {
	r := row{id: pick(sc.trial, sc.ids...), content: sc.randomContent(f), source: fromRow}
	r.valid = sc.randomTime(r.id, 40)
	if isPeriod {
		r.periodEnd = pick(sc.trial, r.valid+1, r.valid+2, r.valid+5, r.valid+9, forever)
	} else if sc.chance(12) {
		r.content = content{kind: end}
	}
	return r
}

// importDump loads a dump in which most entities are as they already are then,
// or as the dump that it replaces had them. The product stores nothing for those.
func (sc *scenario) importDump() {
	valid, recorded := 3*sc.between(1, sc.horizon/3), sc.randomRecorded(sc.ids...)
	states := map[string]object{}
	// The last ids stay out for a while, to be first seen after some dumps.
	for _, id := range sc.ids[:min(len(sc.ids), 2+sc.commitCount/8)] {
		known := sc.current().entities[id].latest()
		states[id] = known.timeline.stateAt(valid)
		earlier := filtered(known.rows, func(r row) bool { return r.source == fromDump && r.valid == valid })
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
	rows := mapped(slices.Sorted(maps.Keys(states)), func(id string) row { return row{id: id, content: content{data: states[id]}} })
	c := line("import", "-", "--sync", "--valid-at", valid.String()).recordedAt(recorded)
	c.stdin = file{}.text(shuffled(sc.trial, rows), "id")
	sc.performImport(c, func(d *draft) error { return d.importDump(sc.ids, states, valid, recorded) })
}

// importVintages loads one or two releases, which keep most of the points that there are.
func (sc *scenario) importVintages() {
	times := pick(sc.trial, []moment{sc.now}, []moment{sc.now - 1, sc.now})
	var rows []row
	for _, recorded := range times {
		rows = append(rows, sc.randomVintage(recorded)...)
	}
	rows, _ = distinct(rows, "first")
	c := line("import", "-", "--sync", "--valid-col", "valid_at")
	c.stdin = file{}.text(shuffled(sc.trial, rows), "id", "valid_at", "recorded_at")
	sc.perform(c, func(d *draft) error {
		d.importVintages(sc.ids, rows, times)
		return nil
	})
	sc.perform(c, func(*draft) error { return nil }) // a retry
}

func (sc *scenario) randomVintage(recorded moment) (rows []row) {
	add := func(id string, valid moment, state object) {
		rows = append(rows, row{id, valid, recorded, content{kind: replace, data: state}, fromRow})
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
