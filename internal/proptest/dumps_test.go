package proptest

import "testing"

func TestDumpsFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importDump, (*scenario).importDump, (*scenario).retryImport,
			(*scenario).writeOne, (*scenario).writeOne, (*scenario).writeOne, (*scenario).repair)
	}, "a dump replaces another", "a retry spares a correction", "a write has an until", string(move), string(retract))
}

func TestVintagesFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importVintages, (*scenario).writeOne, (*scenario).writeOne, (*scenario).importChanges)
	}, "a vintage retracts a point")
}

func TestAllKindsOfLoadTogetherFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importDump, (*scenario).importDump, (*scenario).importChanges, (*scenario).importPeriods,
			(*scenario).importVintages, (*scenario).retryImport, (*scenario).writeOne, (*scenario).writeOne)
	}, "a dump replaces another", "a vintage retracts a point", "a period gets another end")
}
