package write

import (
	"context"
	"encoding/binary"
	"slices"

	"asof/internal/extsort"
	"asof/internal/pack"
	"asof/internal/store"
	"asof/internal/tree"
)

// treeLoader adds records to trees in any order, by sorting them first.
type treeLoader struct {
	names      []string
	sorter     extsort.Sorter
	key, value []byte
}

// loaderBudget leaves room for the rows of an import, which are sorted at the same time.
const loaderBudget = 48 << 20

func (l *treeLoader) add(name, key string, ref *pack.Ref) error {
	number := slices.Index(l.names, name)
	if number < 0 {
		number, l.names = len(l.names), append(l.names, name)
	}
	l.sorter.Budget = loaderBudget
	l.key = tree.AppendPosition(binary.BigEndian.AppendUint32(l.key[:0], uint32(number)), key, ref)
	l.value = tree.AppendRef(l.value[:0], ref)
	return l.sorter.Add(l.key, l.value)
}

// addEntry adds an entry of a stream to its directory and its indexes.
func (l *treeLoader) addEntry(indexes []store.Index, stream string, r *store.Record, ref *pack.Ref) error {
	if err := l.add(stream, r.ID, ref); err != nil {
		return err
	}
	return l.addToIndexes(indexes, stream, r, ref)
}

func (l *treeLoader) addToIndexes(indexes []store.Index, stream string, r *store.Record, ref *pack.Ref) error {
	for i := range indexes {
		if x := &indexes[i]; x.Covers(stream, &r.Entry) {
			l.value = x.Order.AppendSnapshotKey(l.value[:0], r.ID, &r.Entry)
			if err := l.add(x.Tree, string(l.value), ref); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *treeLoader) flush(ctx context.Context, tx *store.Tx) error {
	writer, current, count := tx.TreeWriter(""), -1, 0
	var ref pack.Ref
	err := l.sorter.Drain(func(key, value string) error {
		if count++; count%4096 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if number := int(binary.BigEndian.Uint32([]byte(key[:4]))); number != current {
			if err := writer.Flush(); err != nil {
				return err
			}
			writer, current = tx.TreeWriter(l.names[number]), number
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

func (l *treeLoader) close() { l.sorter.Close() }
