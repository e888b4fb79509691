package proptest

import "testing"

func TestDiffLeadsFromOnePinToTheOther(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := grownScenario(tr)
		for range *steps {
			from, to := sc.randomPin(), sc.randomPin()
			source := sc.randomSource(from.projected, to.projected)
			statesAt := func(p pin) map[string]object {
				return statesByID(tr.ask(line("query").with(source...).with(p.flags()...)).Items)
			}
			states, want, status := statesAt(from), statesAt(to), statusDiffers
			if same(states, want) {
				status = statusDone
			}
			c := line("diff", "--exit-code", "-o", "json").with(source...).with(from.flagsFor("from-")...).with(to.flagsFor("to-")...)
			differences := tr.parseAnswer(tr.run(c, status)).Items
			if tr.applyDiff(states, differences); !same(states, want) {
				tr.failf("these rows:\n%sgive %s, want %s", jsonLines(differences), toJSON(states), toJSON(want))
			}
		}
	}, "added", "removed", "changed", "an entity without fields", readsProjection)
}

func statesByID(rows []object) map[string]object {
	states := map[string]object{}
	for _, row := range rows {
		states[idOf(row)] = stateOf(row)
	}
	return states
}

// applyDiff edits states. An entity that loses its last field is absent, unless
// a row without a field says that it is now empty.
func (tr *trial) applyDiff(states map[string]object, differences []object) {
	tr.t.Helper()
	isEmpty := map[string]bool{}
	for _, row := range differences {
		id := idOf(row)
		states[id] = joined(states[id], nil)
		name, isField := row["field"].(string)
		if !isField {
			isEmpty[id] = row["change"] != "removed"
			tr.seen.note("an entity without fields")
			continue
		}
		was, had := states[id][name]
		if had == (row["change"] == "added") || !same(was, row["from"]) || row["change"] == "changed" && same(was, row["to"]) {
			tr.failf("%s does not fit %s", toJSON(row), toJSON(states[id]))
		}
		if states[id][name] = row["to"]; row["change"] == "removed" {
			delete(states[id], name)
		}
		tr.seen.note(row["change"].(string))
	}
	for _, row := range differences {
		if id := idOf(row); len(states[id]) == 0 && !isEmpty[id] {
			delete(states, id)
		}
	}
}
