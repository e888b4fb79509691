package query

import (
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// SnapshotLayout returns the columns of stored snapshots that have some fields.
func SnapshotLayout(fields []field.Field) listing.Layout {
	return listing.Layout{
		Before: []listing.Column{listing.ID, listing.ValidAt, listing.RecordedAt},
		Fields: fields,
		After:  append([]listing.Column{listing.Ended}, listing.Meta()...),
	}
}

// SnapshotLayout returns the columns of the stream's snapshots, which in a projection may be of any version.
func (s *Scope) SnapshotLayout() (listing.Layout, error) {
	fields, err := s.View.FieldsSince(s.Stream.Name, 0)
	return SnapshotLayout(fields), err
}

// Snapshots lists the stored snapshots by seq: of the entities with the given ids, or of all.
func (s *Scope) Snapshots(ctx context.Context, ids []string, request listing.Request, out listing.Output) error {
	l, err := s.SnapshotLayout()
	if err != nil {
		return err
	}
	t, err := s.NewTable(l, request)
	if err != nil {
		return err
	}
	if ids == nil {
		return t.Write(ctx, s.LogSource(store.LogRange{First: 1, Last: s.View.LastSeq}, nil), out)
	}
	thenAsInLog(t, listing.Seq())
	return s.list(ctx, t, &entityReader{ids: ids, choose: wantEach(s.MayAnswer), newRowMaker: eachRecordIsARow}, "snapshots", out)
}

// thenAsInLog orders rows that are found by id as though they had come from the log, in the order of some keys.
func thenAsInLog(t *listing.Table, keys ...listing.Column) {
	if len(t.Order) > 0 { // whose ties the id breaks first
		t.ThenBy(listing.ID, doc.Direction{})
	}
	for _, key := range keys {
		t.ThenBy(key, doc.Direction{})
	}
}

// LogSource is the source for the stream's snapshots in a range of seqs: of the given ids, or of all.
func (s *Scope) LogSource(r store.LogRange, ids []string) listing.Source {
	r.Stream = s.Stream.Name
	return func(emit func(listing.Job) error) error {
		return s.View.Log(r, func(run *store.Run) error {
			return emit(func(add listing.Adder) error {
				row := listing.Row{Own: []doc.Value{doc.Null}}
				return run.Each(func(_ string, record *timeline.Record) error {
					if ref := record.RefAt(record.Address); !s.MayAnswer(&ref) || ids != nil && !slices.Contains(ids, record.ID) {
						return nil
					}
					row.SetRecord(record)
					return add(&row)
				})
			})
		})
	}
}
