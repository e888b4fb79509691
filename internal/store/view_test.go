package store_test

import (
	"slices"
	"testing"

	"asof/internal/instant"
	"asof/internal/store"
)

func TestAtGoesBackToTheLastCommitByATime(t *testing.T) {
	r := newRegister(t)
	first := r.put(2020, "a").ProjectedAt
	second := r.commit(func(tx *store.Tx) {
		r.add(tx, "lot", 2021, "a")
		r.add(tx, "party", 2021, "p")
	}).ProjectedAt
	reverted := r.revert(2, 2).ProjectedAt
	for _, c := range []struct {
		at             instant.Time
		head           int64
		records, types []string
	}{
		{first - 1, 0, nil, nil},
		{first, 1, []string{"a@2020"}, []string{"lot"}},
		{second - 1, 1, []string{"a@2020"}, []string{"lot"}},
		{second, 2, []string{"a@2020", "a@2021"}, []string{"lot", "party"}},
		{reverted - 1, 2, []string{"a@2020", "a@2021"}, []string{"lot", "party"}},
		{reverted, 3, []string{"a@2020"}, []string{"lot"}},
		{instant.Last, 3, []string{"a@2020"}, []string{"lot"}},
	} {
		r.view(func(latest *store.View) {
			v, err := latest.At(c.at)
			r.must(err)
			equal(t, "head at "+c.at.String(), v.Head.No, c.head)
			sameList(t, "records at "+c.at.String(), r.byID(v), c.records)
			sameList(t, "types at "+c.at.String(), v.Names(store.KindType), c.types)
		})
	}
}

func TestRevertsHideExactlyTheirCommits(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.put(2021, "a", "b")
	r.put(2022, "a", "b")
	r.put(2023, "c")
	r.put(2024, "d", "e")
	r.revert(5, 5)
	r.revert(2, 3)
	r.put(2025, "a")
	r.holds("a@2020", "a@2025", "c@2023")
	r.view(func(v *store.View) {
		var revertedBy []int64
		r.must(v.Commits(func(commits []store.Commit) error {
			for _, c := range commits {
				revertedBy = append(revertedBy, v.RevertedBy(c.No))
			}
			return nil
		}))
		sameList(t, "reverted by", revertedBy, []int64{0, 7, 7, 0, 6, 0, 0, 0})
		equal(t, "records without the reverts", len(r.byID(v.Unmasked())), 9)
	})
}

func TestRevertFreesAnEventIDAndKeepsAnIndex(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.commit(func(tx *store.Tx) {
		tx.Pending.EventID = "deed-1"
		r.addIndex(tx)
	})
	hasEvent := func(v *store.View) bool {
		commits, err := v.Events("deed-1")
		r.must(err)
		return slices.ContainsFunc(commits, func(c store.Commit) bool { return v.RevertedBy(c.No) == 0 })
	}
	r.view(func(v *store.View) { equal(t, "has the event", hasEvent(v), true) })
	r.revert(2, 2)
	r.view(func(v *store.View) {
		equal(t, "has the event", hasEvent(v), false)
		sameList(t, "index", r.byIndex(v), []string{"a@2020"})
	})
}
