package store_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"asof/internal/store"
	"asof/internal/timeline"
)

// batches plans an item for each entity, with all its refs and a size of its own.
func batches(v *store.View, reading store.Reading, size int, emit func(*store.Batch[string]) error) error {
	return store.Read(v, reading, func(p *store.Planner[string]) error {
		return v.Entities("lot", nil, func(id string, refs []timeline.Ref) error {
			p.WantEach(refs, func(*timeline.Ref) bool { return true })
			return p.Add(id, id, size)
		})
	}, emit)
}

func TestReadSizesItsBatches(t *testing.T) {
	r := newRegister(t)
	r.put(2020, manyIDs(20, 1)...)
	for _, c := range []struct {
		name    string
		reading store.Reading
		size    int
		want    []int
	}{
		{name: "small items share one", want: []int{20}},
		{name: "large items have one each", size: 64 << 20, want: slices.Repeat([]int{1}, 20)},
		{name: "a first count doubles", reading: store.Reading{FirstCount: 2}, want: []int{2, 4, 8, 6}},
	} {
		var counts []int
		r.view(func(v *store.View) {
			r.must(batches(v, c.reading, c.size, func(b *store.Batch[string]) error {
				counts = append(counts, len(b.Items))
				return nil
			}))
		})
		sameList(t, c.name, counts, c.want)
	}
}

func TestBatchesCanBeFetchedLaterOnOtherGoroutines(t *testing.T) {
	r := newRegister(t)
	ids := manyIDs(1000, 1)
	r.put(2020, ids...)
	r.put(2021, ids...)
	r.view(func(v *store.View) {
		var held []*store.Batch[string]
		r.must(batches(v, store.Reading{FirstCount: 16}, 0, func(b *store.Batch[string]) error {
			held = append(held, b)
			return nil
		}))
		fetched, errs := make([][]timeline.Record, len(held)), make(chan error)
		for i, b := range held {
			go func() {
				errs <- b.Each(func(_ *string, records []timeline.Record) error {
					fetched[i] = append(fetched[i], records...)
					return nil
				})
			}()
		}
		for range held {
			r.must(<-errs)
		}
		var got []string
		for _, record := range slices.Concat(fetched...) {
			got = append(got, r.label(&record))
		}
		sameList(t, "records", got, slices.Sorted(slices.Values(append(labels(2020, ids), labels(2021, ids)...))))
	})
}

func TestReadGivesRecordsInTheOrderWanted(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a", "b")
	r.put(2021, "a")
	var got []string
	r.view(func(v *store.View) {
		r.must(store.Read(v, store.Reading{Changes: true}, func(p *store.Planner[string]) error {
			directory := v.Directory("lot")
			for _, id := range []string{"b", "unknown", "a", "b"} {
				for _, ref := range slices.Backward(directory.Find(id)) {
					p.Want(&ref)
				}
				r.must(p.Add(id, id, 0))
			}
			return directory.Err()
		}, func(b *store.Batch[string]) error {
			return b.Each(func(id *string, records []timeline.Record) error {
				got = append(got, *id+":")
				for _, record := range records {
					equal(t, "the change", record.Change.Data, record.State)
					got = append(got, r.label(&record))
				}
				return nil
			})
		}))
	})
	equal(t, "items", strings.Join(got, " "), "b: b@2020 unknown: a: a@2021 a@2020 b: b@2020")
}

func TestReadingStopsAtTheFirstError(t *testing.T) {
	r := newRegister(t)
	r.put(2020, manyIDs(1000, 1)...)
	r.view(func(v *store.View) {
		stop, calls := errors.New("stop"), 0
		fail := func() error {
			calls++
			return stop
		}
		equal(t, "Read", batches(v, store.Reading{FirstCount: 2}, 0, func(b *store.Batch[string]) error {
			return b.Each(func(*string, []timeline.Record) error { return fail() })
		}), stop)
		equal(t, "Scan", v.Scan("lot", store.WithPrefix(""), true, func(string, []timeline.Ref) error { return fail() }), stop)
		equal(t, "Log", v.EachRecord(t.Context(), store.LogRange{First: 1, Last: v.LastSeq}, func(string, *timeline.Record) error { return fail() }), stop)
		equal(t, "calls", calls, 3)
	})
}

func TestScanVisitsARangeBothWays(t *testing.T) {
	r := newRegister(t)
	ids := manyIDs(2000, 2)
	r.put(2020, ids...)
	r.put(2021, ids...)
	ranges := map[store.KeyRange][]string{
		store.WithPrefix(""):         ids,
		store.WithPrefix("001"):      ids[50:100],
		store.WithPrefix("9"):        nil,
		{From: "00100", To: "01900"}: ids[50:950],
		{From: "00101", To: "01901"}: ids[51:951],
		{From: "00100", To: "00100"}: nil,
		{From: "", To: "00000"}:      nil,
	}
	// Some of these start or end at the border of a leaf.
	for i := range 200 {
		ranges[store.KeyRange{From: ids[i], To: ids[i+2]}] = ids[i : i+2]
	}
	r.view(func(v *store.View) {
		for keys, want := range ranges {
			scan := func(backward bool) (got []string) {
				r.must(v.Scan("lot", keys, backward, func(key string, refs []timeline.Ref) error {
					if len(refs) != 2 || refs[0].Valid != year(2020) || refs[1].Valid != year(2021) {
						return fmt.Errorf("%s has the refs %v, want those of 2020 and 2021", key, refs)
					}
					got = append(got, strings.Clone(key))
					return nil
				}))
				return got
			}
			sameList(t, fmt.Sprintf("%q", keys), scan(false), want)
			sameList(t, fmt.Sprintf("%q backward", keys), scan(true), reversed(want))
		}
	})
}

func TestEntitiesVisitsEachGivenIDOnce(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a", "b", "d")
	var got []string
	r.view(func(v *store.View) {
		r.must(v.Entities("lot", []string{"d", "c", "a", "d"}, func(id string, refs []timeline.Ref) error {
			got = append(got, fmt.Sprintf("%s has %d", id, len(refs)))
			return nil
		}))
	})
	sameList(t, "entities", got, []string{"a has 1", "c has 0", "d has 1"})
}

func TestLogVisitsARangeBothWays(t *testing.T) {
	r := newRegister(t)
	ids := manyIDs(1000, 1)
	r.put(2020, ids...)
	r.commit(func(tx *store.Tx) { r.add(tx, "party", 2021, "p", "q") })
	r.blockSize = 1 // so that runs also end beside packs of one entry
	r.put(2022, ids...)
	r.revert(3, 3) // which the log ignores
	all := slices.Concat(labels(2020, ids), []string{"p@2021", "q@2021"}, labels(2022, ids))
	r.view(func(v *store.View) {
		for selected, want := range map[store.LogRange][]string{
			{First: 1, Last: v.LastSeq}:                  all,
			{First: 17, Last: 1983}:                      all[16:1983],
			{First: 1000, Last: 1001}:                    {"00999@2020", "p@2021"},
			{First: 1002, Last: 1002}:                    {"q@2021"},
			{First: 18, Last: 17}:                        nil,
			{First: v.LastSeq, Last: v.LastSeq + 9}:      nil,
			{First: 1, Last: v.LastSeq, Stream: "party"}: {"p@2021", "q@2021"},
			{First: 1000, Last: 1003, Stream: "lot"}:     {"00999@2020", "00000@2022"},
		} {
			sameList(t, fmt.Sprintf("%+v", selected), r.logged(v, selected), want)
			selected.Backward = true
			sameList(t, fmt.Sprintf("%+v", selected), r.logged(v, selected), reversed(want))
		}
	})
}
