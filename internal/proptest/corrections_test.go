package proptest

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// These tests know nothing of timelines or of the model. Files repeat a few values, and each correction
// has one of its own, so it is plain to see whether a correction stands, and whether a file had news.

func TestCorrectionsYieldOnlyToNewValues(t *testing.T) {
	overridable := []string{correctionKept, correctionLost}
	for _, kind := range []struct {
		name     string
		deliver  func(*desk) delivery
		required []string
	}{
		{"log", func(d *desk) delivery { return d.log("a", "b") }, overridable},
		{"periods", (*desk).periods, overridable},
		{"dumps", func(d *desk) delivery { return d.dumps(1) }, overridable},
		{"stacked", func(d *desk) delivery { return d.dumps(3) }, overridable},
		{"vintages", func(d *desk) delivery { return d.vintage(false) }, overridable},
		{"partial", func(d *desk) delivery { return d.vintage(true) }, overridable},
		{"versions", (*desk).versions, []string{correctionKept}},
	} {
		t.Run(kind.name, func(t *testing.T) {
			forEachSeed(t, func(tr *trial) { newDesk(tr).work(kind.deliver) }, kind.required...)
		})
	}
}

const (
	correctionKept = "a file repeats what was corrected"
	correctionLost = "a new value overrides a correction"
)

// desk is someone who loads files into a register, corrects it, and keeps notes of both.
type desk struct {
	*trial
	ids    []string
	points []moment
	table  versionedTable

	loaded      []delivery
	given       map[cell][]string // every value that a file gave
	corrections map[cell]string   // those that must stand
	corrected   []cell            // all that ever were
	remade      []cell            // the points that were recreated or retracted, and so take fields from the one before
	dumpTimes   []moment
}

// cell is a field at a point or, without a name, the point itself.
type cell struct {
	id    string
	valid moment
	field string
}

// What a cell can hold besides a value.
const (
	noEntity  = "ended"
	noPoint   = "retracted"
	somePoint = "present"
)

var deskFields = []string{"a", "b", "c"}

// delivery is a file to import.
type delivery struct {
	flags, keys []string
	rows        []row
	lacking     []row  // what it says by having no row
	recorded    moment // the latest time that it gives, or unset
}

func (f delivery) command() command {
	return command{slices.Concat([]string{"import", "-", "--type", "default"}, f.flags), file{}.text(f.rows, f.keys...)}
}

func newDesk(tr *trial) *desk {
	return &desk{trial: tr, ids: []string{"e1", "e2"}, points: []moment{10, 20, 30}, given: map[cell][]string{}, corrections: map[cell]string{}}
}

func (d *desk) work(deliver func(*desk) delivery) {
	d.load(deliver(d))
	d.write(line("projection", "set", projectionName, "--jq", "."))
	for range *steps / 2 {
		switch n := d.IntN(10); {
		case n < 3:
			d.load(deliver(d))
		case n < 4:
			d.load(d.log(pick(d.trial, "b", "c")))
		case n < 6:
			d.retry(pick(d.trial, d.loaded...))
		default:
			d.correct()
		}
	}
	changes := line("history", "--changes", d.ids[0])
	want := d.ask(changes).Items
	d.expectRows("projection", without(d.ask(changes.with("--projection", projectionName)).Items, "_recorded_at"), without(want, "_recorded_at"))
	extracted := d.extract(d.ids[0])
	extracted.expectRows("extract", extracted.ask(changes).Items, want)
}

// shownHistory is the rows of a history.
type shownHistory []object

func (s shownHistory) at(id string, valid moment) object {
	for _, row := range s {
		if idOf(row) == id && momentOf(row["_valid_at"]) <= valid && valid < momentOf(row["_valid_until"]) {
			return stateOf(row)
		}
	}
	return nil
}

// holds reports whether a cell is as it was corrected. A retracted point changes nothing.
func (s shownHistory) holds(c cell, correction string) bool {
	if correction == noPoint {
		return same(s.at(c.id, c.valid), s.at(c.id, c.valid-1))
	}
	return toJSON(s.at(c.id, c.valid)[c.field]) == correction
}

func (d *desk) history(recorded moment) shownHistory {
	return d.rowsAt(pin{recorded: recorded}, "history")
}

