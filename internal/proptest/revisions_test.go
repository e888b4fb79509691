package proptest

import "testing"

func TestRevisionsAgreeWithHistoryAtEachRecordedTime(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		for _, source := range sc.sourcesAt(sc.now) {
			history := line("history").with(source...)
			revisions := tr.ask(history.with("--revisions")).Items
			tr.expectRevisionsCountUp(revisions)
			for recorded := opening - 1; recorded <= sc.now; recorded++ {
				inForce := covering(revisions, pin{recorded: recorded})
				tr.expectRows("revisions at "+recorded.String(),
					without(inForce, "_valid_until", "_recorded_until", "_revision"),
					without(tr.ask(history.recordedAt(recorded)).Items, "_valid_until"))
			}
		}
	}, "a point is revised")
}

func (tr *trial) expectRevisionsCountUp(revisions []object) {
	tr.t.Helper()
	counts := map[[2]any]int{}
	for _, row := range revisions {
		point := [2]any{row["_id"], row["_valid_at"]}
		if counts[point]++; integer(row["_revision"]) != counts[point] {
			tr.failf("%s should be revision %d", toJSON(row), counts[point])
		}
		tr.noteIf(counts[point] > 1, "a point is revised")
	}
}
