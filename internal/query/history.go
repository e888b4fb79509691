package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// HistoryLayout returns the columns of a history.
func (s *Scope) HistoryLayout(mode timeline.HistoryMode) listing.Layout {
	if mode == timeline.Revisions {
		return s.StateLayout(listing.ValidUntil, listing.RecordedUntil, listing.OwnColumn("_revision", 0), listing.Ended)
	}
	return s.StateLayout(listing.ValidUntil, listing.Ended)
}

// History lists whole timelines as they were known at the pin, or just the point
// in force at its valid time if it has one.
func (s *Scope) History(ctx context.Context, ids []string, mode timeline.HistoryMode, request listing.Request, out listing.Output) error {
	t, err := s.NewTable(s.HistoryLayout(mode), request)
	if err != nil {
		return err
	}
	if t.Order.String() == field.ID {
		t.Order = nil // which is how the rows come
	}
	ofType := s.Latest.Directory(s.Stream.Type)
	return s.list(ctx, t, &entityReader{
		ids: ids,
		choose: func(p *store.Planner[int], id string, refs []timeline.Ref) (int, error) {
			p.WantEach(refs, s.knows)
			own := p.Wanted()
			if s.Stream.IsProjection() && own > 0 { // whose points are those of its type
				p.WantEach(ofType.Find(id), s.knows)
			}
			return p.Wanted() - own, ofType.Err()
		},
		newRowMaker: func() rowMaker { return (&historian{scope: s, mode: mode}).rows },
	}, "history", out)
}

// historian makes the rows of histories, on one goroutine.
type historian struct {
	scope     *Scope
	mode      timeline.HistoryMode
	window    timeline.Window
	revisions []timeline.Revision
	bySeq     []*timeline.Record
	row       listing.Row
	own       [1]doc.Value
}

func (h *historian) rows(records []timeline.Record, ofType int, add listing.Adder) error {
	h.window.Load(records, instant.None)
	h.revisions, h.bySeq = h.window.History(h.revisions, ofType), h.bySeq[:0]
	for i := range records {
		h.bySeq = append(h.bySeq, &records[i])
	}
	slices.SortFunc(h.bySeq, func(a, b *timeline.Record) int { return cmp.Compare(a.Seq, b.Seq) })

	for _, revision := range h.mode.Select(h.revisions, h.scope.Pin.Valid) {
		r := &h.row
		*r = listing.Row{ID: records[0].ID, Own: h.own[:]}
		if i, found := slices.BinarySearchFunc(h.bySeq, revision.Seq, func(r *timeline.Record, seq int64) int { return cmp.Compare(r.Seq, seq) }); found {
			r.SetRecord(h.bySeq[i])
		}
		r.State, r.Valid, r.ValidUntil = revision.State, revision.Valid, revision.ValidUntil
		r.Recorded, r.RecordedUntil, h.own[0] = revision.Recorded, revision.RecordedUntil, doc.Int(revision.Number)
		if err := add(r); err != nil {
			return err
		}
	}
	return nil
}
