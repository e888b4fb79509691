package proptest

import (
	"fmt"
	"testing"
)

func TestDiffOfCommitsLeadsFromBeforeToAfterAtEveryValidTime(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		for range *steps / 4 {
			first := 1 + tr.IntN(sc.commitCount)
			tr.checkImpact(first, min(first+pick(tr, 0, 0, 1, 5), sc.commitCount), sc.horizon)
		}
	}, "added", "removed", "changed", "a difference ends")
}

// TestDiffOfCommitsHoldsInAnyOrder also has a Parquet file take each history, which fails if a field's forms were lost.
func TestDiffOfCommitsHoldsInAnyOrder(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sh := newShuffle(tr)
		for step := range *steps / 2 {
			tr.tick()
			if step > 3 && tr.chance(30) {
				sh.revert()
			} else {
				sh.deliver()
			}
			tr.checkImpact(sh.head, sh.head, lastPoint)
			source := pick(tr, nil, []string{"--projection", projectionName})
			tr.run(pick(tr, line("history", "--revisions"), line("snapshots", "--after", "0")).with(source...).with("-o", "parquet"), statusDone)
		}
	}, "a late write applies others again", "a revert applies others again", "a revert is reverted")
}

// checkImpact applies the diff of some commits to the states before them, at a few valid times.
func (tr *trial) checkImpact(first, last int, horizon moment) {
	tr.t.Helper()
	recorded := pick(tr, tr.now, tr.between(opening-50, tr.now)).String()
	rows := tr.ask(line("diff", "--commit", fmt.Sprint(first, "..", last), "--recorded-at", recorded)).Items
	tr.expectWholePeriods(rows)
	for range 2 {
		valid := tr.between(1, horizon+2)
		statesAfter := func(commit int) map[string]object {
			if commit == 0 {
				return map[string]object{}
			}
			c := line("query", "--valid-at", valid.String(), "--recorded-at", recorded, "--projected-at", fmt.Sprint("commit:", commit))
			return statesByID(tr.ask(c).Items)
		}
		holding := filtered(rows, func(row object) bool {
			return momentOf(row["_valid_at"]) <= valid && (row["_valid_until"] == nil || valid < momentOf(row["_valid_until"]))
		})
		states, want := statesAfter(first-1), statesAfter(last)
		tr.applyDiff(states, holding)
		if !same(states, want) {
			tr.failf("at %s these rows:\n%sgive %s, want %s", valid, jsonLines(holding), toJSON(states), toJSON(want))
		}
	}
}

// expectWholePeriods fails if a row goes on where another with the same difference ends.
func (tr *trial) expectWholePeriods(rows []object) {
	tr.t.Helper()
	ends := map[string]any{}
	for _, row := range rows {
		difference := toJSON(without([]object{row}, "_valid_at", "_valid_until", "_commit", "_event_id"))
		if ends[difference] == row["_valid_at"] {
			tr.failf("%s is cut at %s", difference, row["_valid_at"])
		}
		ends[difference] = row["_valid_until"]
		tr.noteIf(row["_valid_until"] != nil, "a difference ends")
	}
}
