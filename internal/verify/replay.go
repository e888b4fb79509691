package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/parallel"
	"asof/internal/store"
	"asof/internal/timeline"
)

func inCommit(no int64, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Damaged, "commit %d is the first that is damaged: %w", no, err)
}

// finding is a commit whose snapshots are not those that its changes call for.
type finding struct {
	commit int64
	err    error
}

func (f *finding) keepEarlier(other finding) {
	if other.err != nil && (f.err == nil || other.commit < f.commit) {
		*f = other
	}
}

// replay runs every entity's changes through the model. A projection's snapshots
// are not computed again: that they need no old code to run is their purpose.
func replay(ctx context.Context, view *store.View) error {
	var first finding
	projections := view.Unmasked().Names(store.KindProjection)
	for _, name := range view.Unmasked().Names(store.KindType) {
		err := parallel.Pipeline[[]store.Want, finding]{
			Produce: func(emit func([]store.Want) error) error { return wholeEntities(view, name, emit) },
			NewWorker: func() func([]store.Want) (finding, error) {
				return (&replayer{view: view, fetcher: view.NewFetcher(true), wasProjection: slices.Contains(projections, name)}).check
			},
			Consume: func(f finding) error {
				first.keepEarlier(f)
				return nil
			},
		}.Run(ctx)
		if err != nil {
			return err
		}
	}
	return inCommit(first.commit, first.err)
}

func wholeEntities(view *store.View, stream string, emit func([]store.Want) error) error {
	var batch []store.Want
	directory, size := view.Cursor(stream), 0
	for directory.Seek(""); directory.Next(); {
		for _, ref := range directory.Refs() {
			batch, size = append(batch, store.Want{ID: directory.Key(), Ref: ref}), size+int(ref.Size)
		}
		if size >= view.BatchSize() {
			if err := emit(batch); err != nil {
				return err
			}
			batch, size = make([]store.Want, 0, len(batch)), 0
		}
	}
	return cmp.Or(directory.Err(), emit(batch))
}

// replayer checks entities on one goroutine.
type replayer struct {
	view    *store.View
	fetcher *store.Fetcher
	// wasProjection is set if a revert passed the stream's name between a type and a projection.
	wasProjection bool
	line          timeline.Timeline
	records       []*store.Record
	entries       []*timeline.Entry
}

func (r *replayer) check(wants []store.Want) (first finding, err error) {
	records, err := r.fetcher.Fetch(wants)
	if err != nil {
		return first, err
	}
	for entity := range timeline.Runs(records, func(r store.Record) string { return r.ID }) {
		// The entity is replayed as it stood just before each revert that concerned it, and as it stands.
		moments := []int64{math.MaxInt64}
		for i := range entity {
			if moment := r.revertedAt(&entity[i]); !slices.Contains(moments, moment) {
				moments = append(moments, moment)
			}
		}
		for _, moment := range moments {
			first.keepEarlier(r.checkBefore(entity, moment))
		}
	}
	return first, nil
}

// revertedAt returns the seq of the revert that undid a record, or the greatest there can be.
func (r *replayer) revertedAt(record *store.Record) int64 {
	if revert := r.view.RevertOfSeq(record.Seq); revert != nil {
		return revert.Seq
	}
	return math.MaxInt64
}

func (r *replayer) checkBefore(entity []store.Record, seq int64) finding {
	r.records = r.records[:0]
	for i := range entity {
		if record := &entity[i]; record.Seq < seq && r.revertedAt(record) >= seq {
			r.records = append(r.records, record)
		}
	}
	if r.wasProjection && !slices.ContainsFunc(r.records, func(r *store.Record) bool { return r.IsChange() }) {
		return finding{}
	}
	slices.SortFunc(r.records, func(a, b *store.Record) int { return cmp.Compare(a.Seq, b.Seq) })
	type event struct {
		commit   int64
		recorded instant.Time
	}
	r.line.Reset(nil)
	latest := instant.None
	for group := range timeline.Runs(r.records, func(r *store.Record) event { return event{r.Commit, r.Recorded} }) {
		r.entries = r.entries[:0]
		for _, record := range group {
			r.entries = append(r.entries, &record.Entry)
		}
		err := r.line.Check(r.entries)
		if group[0].Recorded < latest {
			err = errors.New("its recorded time goes back")
		}
		if latest = group[0].Recorded; err != nil {
			return finding{group[0].Commit, fmt.Errorf("entity %s: %w", fault.Quote(group[0].ID), err)}
		}
	}
	return finding{}
}