// correct amends, recreates or retracts a point.
func (d *desk) correct() {
	shown := filtered(d.history(unset), func(span object) bool {
		return span["_ended"] == false && slices.ContainsFunc(d.loaded, func(f delivery) bool {
			return slices.ContainsFunc(f.rows, func(r row) bool { return r.id == idOf(span) && r.valid.cell() == span["_valid_at"] })
		})
	})
	if len(shown) == 0 {
		return
	}
	chosen, value := pick(d.trial, shown...), fmt.Sprint(int(d.now))
	c := cell{idOf(chosen), momentOf(chosen["_valid_at"]), pick(d.trial, deskFields...)}
	edit := pick(d.trial, amend, amend, amend, recreate, retract)
	write := map[verb]command{
		amend:    line("amend", c.id, c.field+"="+value),
		recreate: line("recreate", c.id, c.field+"="+value),
		retract:  line("recreate", c.id, "--retract"),
	}[edit].with("--valid-at", c.valid.String())
	if d.register.Run(write.with("--dry-run").args...).Status == statusConflict { // it would leave a fragment
		return
	}
	d.write(write)
	d.corrected = append(d.corrected, c)
	after := d.history(unset)
	maps.DeleteFunc(d.corrections, func(other cell, correction string) bool {
		return !after.holds(other, correction) || edit != amend && other.id == c.id && other.valid == c.valid
	})
	if edit != amend {
		d.remade = append(d.remade, cell{c.id, c.valid, ""})
	}
	if edit == retract {
		d.corrections[cell{c.id, c.valid, ""}] = noPoint
		return
	}
	d.corrections[c] = value
	for _, valid := range d.dumpTimes {
		if held := (cell{c.id, valid, c.field}); after.holds(held, value) && !slices.Contains(d.remade, cell{c.id, valid, ""}) {
			d.corrections[held] = value
		}
	}
}

// says returns what a row says of each cell.
func (r row) says() map[cell]string {
	cells := map[cell]string{{r.id, r.valid, ""}: map[kind]string{patch: somePoint, replace: somePoint, end: noEntity, retraction: noPoint}[r.kind]}
	for _, name := range deskFields {
		if value, isNamed := r.data[name]; isNamed || r.kind != patch {
			cells[cell{r.id, r.valid, name}] = toJSON(value)
		}
	}
	if r.periodEnd != unset {
		cells[cell{r.id, r.valid, "until"}] = r.periodEnd.String()
	}
	return cells
}

// load imports a file, and checks what became of the corrections and of the past.
func (d *desk) load(f delivery) {
	earlier := d.now - 1
	var past shownHistory
	if len(d.loaded) > 0 {
		past = d.history(earlier)
	}
	result := d.write(f.command())
	d.expectRows("what was recorded before", d.history(earlier), past)
	after := d.history(unset)
	d.checkCorrections(f, after, result)
	if again := d.write(f.command()); again.Commit != 0 || again.Overridden != 0 {
		d.failf("an immediate retry made commit %d, and overrode %d corrections", again.Commit, again.Overridden)
	}
	if f.recorded != unset && result.Commit != 0 && result.Kept == 0 {
		d.tamperWith(f, after)
	}
	d.loaded = append(d.loaded, f)
}

func (d *desk) checkCorrections(f delivery, after shownHistory, result answer) {
	news := map[cell]bool{}
	for _, r := range slices.Concat(f.rows, f.lacking) {
		point := cell{r.id, r.valid, ""}
		for c, value := range r.says() {
			if slices.Contains(d.given[c], value) {
				d.noteIf(d.corrections[c] != "", correctionKept)
				continue
			}
			d.given[c], news[c] = append(d.given[c], value), true
			news[point] = news[point] || d.corrections[point] == noPoint
		}
		for _, name := range deskFields { // a new end takes every field with it
			news[cell{r.id, r.valid, name}] = news[cell{r.id, r.valid, name}] || r.data == nil && news[point]
		}
	}
	mayOverride := slices.ContainsFunc(d.corrected, func(point cell) bool {
		return slices.Contains(f.flags, "--sync") || slices.ContainsFunc(slices.Collect(maps.Keys(news)), func(c cell) bool {
			return news[c] && c.id == point.id && c.valid == point.valid
		})
	})
	if result.Overridden > 0 && !mayOverride {
		d.failf("%d corrections are said to be overridden, though the file has nothing new at a corrected point", result.Overridden)
	}
	for c, correction := range d.corrections {
		switch holds := after.holds(c, correction); {
		case !holds && !news[c]:
			d.failf("the correction of %v to %s is lost, though the file has nothing new there", c, correction)
		case !holds && result.Overridden == 0:
			d.failf("the correction of %v to %s is lost, and the summary does not say so", c, correction)
		case holds && news[c] && correction != noPoint:
			d.failf("the correction of %v to %s stands against a new value", c, correction)
		case news[c]:
			d.seen.note(correctionLost)
			delete(d.corrections, c)
		}
	}
}

// retry loads an earlier file again. One that says when it was recorded has nothing to add.
func (d *desk) retry(f delivery) {
	if f.recorded == unset {
		d.load(f)
	} else if result := d.write(f.command()); result.Commit != 0 {
		d.failf("a retry made commit %d", result.Commit)
	}
}

