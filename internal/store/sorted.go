package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"asof/internal/extsort"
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
	s.key = tree.AppendPosition(binary.BigEndian.AppendUint32(s.key[:0], uint32(number)), string(key), ref)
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

func (t *treeRefs) reset() { t.refs, t.keys = t.refs[:0], t.keys[:0] }

func (t *treeRefs) add(tree string, key []byte, ref *timeline.Ref) {
	t.keys = append(t.keys, key...)
	t.refs = append(t.refs, treeRef{tree, len(t.keys), *ref})
}

// take is add in the form that [treeKeys.each] calls.
func (t *treeRefs) take(tree string, key []byte, ref *timeline.Ref) error {
	t.add(tree, key, ref)
	return nil
}

// addAll adds refs, with their seqs moved on by a shift.
func (s *sortedRefs) addAll(t *treeRefs, shift int64) error {
	keyStart := 0
	for i := range t.refs {
		r := &t.refs[i]
		if err := s.add(r.tree, t.keys[keyStart:r.keyEnd], shifted(&r.ref, shift)); err != nil {
			return err
		}
		keyStart = r.keyEnd
	}
	return nil
}

func (s *sortedRefs) flush(ctx context.Context, tx *Tx) error {
	writer, current, count := new(tree.Writer), -1, 0
	var ref timeline.Ref
	defer func() {
		s.sorter.Close()
		s.sorter.Budget = 0
	}()
	err := s.sorter.Drain(func(key, value string) error {
		count++
		if count%4096 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if number := int(binary.BigEndian.Uint32([]byte(key[:4]))); number != current {
			if err := writer.Flush(); err != nil {
				return err
			}
			next, err := tx.treeWriter(s.names[number])
			if err != nil {
				return err
			}
			writer, current = next, number
		}
		if err := tree.ParseRef(&ref, value); err != nil {
			return err
		}
		return writer.Add(tree.KeyOf(key[4:]), &ref)
	})
	if err != nil {
		return err
	}
	return writer.Flush()
}
