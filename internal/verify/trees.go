package verify

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/pack"
	"asof/internal/parallel"
	"asof/internal/store"
	"asof/internal/tree"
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

func (t *treeSums) hash(key []byte, ref *pack.Ref) uint64 {
	t.record = tree.AppendRef(append(key, 0), ref)
	return maphash.Bytes(t.seed, t.record)
}

func (t *treeSums) addPack(p *store.StoredPack, decoder *pack.Decoder, indexes []store.Index) error {
	var directory uint64
	err := p.Records(decoder, func(r *store.Record, ref *pack.Ref) error {
		if directory += t.hash(append(t.record[:0], r.ID...), ref); r.IsSnapshot() {
			t.snapshots++
		}
		for i := range indexes {
			if x := &indexes[i]; x.Covers(p.Stream, &r.Entry) {
				t.sums[x.Tree] += t.hash(x.Order.AppendSnapshotKey(t.record[:0], r.ID, &r.Entry), ref)
			}
		}
		return nil
	})
	t.sums[p.Stream] += directory
	return inCommit(p.Commit, err)
}

// checkTrees compares the trees with the packs, and returns the number of snapshots.
func checkTrees(ctx context.Context, view *store.View) (snapshots int64, err error) {
	indexes, err := view.Indexes("")
	if err != nil {
		return 0, err
	}
	want := treeSums{seed: maphash.MakeSeed(), sums: map[string]uint64{}}
	err = parallel.Pipeline[[]store.StoredPack, *treeSums]{
		Produce: func(emit func([]store.StoredPack) error) error {
			return view.Packs(store.PackRange{First: 1, Last: view.Head.LastSeq}, emit)
		},
		NewWorker: func() func([]store.StoredPack) (*treeSums, error) {
			decoder := pack.Decoder{SkipData: true}
			return func(packs []store.StoredPack) (part *treeSums, err error) {
				part = &treeSums{seed: want.seed, sums: map[string]uint64{}}
				for i := 0; err == nil && i < len(packs); i++ {
					err = part.addPack(&packs[i], &decoder, indexes)
				}
				return part, err
			}
		},
		Consume: func(part *treeSums) error {
			for name, sum := range part.sums {
				want.sums[name] += sum
			}
			want.snapshots += part.snapshots
			return nil
		},
	}.Run(ctx)
	stored, namesErr := view.TreeNames()
	if err = cmp.Or(err, namesErr); err != nil {
		return 0, err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(stored, maps.Keys(want.sums))))) {
		var sum uint64
		err := tree.Walk(view.Tree(name), func(key string, ref *pack.Ref) error {
			sum += want.hash(append(want.record[:0], key...), ref)
			return nil
		})
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return 0, err
		}
		if sum != want.sums[name] {
			stream, _, _ := strings.Cut(name, "\n")
			return 0, fault.New(fault.Damaged, "a derived index of %s does not match the commits, which are whole", fault.Quote(stream)).
				Hint("if no commits were cut off the end (--head tells), asof index rebuild mends it")
		}
	}
	return want.snapshots, nil
}