// tamperWith loads a file again with another value at the same times, which must not change what was recorded.
func (d *desk) tamperWith(f delivery, recorded shownHistory) {
	f.rows = slices.Clone(f.rows)
	edited := &f.rows[d.IntN(len(f.rows))]
	edited.data = joined(edited.data, object{namesOf(edited.data)[0]: "edited"})
	d.run(f.command(), statusConflict)
	d.expectRows("after a refusal", d.history(unset), recorded)
}

func (d *desk) randomData(fields ...string) object {
	data := object{}
	for _, name := range fields {
		data[name] = pick(d.trial, 1, 1, 1, 1, 2, 2, 3+d.IntN(9))
	}
	return data
}

// randomRows returns a row for most of the entities at each of some points, and for at least one.
func (d *desk) randomRows(k kind, points []moment, fields ...string) (rows []row) {
	for _, valid := range points {
		for i, id := range shuffled(d.trial, d.ids) {
			if i == 0 || d.chance(75) {
				rows = append(rows, row{id: id, valid: valid, content: content{kind: k, data: d.randomData(fields...)}})
			}
		}
	}
	return rows
}

// absent returns a row of a kind for each entity and point that some rows lack.
func absent(rows []row, k kind, ids []string, points []moment) (lacking []row) {
	for _, id := range ids {
		for _, valid := range points {
			if !slices.ContainsFunc(rows, func(r row) bool { return r.id == id && r.valid == valid }) {
				lacking = append(lacking, row{id: id, valid: valid, content: content{kind: k}})
			}
		}
	}
	return lacking
}

// stamped returns a file that, with the given chance, says that it is recorded now.
func (d *desk) stamped(f delivery, percent int) delivery {
	if d.chance(percent) {
		f.recorded, f.flags = d.now, slices.Concat(f.flags, pin{recorded: d.now}.flags())
	}
	return f
}

func (d *desk) log(fields ...string) delivery {
	rows := d.randomRows(patch, some(d.trial, 3, d.points...), fields...)
	return d.stamped(delivery{flags: []string{"--on-ended", "revive"}, keys: []string{"id", "valid_at"}, rows: rows}, 40)
}

// periods returns periods that leave gaps, overlap, and lie inside each other.
func (d *desk) periods() delivery {
	f := d.log("a", "b")
	f.keys = append(f.keys, "valid_to")
	for i, r := range f.rows {
		f.rows[i].periodEnd = pick(d.trial, r.valid+5, r.valid+5, r.valid+15, forever)
	}
	return f
}

func (d *desk) dumps(most int) delivery {
	points := some(d.trial, most, d.points...)
	f := delivery{flags: []string{"--sync", "--max-ends", "100%"}, keys: []string{"id"}, rows: d.randomRows(replace, points, "a", "b")}
	if most == 1 {
		f.flags = append(f.flags, "--valid-at", points[0].String())
	} else {
		f.flags, f.keys = append(f.flags, "--dump-col", "valid_at"), append(f.keys, "valid_at")
	}
	f.lacking, d.dumpTimes = absent(f.rows, end, d.ids, points), append(d.dumpTimes, points...)
	return d.stamped(f, 40)
}

func (d *desk) vintage(isPartial bool) delivery {
	f := delivery{flags: []string{"--sync", "--max-ends", "100%", "--valid-col", "valid_at"}, keys: []string{"id", "valid_at"}}
	f.rows = d.randomRows(replace, d.points, "a", "b")
	ids := d.ids
	if isPartial {
		ids = []string{f.rows[0].id}
		f.flags, f.rows = append(f.flags, "--partial"), filtered(f.rows, func(r row) bool { return r.id == ids[0] })
	}
	// A vintage withdraws only the points that are there.
	f.lacking = filtered(absent(f.rows, retraction, ids, d.points), func(r row) bool {
		return len(d.loaded) > 0 && slices.ContainsFunc(d.history(unset), func(shown object) bool {
			return idOf(shown) == r.id && shown["_valid_at"] == r.valid.cell()
		})
	})
	return d.stamped(f, 100)
}

// versions returns the whole of a system-versioned table, which has just changed.
func (d *desk) versions() delivery {
	if len(d.table) == 0 {
		d.points = nil
	}
	d.points = append(d.points, d.now)
	rows := d.randomRows(replace, []moment{d.now}, "a", "b")
	for _, r := range rows {
		d.table.change(r.id, r.data, d.now)
	}
	f := delivery{flags: []string{"--system-versioned", "valid_at,valid_to", "--on-ended", "skip"}, keys: []string{"id", "valid_at", "valid_to"}, recorded: d.now}
	for _, r := range absent(rows, end, d.ids, []moment{d.now}) {
		d.table.change(r.id, nil, d.now)
	}
	f.rows = slices.Clone(d.table)
	return f
}
