package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"asof/internal/fault"
	"asof/internal/parallel"
	"asof/internal/store"
	"asof/internal/timeline"
)

// finding is a commit whose snapshots are not those that its changes call for.
type finding struct {
	commit int64
	err    error
}

func (f *finding) keepEarlier(other finding) error {
	if other.err != nil && (f.err == nil || other.commit < f.commit) {
		*f = other
	}
	return nil
}

// replay runs every entity's changes through the model. A projection's snapshots
// are not computed again: that they need no old code to run is their purpose.
func replay(ctx context.Context, view *store.View) error {
	var first finding
	for _, name := range view.Unmasked().Names(store.KindType) {
		// A revert can pass a name between a type and a projection.
		wasProjection := slices.Contains(view.Unmasked().Names(store.KindProjection), name)
		err := parallel.Pipeline[*store.Batch[string], finding]{
			Produce: func(emit func(*store.Batch[string]) error) error { return wholeEntities(view, name, emit) },
			NewWorker: func() func(*store.Batch[string]) (finding, error) {
				var verifier timeline.Verifier
				verifier.StopOn(ctx.Done())
				return func(batch *store.Batch[string]) (found finding, err error) {
					err = batch.Each(func(id *string, records []timeline.Record) error {
						commit, err := verifier.Verify(records, &view.Standing, wasProjection)
						if err != nil {
							err = fmt.Errorf("entity %s: %w", fault.Quote(*id), err)
						}
						return found.keepEarlier(finding{commit, err})
					})
					return found, cmp.Or(context.Cause(ctx), err)
				}
			},
			Consume: first.keepEarlier,
		}.Run(ctx)
		if err != nil {
			return err
		}
	}
	if first.err != nil {
		return store.DamageIn(first.commit, first.err)
	}
	return nil
}

func wholeEntities(view *store.View, stream string, emit func(*store.Batch[string]) error) error {
	return store.Read(view, store.Reading{Changes: true}, func(p *store.Planner[string]) error {
		return view.Entities(stream, nil, func(id string, refs []timeline.Ref) error {
			p.WantEach(refs, func(*timeline.Ref) bool { return true })
			return p.Add(id, id, 0)
		})
	}, emit)
}
