package store_test

import (
	"slices"
	"strings"
	"testing"

	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

func TestTxReadsItsOwnWrites(t *testing.T) {
	for _, c := range []struct {
		name                string
		stored, indexBefore bool
	}{
		{name: "in a new register"},
		{name: "with a stored index", stored: true, indexBefore: true},
		{name: "with an index that it adds", stored: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRegister(t)
			var inLog, inIndex []string
			added := func(validYear int, ids []string) {
				inLog, inIndex = append(inLog, labels(validYear, ids)...), append(labels(validYear, ids), inIndex...)
			}
			check := func(v *store.View) {
				t.Helper()
				sameList(t, "directory", r.byID(v), slices.Sorted(slices.Values(inLog)))
				sameList(t, "index", r.byIndex(v), inIndex)
				sameList(t, "log", r.logged(v, store.LogRange{First: 1, Last: v.LastSeq}), inLog)
			}
			if c.stored {
				r.put(2020, manyIDs(2000, 3)...)
				added(2020, manyIDs(2000, 3))
			}
			if c.indexBefore {
				r.commit(r.addIndex)
			}
			r.commit(func(tx *store.Tx) {
				r.add(tx, "lot", 2021, manyIDs(2000, 2)...)
				added(2021, manyIDs(2000, 2))
				r.must(tx.Flush(t.Context()))
				if !c.indexBefore {
					r.addIndex(tx)
					r.must(tx.Flush(t.Context()))
				}
				check(tx.View)

				// These fall on and between those before, so every leaf splits under the cursor of add.
				r.add(tx, "lot", 2022, manyIDs(2500, 1)...)
				check(tx.View)
				added(2022, manyIDs(2500, 1))
				r.must(tx.Flush(t.Context()))
				check(tx.View)
			})
			r.view(check)
		})
	}
}

func TestTxReadsTheRegisterAsItWasUntilFlush(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.commit(func(tx *store.Tx) {
		r.add(tx, "lot", 2021, "a")
		r.add(tx, "party", 2021, "p")
		sameList(t, "records", r.byID(tx.View), []string{"a@2020"})
		sameList(t, "types", tx.Names(store.KindType), []string{"lot"})

		r.must(tx.Flush(t.Context()))
		sameList(t, "records", r.byID(tx.View), []string{"a@2020", "a@2021"})
		sameList(t, "types", tx.Names(store.KindType), []string{"lot", "party"})
		writes, err := tx.Writes(2)
		r.must(err)
		equal(t, "writes", len(writes), 2)
	})
}

func TestAppendingDoesNotDisturbAScan(t *testing.T) {
	r := newRegister(t)
	ids := manyIDs(2000, 2)
	r.put(2020, ids...)
	r.commit(func(tx *store.Tx) {
		r.must(tx.Flush(t.Context()))
		var scanned []string
		r.must(tx.Scan("lot", store.WithPrefix(""), false, func(id string, _ []timeline.Ref) error {
			if scanned == nil {
				r.add(tx, "lot", 2021, manyIDs(2000, 1)...)
			}
			scanned = append(scanned, strings.Clone(id))
			return nil
		}))
		sameList(t, "ids", scanned, ids)
	})
}

func TestPendingRecordsLackOnlyTheirProjectedTime(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	read := func(v *store.View) timeline.Record {
		records, err := v.Records("lot", "a", instant.Forever)
		records = slices.DeleteFunc(records, func(r timeline.Record) bool { return r.Seq != 2 })
		r.must(err)
		equal(t, "records", len(records), 1)
		return records[0]
	}
	var pending timeline.Record
	made := r.commit(func(tx *store.Tx) {
		tx.Pending.EventType = "survey"
		r.add(tx, "lot", 2021, "a")
		r.must(tx.Flush(t.Context()))
		pending = read(tx.View)
	})
	equal(t, "commit", pending.Commit, 2)
	equal(t, "event type", pending.Change.EventType, "survey")
	equal(t, "previous seq", pending.PreviousSeq, 1)
	equal(t, "projected time", pending.Projected, instant.None)
	pending.Projected = made.ProjectedAt
	r.view(func(v *store.View) { equal(t, "the stored record", read(v), pending) })
}

func TestIndexesAreDroppedAndRebuilt(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a", "b")
	r.commit(r.addIndex)
	r.put(2021, "b")
	r.must(r.Update(t.Context(), func(tx *store.Tx) error { return tx.RebuildIndexes(t.Context()) }))
	r.view(func(v *store.View) {
		equal(t, "commits", v.Head.No, 3)
		sameList(t, "index", r.byIndex(v), []string{"b@2021", "a@2020", "b@2020"})
	})
	r.commit(func(tx *store.Tx) {
		indexes, err := tx.Indexes("lot")
		r.must(err)
		r.must(tx.DropIndex(store.Stream{Name: "lot", Type: "lot"}, indexes[0]))
	})
	r.view(func(v *store.View) {
		indexes, err := v.Indexes("lot")
		r.must(err)
		equal(t, "indexes", len(indexes), 0)
	})
}

func TestTwoAppendersShareAStream(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "b")
	r.commit(func(tx *store.Tx) {
		r.add(tx, "lot", 2021, "c")
		r.add(tx, "lot", 2021, "a")
	})
	r.holds("a@2021", "b@2020", "c@2021")
}
