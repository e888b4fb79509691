package store_test

import (
	"slices"
	"testing"

	"asof/internal/fault"
	"asof/internal/store"
	"asof/internal/timeline"
)

// original returns a register with two types, an index and a revert.
func original(t *testing.T) *register {
	r := newRegister(t)
	r.commit(func(tx *store.Tx) {
		tx.Pending.By = "ada"
		r.add(tx, "lot", 2020, manyIDs(1000, 1)...)
		r.add(tx, "party", 2020, "p")
	})
	r.commit(r.addIndex)
	r.put(2021, manyIDs(1000, 2)...)
	r.revert(3, 3)
	r.put(2022, manyIDs(1000, 5)...)
	return r
}

func (r *register) copyOf(v *store.View, filter store.Filter) (copied *register, snapshots int64) {
	r.t.Helper()
	copied = newRegister(r.t)
	snapshots, err := v.CopyTo(r.t.Context(), copied.Path, filter)
	r.must(err)
	return copied, snapshots
}

func TestCopyHasTheSameHashes(t *testing.T) {
	r := original(t)
	r.view(func(latest *store.View) {
		for commit, wantSnapshots := range map[int64]int64{3: 1501, 5: 1701} {
			c, err := latest.Commit(commit)
			r.must(err)
			v, err := latest.At(c.ProjectedAt)
			r.must(err)
			copied, snapshots := r.copyOf(v, nil)
			equal(t, "snapshots", snapshots, wantSnapshots)
			copied.view(func(got *store.View) {
				equal(t, "head", got.Head, *c)
				sameList(t, "records", r.byID(got), r.byID(v))
				sameList(t, "index", r.byIndex(got), r.byIndex(v))
			})
		}
	})
}

// onlyIDs keeps some entities, no index, and no authors.
type onlyIDs []string

func (ids onlyIDs) KeepRecord(_ string, r *timeline.Record) bool { return slices.Contains(ids, r.ID) }
func (onlyIDs) KeepIndex(store.Index) bool                       { return false }

func (onlyIDs) Redact(c *store.Commit, contents *store.Contents) {
	c.By = ""
	contents.Definitions = slices.DeleteFunc(contents.Definitions, func(d store.Definition) bool { return d.Kind == store.KindIndex })
}

func TestFilteredCopyKeepsCommitsAndSeqs(t *testing.T) {
	r := original(t)
	r.view(func(v *store.View) {
		copied, snapshots := r.copyOf(v, onlyIDs{"00001", "00990"})
		equal(t, "snapshots", snapshots, 4)
		copied.holds("00001@2020", "00990@2020", "00990@2022")
		copied.view(func(got *store.View) {
			equal(t, "projected time", got.Head.ProjectedAt, v.Head.ProjectedAt)
			equal(t, "has the same hash", got.Head.Hash == v.Head.Hash, false)
			equal(t, "commit 3 is reverted by", got.RevertedBy(3), 4)
			sameList(t, "seq 991", r.logged(got, store.LogRange{First: 991, Last: 991}), []string{"00990@2020"})

			first, err := got.Commit(1)
			r.must(err)
			equal(t, "author", first.By, "")
			writes, err := got.Writes(1)
			r.must(err)
			sameList(t, "counts", writes, []store.Write{
				{Place: store.Place{Commit: 1}, Stream: "lot", Entities: 2, Snapshots: 2},
				{Place: store.Place{Commit: 1, Position: 1}, Stream: "party"},
			})
		})
	})
}

func TestCopyNeverOverwrites(t *testing.T) {
	r, other := newRegister(t), newRegister(t)
	r.put(2020, "a")
	other.put(2020, "b")
	r.view(func(v *store.View) {
		_, err := v.CopyTo(t.Context(), other.Path, nil)
		failsAs(t, err, fault.Conflict)
	})
	other.holds("b@2020")
}
