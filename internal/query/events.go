package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// EventLayout returns the columns of events.
func EventLayout() listing.Layout {
	said := []listing.Column{
		listing.ID, listing.ValidAt, listing.RecordedAt,
		listing.RecordColumn("change", func(r *timeline.Record) doc.Value { return doc.Text(r.Change.Kind.String()) }),
		listing.RecordColumn("data", func(r *timeline.Record) doc.Value { return r.Change.Data.JSON() }),
		{Name: "until", Time: listing.ValidUntil.Time},
		listing.EventID(),
		// A step of a repair may have a type of its own.
		listing.RecordColumn(listing.EventType().Name, func(r *timeline.Record) doc.Value { return doc.TextOrNull(r.Change.EventType) }),
	}
	return listing.Layout{
		Before: slices.Concat(said, provenance(), []listing.Column{listing.CommitNumber()}),
		Meta:   []listing.Column{listing.TypeName, listing.CommitTime(listing.ProjectedAt.Name)},
	}
}

// Events lists what the register was told of the entities with the given ids, or of all.
func (s *Scope) Events(ctx context.Context, ids []string, request listing.Request, out listing.Output) error {
	t, err := s.NewTable(EventLayout(), request)
	if err != nil {
		return err
	}
	if ids == nil {
		return t.Write(ctx, s.EventSource(onlyID(t.Filters)), out)
	}
	return s.list(ctx, t, s.events(ids), "events", out)
}

// EventSource is the source for events: of the entities with the given ids, or of all.
func (s *Scope) EventSource(ids []string) listing.Source { return s.source(s.events(ids)) }

func (s *Scope) events(ids []string) *entityReader {
	choose := func(p *store.Planner[int], _ string, refs []timeline.Ref) (int, error) {
		p.WantEach(s.View.Current(refs), func(ref *timeline.Ref) bool { return s.isRecorded(ref) && ref.Valid <= s.validLimit() })
		return 0, nil
	}
	return &entityReader{ids: ids, choose: choose, needsChanges: true, newRowMaker: func() rowMaker {
		var r listing.Row
		return func(records []timeline.Record, _ int, add listing.Adder) (err error) {
			records = timeline.Statements(records)
			for i := 0; err == nil && i < len(records); i++ {
				r.SetRecord(&records[i])
				r.ValidUntil = cmp.Or(records[i].Change.Until, records[i].Change.PeriodEnd)
				err = add(&r)
			}
			return err
		}
	}}
}
