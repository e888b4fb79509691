package query

import (
	"context"
	"slices"
	"time"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// OpenFeed is like [Open], but the scope still shows what was reverted.
func OpenFeed(latest *store.View, target Target) (*Scope, error) {
	scope, err := At(latest, target)
	if err != nil {
		return nil, err
	}
	standing := scope.View
	scope.View = standing.Unmasked()
	stream, err := standing.Stream(target.Type, target.Projection)
	if err != nil || len(standing.Streams()) == 0 {
		if stream, err = scope.View.Stream(target.Type, target.Projection); err != nil {
			return nil, err
		}
	}
	scope.pinType(target)
	scope.reverts = &standing.Standing
	return scope.Of(stream)
}

// The values in Row.Own for a row of the feed.
const (
	feedReverts = iota
	feedPlace   // the seq at which it comes, under a filter on data
)

// Feed lists what happened after a seq: every snapshot as it was written, and a
// row for each revert that undid some. The feed goes on after View.LastSeq.
func (s *Scope) Feed(ctx context.Context, after int64, ids []string, request listing.Request, out listing.Output) error {
	l, err := s.SnapshotLayout()
	if err != nil {
		return err
	}
	reverts := listing.OwnColumn("_reverts", feedReverts)
	l.After = append(l.After, reverts)
	if len(request.Fields) > 0 {
		request.Fields = append(slices.Clone(request.Fields), reverts.Name) // a reader must not miss one
	}
	t, err := s.NewTable(l, request)
	if err != nil {
		return err
	}
	notices, err := s.revertsAfter(after)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(t.Filters, isOnData) {
		return s.filteredFeed(ctx, t, after, ids, notices, out)
	}
	return t.Write(ctx, func(emit func(listing.Job) error) error {
		for i, notice := range notices {
			if err := s.LogSource(store.LogRange{First: after + 1, Last: notice.Record.Seq}, ids)(emit); err != nil {
				return err
			}
			if err := listing.Fixed(notices[i : i+1])(emit); err != nil {
				return err
			}
			after = notice.Record.Seq
		}
		return s.LogSource(store.LogRange{First: after + 1, Last: s.View.LastSeq}, ids)(emit)
	}, out)
}

// revertsAfter returns a row for each revert after a seq that concerns the stream.
func (s *Scope) revertsAfter(after int64) (notices []listing.Row, err error) {
	for _, revert := range s.View.Reverts {
		if revert.Seq <= after {
			continue
		}
		wrote, err := s.View.WroteTo(s.Stream.Name, revert.From, revert.To)
		if err != nil {
			return nil, err
		}
		if wrote {
			r := listing.Row{Own: []doc.Value{doc.Text(store.Range{From: revert.From, To: revert.To}.String()), doc.Int(revert.Seq)}, IsNotice: true}
			r.SetRecord(&timeline.Record{Commit: revert.Commit, Projected: revert.Projected, Entry: timeline.Entry{Seq: revert.Seq}})
			notices = append(notices, r)
		}
	}
	return notices, nil
}

func isOnData(f listing.Filter) bool { return f.Column.Path != nil }

// filteredFeed also has the snapshots by which an entity ends or leaves the filters
// on data. Without those a reader would keep its row for ever.
func (s *Scope) filteredFeed(ctx context.Context, t *listing.Table, after int64, ids []string, notices []listing.Row, out listing.Output) error {
	onData := slices.DeleteFunc(slices.Clone(t.Filters), func(f listing.Filter) bool { return !isOnData(f) })
	t.Filters = slices.DeleteFunc(t.Filters, isOnData)
	thenAsInLog(t, listing.OwnColumn("", feedPlace), listing.Seq())
	if last := s.View.LastSeq; ids == nil && len(notices) == 0 && last-after <= maxNarrowed {
		ids = []string{}
		err := s.View.EachRecord(ctx, store.LogRange{Stream: s.Stream.Name, First: after + 1, Last: last}, func(_ string, r *timeline.Record) error {
			ids = append(ids, r.ID)
			return nil
		})
		if err != nil {
			return err
		}
	}
	reader := &entityReader{ids: ids, choose: wantEach(s.MayAnswer), newRowMaker: func() rowMaker { return s.newFeedFilter(onData, after) }}
	return t.Write(ctx, func(emit func(listing.Job) error) error {
		if err := listing.Fixed(notices)(emit); err != nil {
			return err
		}
		return s.source(reader)(emit)
	}, out)
}

func (s *Scope) newFeedFilter(filters []listing.Filter, after int64) rowMaker {
	var passes []bool
	r := listing.Row{Own: []doc.Value{feedReverts: doc.Null, feedPlace: doc.Null}}
	return func(snapshots []timeline.Record, _ int, add listing.Adder) (err error) {
		passes = slices.Grow(passes[:0], len(snapshots))[:len(snapshots)]
		for i := 0; err == nil && i < len(snapshots); i++ {
			r.SetRecord(&snapshots[i])
			passes[i], err = listing.MatchesAll(filters, &r)
		}
		for i := 0; err == nil && i < len(snapshots); i++ {
			if place := s.reverts.FeedPlace(snapshots, passes, i); after < place && place != timeline.Never {
				r.SetRecord(&snapshots[i])
				r.Own[feedPlace] = doc.Int(place)
				err = add(&r)
			}
		}
		return err
	}
}

// Follow calls show at once, and then whenever the feed has grown, with the seq after which to list it.
func Follow(ctx context.Context, db *store.DB, target Target, after int64, show func(s *Scope, after int64) error) error {
	const interval = 200 * time.Millisecond
	for isFirst := true; ; isFirst = false {
		err := db.View(ctx, func(latest *store.View) error {
			scope, err := OpenFeed(latest, target)
			if err != nil || scope.View.LastSeq <= after && !isFirst {
				return err
			}
			err = show(scope, after)
			target.Type, after = scope.Stream.Type, max(after, scope.View.LastSeq)
			return err
		})
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(interval):
		}
	}
}
