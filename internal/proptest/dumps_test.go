package proptest

import (
	"maps"
	"testing"
)

func TestDumpsFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importDump, (*scenario).importDump, (*scenario).retryImport,
			(*scenario).writeOne, (*scenario).writeOne, (*scenario).amendOne, (*scenario).repair)
	}, "a dump replaces another", "a retry spares a correction", "dumps are stacked", "an amendment holds through a dump",
		"a write has an until", string(move), string(retract))
}

// TestPortionsOverDumpsFollowTheModel starts from many dumps that change little, which share the repeats of an until.
func TestPortionsOverDumpsFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc, few := newScenario(tr), values(`1, 2, null, {"x": 1}, {"y": 2}`)
		sc.ids, sc.values = sc.ids[:2], map[string][]any{"a": few, "b": few, "c": few}
		dumps, states := map[moment]map[string]object{}, map[string]object{"e1": sc.randomData()}
		for valid := moment(3); valid < sc.horizon+9; valid += 3 {
			dumps[valid] = maps.Clone(states)
			if sc.chance(15) {
				states[pick(tr, sc.ids...)] = sc.randomData()
			}
		}
		sc.tick()
		sc.importDumps(dumps, unset)
		other := pick[action](tr, (*scenario).importChanges, (*scenario).importPeriods, (*scenario).importVintages, (*scenario).revert)
		sc.play(sc.checkAnswers, (*scenario).writePortion, (*scenario).writePortion, (*scenario).writeOne, (*scenario).amendOne,
			(*scenario).repair, (*scenario).importDump, (*scenario).retryImport, other)
		for range *steps {
			if p := sc.randomPin(); len(sc.query(p)) > 0 {
				sc.checkBlame(pick(tr, sc.query(p)...), p)
			}
		}
		sc.run(line("verify"), statusDone)
	}, "a write has an until", "an amendment holds through a dump", "a retry spares a correction")
}

func TestVintagesFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importVintages, (*scenario).writeOne, (*scenario).writeOne, (*scenario).importChanges)
	}, "a vintage retracts a point", "a vintage spares a correction", "a partial vintage leaves an entity alone")
}

func TestAllKindsOfLoadTogetherFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importDump, (*scenario).importDump, (*scenario).importChanges, (*scenario).importPeriods,
			(*scenario).importVintages, (*scenario).retryImport, (*scenario).writeOne, (*scenario).writeOne)
	}, "a dump replaces another", "a vintage retracts a point", "a period gets another end")
}

// TestCrowdedLoadsFollowTheModel has so few times and values that most writes meet earlier ones.
func TestCrowdedLoadsFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc, few := newScenario(tr), values(`1, 2, null, {"x": 1}, {"y": 2}`)
		sc.ids, sc.horizon, sc.values = sc.ids[:2], 12, map[string][]any{"a": few, "b": few, "c": few}
		actions := some[action](tr, 3, (*scenario).importDump, (*scenario).importChanges, (*scenario).importPeriods, (*scenario).importVintages)
		sc.play(sc.checkAnswers, append(actions, (*scenario).retryImport, (*scenario).writeOne, (*scenario).amendOne, (*scenario).repair)...)
	}, "a retry spares a correction")
}
