package write

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// With --sync, a file sweeps over every entity of its type: as a dump at one
// valid time, or as vintages that each give all timelines at one recorded time.

// MaxEnds limits how many entities a dump may end. The zero value is the
// default: a tenth of them or ten, whichever is more.
type MaxEnds struct {
	count   int64
	percent float64
	isSet   bool
}

// ParseMaxEnds reads a count such as 25, or a percentage such as 2.5%.
func ParseMaxEnds(text string) (m MaxEnds, err error) {
	if number, isPercent := strings.CutSuffix(text, "%"); isPercent {
		m.percent, err = strconv.ParseFloat(number, 64)
	} else {
		m.count, err = strconv.ParseInt(text, 10, 64)
	}
	if inRange := m.count >= 0 && m.percent >= 0 && m.percent <= 100; err != nil || !inRange {
		return m, fault.New(fault.Invalid, "%s is neither a count such as 25 nor a percentage such as 20%%", fault.Quote(text))
	}
	m.isSet = true
	return m, nil
}

func (m MaxEnds) of(present int64) int64 {
	if !m.isSet {
		return max(10, present/10)
	}
	return m.count + int64(m.percent*float64(present)/100)
}

// sweepTally counts the entities that a sweep found, and those that it took something from.
type sweepTally struct{ present, ended int64 }

func (im *importer) isVintage() bool { return im.Mapping.Sync && im.Mapping.ValidCol != "" }

func (im *importer) checkSweeps() error {
	switch {
	case !im.Mapping.Sync:
	case im.rows.count == 0:
		var names []string
		for _, path := range im.Input.Files {
			names = append(names, source.Name(path))
		}
		return fault.New(fault.Conflict, "%s has no rows, so --sync would end every entity", strings.Join(names, ", ")).
			Hint("check that the export or download succeeded")
	case !im.isVintage() && len(im.sweeps) > 1:
		return fault.New(fault.Invalid, "a dump has one recorded time, and these rows have %d", len(im.sweeps)).
			Hint("load each dump by itself, or name --valid-col to load vintages")
	}
	return nil
}

func (im *importer) checkEnds(sweeps []sweepTally) error {
	for i, sweep := range sweeps {
		limit := im.MaxEnds.of(sweep.present)
		if sweep.ended <= limit {
			continue
		}
		what := "the dump would end"
		if im.isVintage() {
			what = "the vintage of " + im.w.Zone.Format(im.sweeps[i]) + " would retract points of"
		}
		return fault.New(fault.Conflict, "%s %d of %s, and --max-ends allows %d", what, sweep.ended, fault.Count(sweep.present, "entity"), limit).
			Hint("check that the file is complete; if it is, pass --max-ends %d", sweep.ended)
	}
	return nil
}

// noteSweeps records the dump or the vintages, unless they are all a retry.
func (im *importer) noteSweeps(earlier store.Dumps, wroteEntities bool) {
	contents := &im.w.tx.Contents
	for _, recorded := range im.sweeps {
		dump := store.Dump{Type: im.typeName, Recorded: recorded}
		isNew := recorded > earlier.Recorded || wroteEntities && recorded == earlier.Recorded
		if !im.isVintage() {
			_, stands := findDump(earlier.Points, im.Mapping.ValidAt)
			dump.Valid, isNew = im.Mapping.ValidAt, wroteEntities || !stands
		}
		if isNew {
			contents.Dumps = append(contents.Dumps, dump)
		}
	}
	if len(contents.Dumps) > 0 && !wroteEntities {
		im.w.noteWrite(store.Stream{Name: im.typeName, Type: im.typeName}, 0, 0)
	}
}

func findDump(dumps []timeline.Dump, valid instant.Time) (timeline.Dump, bool) {
	i, found := slices.BinarySearchFunc(dumps, valid, func(d timeline.Dump, at instant.Time) int { return cmp.Compare(d.Valid, at) })
	if !found {
		return timeline.Dump{}, false
	}
	return dumps[i], true
}

func (ed *rowEditor) dumpAt(valid instant.Time) (timeline.Dump, bool) {
	return findDump(ed.pass.dumps.Points, valid)
}

// editDump gives an entity its row of the dump, or an end if it has none.
func (ed *rowEditor) editDump(e *entity, rows []*row) error {
	r := &row{valid: ed.Mapping.ValidAt, recorded: ed.importer.sweeps[0], change: timeline.Change{Kind: timeline.End, EventType: ed.w.EventType}}
	if len(rows) > 0 {
		r = rows[0]
	}
	r.change.Source = timeline.Dumped
	line, tally := e.timeline(), &ed.rowTally.sweeps[0]
	before := line.Answer(r.valid)
	if ed.noteReplaced(before); before.Exists() {
		tally.present++
	}
	_, isRedump := ed.dumpAt(r.valid)
	isImplied := line.Implies(r.valid, r.change.Data)
	if isRedump && isImplied || ed.isRetried(e, r) || ed.isInPast(e, r) || isImplied {
		ed.skip(r)
		return nil
	}
	if before.Exists() && len(rows) == 0 {
		tally.ended++
	}
	err := ed.apply(e, r)
	line.Settle(e.log, r.recorded)
	return err
}

// editVintages makes an entity's points those of each vintage in turn.
func (ed *rowEditor) editVintages(e *entity, rows []*row) error {
	for i, recorded := range ed.importer.sweeps {
		n := 0
		for n < len(rows) && rows[n].recorded == recorded {
			n++
		}
		if err := ed.editVintage(e, rows[:n], recorded, &ed.rowTally.sweeps[i]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (ed *rowEditor) editVintage(e *entity, rows []*row, recorded instant.Time, tally *sweepTally) error {
	isPast, line := recorded < e.latestRecorded, e.timeline()
	if isPast {
		line = ed.asRecorded(e, recorded)
	}
	points := line.Points()
	if len(points) > 0 {
		tally.present++
	}
	lacking := slices.DeleteFunc(points, func(at instant.Time) bool {
		_, found := slices.BinarySearchFunc(rows, at, func(r *row, at instant.Time) int { return cmp.Compare(r.valid, at) })
		return found
	})
	if len(lacking) > 0 && !isPast {
		tally.ended++
	}
	for _, at := range lacking {
		retraction := &row{valid: at, recorded: recorded, change: timeline.Change{Kind: timeline.Retract, EventType: ed.w.EventType}}
		if isPast {
			ed.tooLate(e, retraction)
		} else if err := ed.apply(e, retraction); err != nil {
			return err
		}
	}
	for _, r := range rows {
		ed.noteReplaced(line.Answer(r.valid))
		if r.hasRecorded && ed.isRetried(e, r) || ed.isInPast(e, r) || line.LastSays(r.valid, &r.change) {
			ed.skip(r)
		} else if err := ed.apply(e, r); err != nil {
			return err
		}
	}
	e.timeline().Settle(e.log, recorded)
	return nil
}
