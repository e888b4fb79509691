// Package related keeps up what concerns several entities at once: constraints, and
// projections that look up or gather other entities. That is the second stage of a commit.
//
// The stage does not ask why something changed. It starts from the entities that have
// entries in the commit, or in one that it reverts, and follows each
// relation backward to those that depend on them. It reads each of these with its
// relatives, from the earliest times concerned on, and checks or projects that family.
package related

import (
	"context"
	"slices"

	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Stage is the second stage of a transaction's commit.
type Stage struct {
	// Tx must have been flushed, and Before is its view from before the commit.
	Tx     *store.Tx
	Before *store.View
	Zone   instant.Zone
}

// Any reports whether a view has ever defined anything that needs the second stage.
func Any(view *store.View) bool { return slices.ContainsFunc(view.AllDefinitions(), IsDefinition) }

// IsDefinition reports whether a definition relates entities.
func IsDefinition(d store.Definition) bool {
	return d.Kind == store.KindLinks || d.Kind == store.KindConstraint
}

// change is an entity whose states may be different in a region.
type change struct {
	id     string
	region timeline.Region
}

// batchSize is how many entities are looked up together, so that they share the reads of leaves and packs.
const batchSize = 16384

// eachChange visits, in batches, the entities of a stream that the commit changes. One may come several times.
func (s *Stage) eachChange(ctx context.Context, stream string, visit func([]change) error) (err error) {
	ranges := s.Tx.ChangedSince(s.Before)
	var batch []change
	add := func(_ string, r *timeline.Record) (err error) {
		if r.Mark == timeline.Skipped {
			return nil
		}
		region := timeline.Region{Valid: r.Valid, Recorded: r.Recorded}
		if last := len(batch) - 1; last >= 0 && batch[last].id == r.ID {
			batch[last].region = batch[last].region.Union(region)
			return nil
		}
		if len(batch) == batchSize {
			err, batch = visit(batch), batch[:0]
		}
		batch = append(batch, change{r.ID, region})
		return err
	}
	for i := 0; err == nil && i < len(ranges); i++ {
		ranges[i].Stream = stream
		err = s.Tx.EachRecord(ctx, ranges[i], add)
	}
	if err != nil || len(batch) == 0 {
		return err
	}
	return visit(batch)
}

// isRedefined reports whether the commit changes which version of a projection is in force.
func (s *Stage) isRedefined(name string) bool {
	was, _ := s.Before.Latest(store.KindProjection, name)
	is, _ := s.Tx.Latest(store.KindProjection, name)
	return was != is
}

// streamNamed returns the type or projection with a name, unless a revert has taken it away.
func streamNamed(view *store.View, name string) (store.Stream, bool) {
	d, ok := view.Latest(store.KindProjection, name)
	if !ok {
		d, ok = view.Latest(store.KindType, name)
	}
	return store.Stream{Name: d.Stream, Type: d.Type}, ok
}
