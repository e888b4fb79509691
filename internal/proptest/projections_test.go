package proptest

import "testing"

func TestProjectionIsItsProgramAppliedToTheState(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		var answers recording
		sc.grow(func() {
			sc.checkAnswers()
			sc.checkProjection(sc.randomPin())
			if sc.chance(30) {
				answers.recordOne(sc, sc.randomSource(sc.now)...)
			}
		}, (*scenario).setProjection, (*scenario).setProjection, (*scenario).revert)
		for range *steps {
			sc.checkProjection(sc.randomPin())
		}
		sc.checkProjectedSnapshotsAreNeeded()
		answers.replay(tr)
	}, "a projection gets a new version", "a revert of projection", "a revert of import",
		"a state is projected to nothing", "an earlier version answers", "a projected snapshot is needed")
}

func (sc *scenario) checkProjection(p pin) {
	sc.t.Helper()
	inForce := sc.worldAt(p.projected).program
	if inForce == nil {
		return
	}
	var want []object
	for _, row := range sc.query(p) {
		result := inForce.apply(stateOf(row))
		if sc.noteIf(result == nil, "a state is projected to nothing"); result != nil {
			want = append(want, joined(result, object{"_id": row["_id"]}))
		}
	}
	sc.expectRows("projection", idsAndData(sc.rowsAt(p, "query", "--projection", projectionName)), want)
	sc.noteIf(len(want) > 0 && inForce != sc.current().program, "an earlier version answers")
}

// checkProjectedSnapshotsAreNeeded requires that each snapshot of the projection
// changes what those before it answer at its own times.
func (sc *scenario) checkProjectedSnapshotsAreNeeded() {
	sc.t.Helper()
	if sc.current().program == nil {
		return
	}
	stored := sc.rowsAt(pin{}, "snapshots", "--projection", projectionName)
	for i, s := range stored {
		var answer object
		var best pin
		for _, earlier := range stored[:i] {
			at := pin{valid: momentOf(earlier["_valid_at"]), recorded: momentOf(earlier["_recorded_at"])}
			isKnown := idOf(earlier) == idOf(s) && at.valid <= momentOf(s["_valid_at"]) && at.recorded <= momentOf(s["_recorded_at"])
			if isKnown && (at.valid > best.valid || at.valid == best.valid && at.recorded >= best.recorded) {
				best, answer = at, stateOf(earlier)
			}
		}
		if same(answer, stateOf(s)) {
			sc.failf("this snapshot changes nothing: %s", toJSON(s))
		}
		sc.seen.note("a projected snapshot is needed")
	}
}
