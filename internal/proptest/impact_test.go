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
			last := min(first+pick(tr, 0, 0, 1, 5), sc.commitCount)
			recorded := pick(tr, sc.now, sc.between(opening-2, sc.now)).String()
			rows := tr.ask(line("diff", "--commit", fmt.Sprint(first, "..", last), "--recorded-at", recorded)).Items
			tr.expectWholePeriods(rows)
			for range 4 {
				valid := sc.between(1, sc.horizon+2)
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
	}, "added", "removed", "changed", "a difference ends")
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
