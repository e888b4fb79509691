package store

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/extsort"
	"asof/internal/field"
	"asof/internal/parallel"
	"asof/internal/timeline"
)

// Index is a sort index of a stream. It holds every state that the stream has had.
type Index struct {
	// Name is that of its tree: the stream's, a line break, and its definition.
	Name   string
	Stream string
	Order  field.Order
	Commit int64
}

// IndexName returns the name of the index that a definition adds or drops, or "".
func (d *Definition) IndexName() string {
	if d.Kind != KindIndex && d.Kind != KindDropIndex {
		return ""
	}
	return d.Stream + "\n" + d.Body
}

// Indexes returns the indexes of a stream, or of all if its name is "". They
// outlast reverts, but only those of the latest view can still be scanned.
func (v *View) Indexes(stream string) ([]Index, error) {
	var indexes []Index
	for _, d := range v.definitions {
		name := d.IndexName()
		if name == "" || stream != "" && d.Stream != stream {
			continue
		}
		indexes = slices.DeleteFunc(indexes, func(x Index) bool { return x.Name == name })
		if d.Kind == KindIndex {
			order, err := field.DecodeOrder(d.Body)
			if err != nil {
				return nil, err
			}
			indexes = append(indexes, Index{name, d.Stream, order, d.Commit})
		}
	}
	return indexes, nil
}

// treeKeys makes the keys under which the trees hold entries.
type treeKeys struct {
	indexes     []Index
	onlyIndexes bool // and not the directory
	key         []byte
}

// each calls add for each tree that holds a record of a stream. The key holds during the call.
func (k *treeKeys) each(stream string, r *timeline.Record, add func(tree string, key []byte, ref *timeline.Ref) error) (err error) {
	ref := r.RefAt(r.Address)
	if !k.onlyIndexes {
		k.key = append(k.key[:0], r.ID...)
		err = add(stream, k.key, &ref)
	}
	for i := 0; err == nil && ref.HasState && i < len(k.indexes); i++ {
		if x := &k.indexes[i]; x.Stream == stream {
			k.key = x.Order.AppendSnapshotKey(k.key[:0], r.ID, &r.Entry)
			err = add(x.Name, k.key, &ref)
		}
	}
	return err
}

// AddIndex defines an index, and builds it over all the history of its stream.
func (tx *Tx) AddIndex(ctx context.Context, stream Stream, order field.Order) error {
	body, err := order.Encode()
	if err != nil {
		return err
	}
	if tx.Pending.LastSeq == tx.start.LastSeq { // so no import is holding its rows
		tx.sorted.sorter.Budget = extsort.DefaultBudget
	}
	tx.Define(KindIndex, stream, body)
	name := tx.Contents.Definitions[len(tx.Contents.Definitions)-1].IndexName()
	return tx.fillTrees(ctx, stream.Name, treeKeys{indexes: []Index{{Name: name, Stream: stream.Name, Order: order}}, onlyIndexes: true})
}

// DropIndex removes an index of a stream.
func (tx *Tx) DropIndex(stream Stream, index Index) error {
	body, err := index.Order.Encode()
	tx.Define(KindDropIndex, stream, body)
	return cmp.Or(err, tx.dropTree(index.Name))
}

// RebuildIndexes makes every directory and index again from the entries. It needs no commit.
func (tx *Tx) RebuildIndexes(ctx context.Context) error {
	indexes, err := tx.Indexes("")
	if err != nil {
		return err
	}
	if err := cmp.Or(tx.fillTrees(ctx, "", treeKeys{indexes: indexes}), tx.writer.exec("DELETE FROM leaves")); err != nil {
		return err
	}
	tx.keep = true
	return tx.Flush(ctx)
}

// fillTrees sorts the refs of a stream, or of all, for some trees.
func (tx *Tx) fillTrees(ctx context.Context, stream string, keys treeKeys) error {
	var spare parallel.Pool[treeRefs]
	return parallel.Pipeline[*Run, *treeRefs]{
		Produce: func(emit func(*Run) error) error {
			return tx.Log(LogRange{Stream: stream, First: 1, Last: tx.LastSeq}, emit)
		},
		NewWorker: func() func(*Run) (*treeRefs, error) {
			keys := keys
			return func(run *Run) (*treeRefs, error) {
				refs := spare.Get()
				refs.reset()
				add := refs.take
				return refs, run.Each(func(stream string, r *timeline.Record) error { return keys.each(stream, r, add) })
			}
		},
		Consume: func(refs *treeRefs) error {
			defer spare.Put(refs)
			return tx.sorted.addAll(refs, 0)
		},
	}.Run(ctx)
}
