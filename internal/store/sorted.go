package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"asof/internal/bulk"
	"asof/internal/extsort"
	"asof/internal/parallel"
	"asof/internal/store/internal/tree"
	"asof/internal/timeline"
)

// sortedRefs adds refs to trees in any order, by sorting them first.
type sortedRefs struct {
	names      []string
	sorter     extsort.Sorter
	key, value []byte
}

// sortedBudget leaves room for the rows of an import, which are sorted at the same time.
const sortedBudget = 48 << 20

func (s *sortedRefs) add(name string, key []byte, ref *timeline.Ref) error {
	number := slices.Index(s.names, name)
	if number < 0 {
		number, s.names = len(s.names), append(s.names, name)
	}
	s.sorter.Budget = cmp.Or(s.sorter.Budget, sortedBudget)
	s.key = tree.AppendPosition(binary.BigEndian.AppendUint32(s.key[:0], uint32(number)), key, ref)
	s.value = tree.AppendRef(s.value[:0], ref)
	return s.sorter.Add(s.key, s.value)
}

// treeRefs is refs with their keys, which any goroutine may gather.
type treeRefs struct {
	refs []treeRef
	keys []byte
}

// treeRef is a ref whose key ends at keyEnd in the keys.
type treeRef struct {
	tree   string
	keyEnd int
	ref    timeline.Ref
}

func (t *treeRefs) reset() { t.refs, t.keys = bulk.Reclaimed(t.refs), bulk.Reclaimed(t.keys) }

func (t *treeRefs) add(tree string, key []byte, ref *timeline.Ref) {
	t.keys = append(t.keys, key...)
	t.refs = append(t.refs, treeRef{tree, len(t.keys), *ref})
}

// take is add in the form that [treeKeys.each] calls.
func (t *treeRefs) take(tree string, key []byte, ref *timeline.Ref) error {
	t.add(tree, key, ref)
	return nil
}

func (t *treeRefs) each(visit func(r *treeRef, key []byte) error) (err error) {
	for i, keyStart := 0, 0; err == nil && i < len(t.refs); i++ {
		r := &t.refs[i]
		err, keyStart = visit(r, t.keys[keyStart:r.keyEnd]), r.keyEnd
	}
	return err
}

// addAll adds refs, with their seqs moved on by a shift.
func (s *sortedRefs) addAll(t *treeRefs, shift int64) error {
	return t.each(func(r *treeRef, key []byte) error { return s.add(r.tree, key, shifted(&r.ref, shift)) })
}

// flush adds the refs to their trees, while the sort of the later ones goes on.
func (s *sortedRefs) flush(ctx context.Context, tx *Tx) error {
	defer func() {
		s.sorter.Close()
		s.sorter.Budget, s.names = 0, nil
	}()
	if len(s.names) == 0 {
		return nil
	}
	writer, name := new(tree.Writer), ""
	var spare parallel.Pool[treeRefs]
	err := parallel.Relay(ctx, func(emit func(*treeRefs) error) error { return s.drain(&spare, emit) }, func(sorted *treeRefs) error {
		defer spare.Put(sorted)
		return sorted.each(func(r *treeRef, key []byte) error {
			if r.tree != name {
				if err := writer.Flush(); err != nil {
					return err
				}
				writer, name = tx.treeWriter(r.tree), r.tree
			}
			return writer.Add(string(key), &r.ref)
		})
	})
	if err != nil {
		return err
	}
	return writer.Flush()
}

// drain emits the refs in order, a few thousand at a time.
func (s *sortedRefs) drain(spare *parallel.Pool[treeRefs], emit func(*treeRefs) error) error {
	const batchSize = 4096
	batch := spare.Get()
	batch.reset()
	var ref timeline.Ref
	err := s.sorter.Drain(func(key, value string) error {
		if err := tree.ParseRef(&ref, value); err != nil {
			return err
		}
		batch.add(s.names[binary.BigEndian.Uint32([]byte(key[:4]))], []byte(tree.KeyOf(key[4:])), &ref)
		if len(batch.refs) < batchSize {
			return nil
		}
		full := batch
		batch = spare.Get()
		batch.reset()
		return emit(full)
	})
	if err != nil {
		return err
	}
	return emit(batch)
}
