package proptest

import "testing"

func TestDumpsFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importDump, (*scenario).importDump, (*scenario).retryImport,
			(*scenario).writeOne, (*scenario).writeOne, (*scenario).amendOne, (*scenario).repair)
	}, "a dump replaces another", "a retry spares a correction", "dumps are stacked", "an amendment holds through a dump",
		"a write has an until", string(move), string(retract))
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
