package proptest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
)

// scenario gives the same writes to a register and to the model.
type scenario struct {
	*trial
	model
	ids     []string         // all that it ever uses, in order
	horizon moment           // most valid times are at or before it
	values  map[string][]any // what each field can hold

	commitCount int
	serials     int
	// lastSkip is when a commit last skipped rows. A write recorded before that is replayed, which the model cannot do.
	lastSkip moment
	retries  []func() // one for each import so far
}

func newScenario(tr *trial) *scenario {
	return &scenario{
		trial: tr, ids: []string{"e1", "e2", "e3", "e4"}, horizon: 24,
		values: map[string][]any{"a": jsonValues, "b": jsonValues, "c": jsonValues},
	}
}

// action is a random write.
type action func(*scenario)

// play runs writes, each picked from the given actions, and calls check after each.
func (sc *scenario) play(check func(), actions ...action) {
	for range *steps {
		sc.tick()
		pick(sc.trial, actions...)(sc)
		if sc.commitCount > 0 {
			check()
		}
	}
}

// grow plays every kind of write, to make a register that is worth reading.
func (sc *scenario) grow(check func(), favoured ...action) {
	sc.play(check, append(favoured, (*scenario).writeOne, (*scenario).writeOne, (*scenario).writeOne, (*scenario).repair,
		(*scenario).importChanges, (*scenario).importChanges, (*scenario).importPeriods, (*scenario).importDump,
		(*scenario).importVintages, (*scenario).retryImport, (*scenario).setProjection, (*scenario).revert)...)
}

// grownScenario returns a scenario after random writes of every kind.
func grownScenario(tr *trial) *scenario {
	sc := newScenario(tr)
	sc.grow(func() {})
	return sc
}

func (sc *scenario) current() world { return sc.worldAt(forever) }

// perform runs a write on both sides, and compares what it stored. It returns
// the snapshots, of which a write that is rightly refused has none.
func (sc *scenario) perform(c command, inModel func(*draft) error) []object {
	sc.t.Helper()
	d := &draft{world: sc.current(), number: sc.commitCount + 1, now: sc.now, serials: &sc.serials, seen: sc.seen}
	d.entities = maps.Clone(d.entities)
	if err := inModel(d); err != nil {
		sc.expectRefusal(c, err)
		return nil
	}
	result := sc.write(c)
	if !d.isNeeded {
		if result.Commit != 0 {
			sc.failf("made commit %d, with nothing to store", result.Commit)
		}
		sc.seen.note("a write stores nothing")
		return nil
	}
	if sc.commitCount++; result.Commit != d.number {
		sc.failf("made commit %d, want %d", result.Commit, d.number)
	}
	if result.Skipped > 0 {
		sc.lastSkip = sc.now - 1
	}
	sc.commits = append(sc.commits, &commit{number: d.number, projected: sc.now, command: c, world: d.world})
	stored := sc.ask(line("snapshots", "--where", "_commit="+strconv.Itoa(d.number))).Items
	sc.expectSnapshots(stored, d.stored)
	return stored
}

func (sc *scenario) expectRefusal(c command, reason error) {
	sc.t.Helper()
	status := statusConflict
	if errors.Is(reason, errDuplicate) {
		status = statusInvalid
	}
	sc.journal = append(sc.journal, "# the model refuses the next write: "+reason.Error())
	sc.run(c, status)
	sc.journal = sc.journal[:len(sc.journal)-1]
	sc.seen.note(reason.Error())
}

func (sc *scenario) expectSnapshots(stored []object, want []*snapshot) {
	sc.t.Helper()
	stored = slices.Clone(stored)
	slices.SortStableFunc(stored, func(a, b object) int { return cmp.Compare(idOf(a), idOf(b)) })
	slices.SortStableFunc(want, func(a, b *snapshot) int { return cmp.Compare(a.id, b.id) })
	for i := range min(len(stored), len(want)) {
		want[i].seq = integer(stored[i]["_seq"])
		sc.seen.note(want[i].operation)
	}
	sc.expectRows("snapshots", mapped(stored, func(row object) object {
		return object{
			"id": row["_id"], "valid": row["_valid_at"], "recorded": row["_recorded_at"], "state": stateOf(row),
			"operation": row["_operation"], "previous": integer(row["_previous_seq"]),
		}
	}), mapped(want, func(s *snapshot) object {
		return object{
			"id": s.id, "valid": s.valid.cell(), "recorded": s.recorded.cell(), "state": s.state,
			"operation": s.operation, "previous": cmp.Or(s.previous, &snapshot{}).seq,
		}
	}))
}

// randomPin returns a pin on or near the times that the scenario has used.
func (sc *scenario) randomPin() pin {
	p := pin{sc.between(1, sc.horizon+sc.horizon/2), sc.now, sc.now}
	if sc.chance(50) {
		p.recorded = sc.between(opening-2, sc.now)
	}
	if sc.chance(40) {
		p.projected = sc.between(opening, sc.now)
	}
	return p
}

// checkAnswers compares a query and a history at random pins with the model's.
func (sc *scenario) checkAnswers() {
	sc.t.Helper()
	p := sc.randomPin()
	want := sc.query(p)
	sc.expectRows("query", sc.rowsAt(p, "query"), want)
	sc.noteIf(!same(want, sc.query(pin{p.valid, sc.now, p.projected})), "recorded time matters")
	sc.noteIf(!same(want, sc.query(pin{p.valid, p.recorded, sc.now})), "projected time matters")

	if p = sc.randomPin(); sc.chance(80) {
		p = p.overAllValidTimes()
	}
	sc.expectRows("history", sc.rowsAt(p, "history"), sc.history(p))
}
