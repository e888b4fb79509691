package write

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/pack"
	"asof/internal/store"
)

// AddIndex builds a sort index over all the history of a type or a projection.
// An index that is there already is left as it is.
func AddIndex(ctx context.Context, r Request, projection string, keys []string) (Outcome, error) {
	return r.run(ctx, false, func(w *writer) error {
		stream, order, indexes, err := w.indexArguments(projection, keys)
		if err != nil {
			return err
		}
		if err := w.resolveKeys(stream, order); err != nil {
			return err
		}
		if slices.ContainsFunc(indexes, func(x store.Index) bool { return x.Order.Equal(order) }) {
			return nil
		}
		encoded, err := order.Encode()
		if err != nil {
			return err
		}
		w.define(store.KindIndex, stream, encoded)
		added := []store.Index{{Stream: stream.Name, Order: order, Tree: store.IndexTree(stream.Name, encoded)}}
		return eachEntry(ctx, w.tx.View, stream.Name, func(_ *store.StoredPack, r *store.Record, ref *pack.Ref) error {
			return w.indexes.addToIndexes(added, stream.Name, r, ref)
		})
	})
}

// DropIndex removes a sort index.
func DropIndex(ctx context.Context, r Request, projection string, keys []string) (Outcome, error) {
	return r.run(ctx, false, func(w *writer) error {
		stream, order, indexes, err := w.indexArguments(projection, keys)
		if err != nil {
			return err
		}
		var names []string
		for _, x := range indexes {
			if names = append(names, x.Order.String()); x.Order.String() == order.String() {
				encoded, err := x.Order.Encode()
				w.define(store.KindDropIndex, stream, encoded)
				return cmp.Or(err, w.tx.DropTree(x.Tree))
			}
		}
		return fault.New(fault.NotFound, "%s has no index %s", fault.Quote(stream.Name), fault.Quote(order.String())).
			Hint("its indexes are: %s", fault.List(names))
	})
}

func (w *writer) indexArguments(projection string, keys []string) (stream store.Stream, order field.Order, indexes []store.Index, err error) {
	if order, err = field.ParseOrder(keys); err != nil {
		return
	}
	if order = order.Trim(); len(order) == 0 || order[0].Name == field.ID {
		return stream, nil, nil, fault.New(fault.Invalid, "the order of _id needs no index")
	}
	if stream, err = w.tx.Stream(w.Type, projection); err != nil {
		return
	}
	indexes, err = w.tx.Indexes(stream.Name)
	return
}

func (w *writer) resolveKeys(stream store.Stream, order field.Order) error {
	fields, err := w.tx.Fields(stream.Name)
	for i := 0; err == nil && i < len(order); i++ {
		if !slices.Contains(field.Own, order[i].Name) {
			order[i].Path, err = field.Path(order[i].Name, fields, field.Own)
		}
	}
	return err
}

// RebuildTrees makes every directory and index again from the packs. It is no commit.
func RebuildTrees(ctx context.Context, options store.Options) error {
	return store.Update(ctx, options, false, func(tx *store.Tx) error {
		indexes, err := tx.Indexes("")
		if err != nil {
			return err
		}
		var loader treeLoader
		defer loader.close()
		err = eachEntry(ctx, tx.View, "", func(p *store.StoredPack, r *store.Record, ref *pack.Ref) error {
			return loader.addEntry(indexes, p.Stream, r, ref)
		})
		if err = cmp.Or(err, tx.DropTree("")); err != nil {
			return err
		}
		tx.Keep()
		return loader.flush(ctx, tx)
	})
}

// eachEntry visits all the entries of a stream, or of every stream, reverted ones too.
func eachEntry(ctx context.Context, view *store.View, stream string, visit func(*store.StoredPack, *store.Record, *pack.Ref) error) error {
	var decoder pack.Decoder
	return view.Packs(store.PackRange{Stream: stream, First: 1, Last: view.Head.LastSeq}, func(packs []store.StoredPack) error {
		for i := range packs {
			p := &packs[i]
			if err := p.Records(&decoder, func(r *store.Record, ref *pack.Ref) error { return visit(p, r, ref) }); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}
