package store_test

import (
	"errors"
	"testing"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
)

const hour = 60 * minute

func (r *register) nowAt(clock instant.Time) (now instant.Time, err error) {
	r.t.Helper()
	r.clock = clock
	r.view(func(v *store.View) { now, err = v.Now() })
	return now, err
}

func TestNowIsNeverBeforeTheLatestCommit(t *testing.T) {
	r := newRegister(t)
	made := r.put(2020, "a").ProjectedAt
	for clock, want := range map[instant.Time]instant.Time{made + 1: made + 1, made: made, made - 1: made, made - hour: made} {
		now, err := r.nowAt(clock)
		r.must(err)
		equal(t, "now at "+clock.String(), now, want)
	}
	_, err := r.nowAt(made - hour - 1)
	failsAs(t, err, fault.Conflict)
}

func TestProjectedTimeRisesWhenTheClockDoesNot(t *testing.T) {
	r := newRegister(t)
	first := r.put(2020, "a").ProjectedAt
	r.clock = first
	equal(t, "with a clock that stands still", r.put(2021, "a").ProjectedAt, first+1)
	r.clock = first - minute
	equal(t, "with a clock that steps back", r.put(2022, "a").ProjectedAt, first+2)
}

func TestNowFailsUntilCommitsFromTheFutureAreReverted(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.clock = year(2090)
	r.put(2021, "a")
	wrong := r.put(2022, "a").ProjectedAt

	_, err := r.nowAt(year(2031))
	ahead, ok := errors.AsType[*store.ClockError](err)
	if !ok {
		t.Fatalf("got the error %v, want a ClockError", err)
	}
	sameList(t, "commits ahead", ahead.Commits, []int64{3, 2})
	equal(t, "when the last was made", ahead.Made, wrong)

	equal(t, "projected time of the revert", r.revert(2, 3).ProjectedAt, wrong+1)
	now, err := r.nowAt(year(2031))
	r.must(err)
	equal(t, "now after the revert", now, year(2031))

	// A later commit counts by its own clock, though its projected time is still far ahead.
	r.clock = year(2032)
	equal(t, "projected time of the next write", r.put(2023, "a").ProjectedAt, wrong+2)
	now, err = r.nowAt(year(2032) - minute)
	r.must(err)
	equal(t, "now just before that write", now, year(2032)+1)
	_, err = r.nowAt(year(2031))
	failsAs(t, err, fault.Conflict)
}

func TestAnIndexFromTheFutureDoesNotMoveNow(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.clock = year(2090)
	r.commit(r.addIndex)
	now, err := r.nowAt(year(2031))
	r.must(err)
	equal(t, "now", now, year(2031))
}
