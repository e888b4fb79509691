package proptest

import (
	"slices"
	"testing"
)

var (
	operations = []string{"newToInsert", "updateToAppend", "updateToAmend", "recreateToUpend", "newToUpend"}
	bothAxes   = []string{"recorded time matters", "projected time matters"}
)

func TestSingleWritesFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		// Some cases need a young entity, and some a crowded one.
		for _, entities := range []int{1, 2, 4} {
			sc := newScenario(tr.sibling())
			sc.Rand, sc.ids = tr.Rand, sc.ids[:entities]
			sc.play(sc.checkAnswers, (*scenario).writeOne, (*scenario).writeOne, (*scenario).writeOne, (*scenario).repair)
		}
	}, slices.Concat(operations, bothAxes, []string{
		string(register), string(amend), string(recreate), string(retract), string(move),
		"a write has an until", "a repair has several steps",
		errRewritesPast.Error(), errNoPoint.Error(), errMovesExpiry.Error(), errMovesOverEnd.Error(), errFragment.Error(), errTooOld.Error(),
	})...)
}

func TestAnswersRepeatFromTheirPins(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		var answers recording
		sc.play(func() { answers.recordOne(sc) }, (*scenario).writeOne, (*scenario).writeOne, (*scenario).repair)
		answers.replay(tr)
	}, formats...)
}
