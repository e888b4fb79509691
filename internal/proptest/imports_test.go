package proptest

import (
	"slices"
	"testing"
)

func TestImportsFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importChanges, (*scenario).importChanges, (*scenario).retryImport, (*scenario).writeOne)
	}, slices.Concat(operations, bothAxes, []string{
		"duplicates count once", "a write stores nothing", "a retry spares a correction", errDuplicate.Error(), errTooOld.Error(),
	})...)
}

func TestPeriodsFollowTheModel(t *testing.T) {
	forEachSeed(t, func(tr *trial) {
		sc := newScenario(tr)
		sc.play(sc.checkAnswers, (*scenario).importPeriods, (*scenario).importPeriods, (*scenario).importChanges,
			(*scenario).retryImport, (*scenario).writeOne, (*scenario).writeOne)
	}, "a period gets another end", "a row is retried", "a border moves")
}
