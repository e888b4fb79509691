package query

import (
	"context"
	"slices"
	"time"

	"asof/internal/doc"
	"asof/internal/store"
)

// OpenFeed is like [Open], but the scope still shows what was reverted.
func OpenFeed(s *store.Store, target Target) (*Scope, error) {
	scope, err := At(s, target)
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
	return scope.of(stream)
}

// Feed lists what happened after a seq: every snapshot as it was written, and a
// row for each revert that undid some. The feed goes on after View.Head.LastSeq.
func (s *Scope) Feed(ctx context.Context, after int64, ids []string, listing Listing, out Output) error {
	l, err := s.allVersions()
	if err != nil {
		return err
	}
	reverts := ownColumn("_reverts", 0)
	l.after = append(l.after, reverts)
	if len(listing.Fields) > 0 {
		listing.Fields = append(slices.Clone(listing.Fields), reverts.name) // a reader must not miss one
	}
	t, err := s.newTable(l, listing)
	if err != nil {
		return err
	}
	notices, err := s.revertsAfter(after)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(t.filters, func(f filter) bool { return f.column.path != nil }) {
		return s.filteredFeed(ctx, t, after, ids, notices, out)
	}
	source := s.storedBetween(after, s.View.Head.LastSeq, ids)
	source.produce = func(emit func(packBatch) error) error {
		for _, notice := range notices {
			if err := s.storedBetween(after, notice.record.Seq, ids).produce(emit); err != nil {
				return err
			}
			if err := emit(packBatch{ready: notice}); err != nil {
				return err
			}
			after = notice.record.Seq
		}
		return s.storedBetween(after, s.View.Head.LastSeq, ids).produce(emit)
	}
	return list(ctx, t, source, out)
}

// revertsAfter returns a row for each revert after a seq that concerns the stream.
func (s *Scope) revertsAfter(after int64) (notices []*row, err error) {
	for _, revert := range s.View.Reverts() {
		if revert.Seq <= after {
			continue
		}
		notice, err := s.announce(revert)
		if err != nil {
			return nil, err
		}
		if notice != nil {
			notices = append(notices, notice)
		}
	}
	return notices, nil
}

// announce returns the row for a revert, or nil if it did not concern the stream.
func (s *Scope) announce(revert store.Revert) (*row, error) {
	if wrote, err := s.View.WroteTo(s.Stream.Name, revert.From, revert.To); !wrote {
		return nil, err
	}
	commit, err := s.View.Commit(revert.Commit)
	if err != nil {
		return nil, err
	}
	record := &store.Record{Commit: commit.No, Projected: commit.ProjectedAt}
	record.Seq = revert.Seq
	r := &row{own: []doc.Value{doc.Text(store.CommitRange(revert.From, revert.To)), doc.Int(revert.Seq)}, isNotice: true}
	r.setRecord(record)
	return r, nil
}

// Follow calls show at once, and then whenever the feed has grown, with the seq after
// which to list it. It holds the register open only meanwhile, so that it is in nobody's way.
func Follow(ctx context.Context, options store.Options, target Target, after int64, show func(s *Scope, after int64) error) error {
	const interval = 200 * time.Millisecond
	for isFirst := true; ; isFirst = false {
		err := store.Read(ctx, options, func(s *store.Store) error {
			scope, err := OpenFeed(s, target)
			if err != nil || scope.View.Head.LastSeq <= after && !isFirst {
				return err
			}
			err = show(scope, after)
			target.Type, after = scope.Stream.Type, max(after, scope.View.Head.LastSeq)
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
