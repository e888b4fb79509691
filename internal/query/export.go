package query

import (
	"cmp"
	"context"

	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// exportTable takes in the fields of reverted commits and older versions, whose states are exported too.
func (s *Scope) exportTable(request listing.Request) (*listing.Table, error) {
	fields, err := s.View.Unmasked().FieldsSince(s.Stream.Name, 0)
	if err != nil {
		return nil, err
	}
	ranges := []listing.Column{
		listing.ID, listing.ValidAt, listing.ValidUntil, listing.RecordedAt, listing.RecordedUntil, listing.ProjectedAt, listing.ProjectedUntil,
	}
	if len(request.Fields) > 0 {
		request.Fields = append(listing.Names(ranges), request.Fields...)
	}
	return s.NewTable(listing.Layout{Before: ranges, Fields: fields}, request)
}

// Export lists every state that has ever been an answer, each with the ranges of
// the three times in which it is one. For an entity, those boxes never overlap.
func (s *Scope) Export(ctx context.Context, ids []string, request listing.Request, out listing.Output) error {
	t, tableErr := s.exportTable(request)
	reader, err := s.spans(ids)
	if err = cmp.Or(tableErr, err); err != nil {
		return err
	}
	return s.list(ctx, t, reader, "history", out)
}

func (s *Scope) spans(ids []string) (*entityReader, error) {
	var cuts []instant.Time
	for _, revert := range s.View.Reverts {
		if revert.IsFormat1 {
			cuts = append(cuts, revert.Projected)
		}
	}
	for _, d := range s.View.Unmasked().Definitions(store.KindProjection, s.Stream.Name) {
		c, err := s.View.Commit(d.Commit)
		if err != nil {
			return nil, err
		}
		cuts = append(cuts, c.ProjectedAt)
	}
	firstLoad, err := s.View.FirstLoad(s.Stream.Name)
	if err != nil {
		return nil, err
	}
	isKnown := func(ref *timeline.Ref) bool {
		return ref.Seq <= s.View.LastSeq && ref.Recorded <= s.Pin.Recorded
	}
	return &entityReader{ids: ids, choose: wantEach(isKnown), newRowMaker: func() rowMaker {
		spanner := timeline.Spanner{Cuts: cuts, FirstLoad: firstLoad}
		var r listing.Row
		return func(records []timeline.Record, _ int, add listing.Adder) error {
			return spanner.Spans(records, &s.View.Standing, func(span *timeline.Span) error {
				if at := s.Pin.Valid; at != instant.None && (at < span.Valid || at >= span.ValidUntil) {
					return nil
				}
				r.SetRecord(span.Snapshot)
				r.Valid, r.ValidUntil, r.Recorded, r.RecordedUntil = span.Valid, span.ValidUntil, span.Recorded, span.RecordedUntil
				r.Projected, r.ProjectedUntil = span.Projected, span.ProjectedUntil
				return add(&r)
			})
		}
	}}, nil
}
