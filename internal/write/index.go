package write

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/related"
	"asof/internal/store"
)

// AddIndex builds a sort index over all the history of a type or a projection.
// An index that is there already is left as it is.
func (w *Writer) AddIndex(ctx context.Context, projection string, keys []string) error {
	stream, order, indexes, err := w.indexArguments(projection, keys)
	if err != nil {
		return err
	}
	fields, err := w.Tx.Fields(stream.Name)
	for i := 0; err == nil && i < len(order); i++ {
		if !slices.Contains(field.Own, order[i].Name) {
			order[i].Path, err = field.Path(order[i].Name, fields, field.Own)
			order[i].Name = strings.Join(order[i].Path, ".")
		}
	}
	if err != nil || slices.ContainsFunc(indexes, func(x store.Index) bool { return x.Order.Equal(order) }) {
		return err
	}
	if err := w.Tx.AddIndex(ctx, stream, order); err != nil {
		return err
	}
	return w.Tx.Flush(ctx) // so that the rest of the commit keeps the index up
}

// DropIndex removes a sort index.
func (w *Writer) DropIndex(ctx context.Context, projection string, keys []string) error {
	stream, order, indexes, err := w.indexArguments(projection, keys)
	if err != nil {
		return err
	}
	var names []string
	for _, x := range indexes {
		names = append(names, x.Order.String())
	}
	if i := field.Match(order.String(), names); i >= 0 {
		return w.dropUnlessNeeded(ctx, stream, indexes[i])
	}
	return fault.New(fault.NotFound, "%s has no index %s", fault.Quote(stream.Name), fault.Quote(order.String())).
		Hint("its indexes are: %s", fault.List(names))
}

func (w *Writer) dropUnlessNeeded(ctx context.Context, stream store.Stream, index store.Index) error {
	needer, err := related.NeedOf(w.Tx.View, index)
	switch {
	case err != nil:
		return err
	case needer != "":
		return fault.New(fault.Conflict, "%s needs the index %s", needer, fault.Quote(index.Order.String()))
	}
	return cmp.Or(w.Tx.DropIndex(stream, index), w.Tx.Flush(ctx))
}

func (w *Writer) indexArguments(projection string, keys []string) (stream store.Stream, order field.Order, indexes []store.Index, err error) {
	if order, err = field.ParseOrder(keys); err != nil {
		return
	}
	order = order.Trim()
	if len(order) == 0 || order[0].Name == field.ID {
		return stream, nil, nil, fault.New(fault.Invalid, "the order of _id needs no index")
	}
	if stream, err = w.Tx.Stream(w.Type, projection); err != nil {
		return
	}
	indexes, err = w.Tx.Indexes(stream.Name)
	return
}
