package write

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// KnownOf returns what a register knows that helps to read values for a type.
// What is costly is looked up when it is asked for, on a view that later provides.
func KnownOf(view *store.View, typeName string, later func(func(*store.View) error) error) (known source.Known, err error) {
	schema, err := schemaOf(view, typeName)
	if err != nil {
		return known, err
	}
	if schema != nil {
		known.Accepts = schema.Accepts
	}
	known.HasID = source.LookUpIn(func(visit func(id string)) error {
		return later(func(view *store.View) error { return view.EachID(typeName, visit) })
	})
	known.HasText = func(field string, matches func(string) bool) (has bool, err error) {
		err = later(func(view *store.View) error {
			has, err = hasText(view, typeName, field, matches)
			return err
		})
		return has, err
	}
	last, err := view.LastLoad(typeName)
	if err != nil {
		return known, err
	}
	if len(last.DecimalMarks) == 1 {
		known.Decimal = last.DecimalMarks
	}
	known.Fields, err = view.Fields(typeName)
	return known, err
}

// known is [KnownOf] inside a write.
func (w *Writer) known(typeName string) (source.Known, error) {
	return KnownOf(w.Tx.View, typeName, func(read func(*store.View) error) error { return read(w.Tx.View) })
}

// textSample is how many states hasText looks at from the first that has the
// field, so that a small write to a large type stays quick.
const textSample = 20_000

// hasText reports whether a field holds text that matches, in the last state of some entity.
func hasText(view *store.View, typeName, field string, matches func(text string) bool) (has bool, err error) {
	plan := func(p *store.Planner[struct{}]) error {
		return view.Entities(typeName, nil, func(id string, refs []timeline.Ref) error {
			for _, ref := range slices.Backward(view.Current(refs)) {
				if ref.HasState {
					p.Want(&ref)
					return p.Add(id, struct{}{}, 0)
				}
			}
			return nil
		})
	}
	seen := 0
	look := func(_ *struct{}, records []timeline.Record) error {
		value := records[0].State.Get(field)
		has = value.Kind() == doc.KindText && matches(value.Plain())
		if seen > 0 || value != doc.Missing {
			seen++
		}
		if has || seen == textSample {
			return store.ErrEnough
		}
		return nil
	}
	err = store.Read(view, store.Reading{FirstCount: 16}, plan, func(b *store.Batch[struct{}]) error { return b.Each(look) })
	return has, err
}

// Assign returns the patch that some assignments give in a type, and the fields that it names.
func (w *Writer) Assign(typeName string, assignments []source.Assignment) (doc.Object, []string, error) {
	known, err := w.known(typeName)
	if err != nil {
		return doc.Object{}, nil, err
	}
	return source.Assign(assignments, known, timeline.Patch)
}
