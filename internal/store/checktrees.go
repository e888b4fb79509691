package store

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/parallel"
	"asof/internal/store/internal/pack"
	"asof/internal/store/internal/tree"
	"asof/internal/timeline"
)

// treeSums holds, for each tree, the sum of the hashes of its records. Sums do not
// depend on order, so packs and leaves compare without a sort. The seed is
// random, so nobody can craft records that cancel out.
type treeSums struct {
	seed      maphash.Seed
	sums      map[string]uint64
	snapshots int64
	record    []byte
}

func (t *treeSums) add(name string, key []byte, ref *timeline.Ref) error {
	t.record = tree.AppendRef(append(append(t.record[:0], key...), 0), ref)
	t.sums[name] += maphash.Bytes(t.seed, t.record)
	return nil
}

func (t *treeSums) addRun(run *Run, indexes []Index) error {
	decoder, keys, add := pack.Decoder{SkipData: true}, treeKeys{indexes: indexes}, t.add
	for i := range run.packs {
		p := &run.packs[i]
		err := p.records(&decoder, func(r *timeline.Record) error {
			if r.IsSnapshot() {
				t.snapshots++
			}
			return keys.each(p.stream, r, add)
		})
		if err != nil {
			return DamageIn(p.commit, err)
		}
	}
	return nil
}

// CheckIndexes compares the directories and indexes with the entries, and returns the number of snapshots.
func (v *View) CheckIndexes(ctx context.Context) (snapshots int64, err error) {
	indexes, err := v.Indexes("")
	if err != nil {
		return 0, err
	}
	seed := maphash.MakeSeed()
	want, got := map[string]uint64{}, treeSums{seed: seed, sums: map[string]uint64{}}
	err = parallel.Pipeline[*Run, *treeSums]{
		Produce: func(emit func(*Run) error) error { return v.Log(LogRange{First: 1, Last: v.LastSeq}, emit) },
		NewWorker: func() func(*Run) (*treeSums, error) {
			return func(run *Run) (*treeSums, error) {
				part := &treeSums{seed: seed, sums: map[string]uint64{}}
				return part, part.addRun(run, indexes)
			}
		},
		Consume: func(part *treeSums) error {
			for name, sum := range part.sums {
				want[name] += sum
			}
			snapshots += part.snapshots
			return nil
		},
	}.Run(ctx)
	stored, namesErr := queryAll(v.session, func(name *string) []any { return []any{name} }, "SELECT DISTINCT tree FROM leaves")
	if err = cmp.Or(err, namesErr); err != nil {
		return 0, err
	}
	for _, level := range stored {
		name := strings.TrimRight(level, levelMark)
		err := tree.Walk(&leaves{session: v.session, lender: v.conn.lender, tree: level}, func(key string, ref *timeline.Ref) error { return got.add(name, []byte(key), ref) })
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return 0, err
		}
	}
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(got.sums)), maps.Keys(want)))) {
		if got.sums[name] != want[name] {
			stream, _, _ := strings.Cut(name, "\n")
			return 0, fault.New(fault.Damaged, "a derived index of %s does not match the commits, which are whole", fault.Quote(stream)).
				Hint("first make sure, with --head, that no commits were cut off the end").Try(fault.RebuildIndexes)
		}
	}
	return snapshots, nil
}
