package query

import (
	"cmp"
	"context"
	"io"
	"slices"

	"asof/internal/columnar"
	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/pack"
	"asof/internal/parallel"
	"asof/internal/store"
)

func spanColumns() []column {
	return []column{idColumn, validColumn, validUntilColumn, recordedColumn, recordedUntilColumn, projectedColumn, projectedUntilColumn}
}

// exportTable takes in the fields of reverted commits and older versions, whose states are exported too.
func (s *Scope) exportTable(listing Listing) (*table, []field.Field, error) {
	fields, err := s.View.Unmasked().FieldsSince(s.Stream.Name, 0)
	if err != nil {
		return nil, nil, err
	}
	if len(listing.Fields) > 0 {
		listing.Fields = append(columnNames(spanColumns()), listing.Fields...)
	}
	t, err := s.newTable(layout{before: spanColumns(), fields: fields}, listing)
	return t, fields, err
}

// Export lists every state that has ever been an answer, each with the ranges of
// the three times in which it is one. For an entity, those boxes never overlap.
func (s *Scope) Export(ctx context.Context, ids []string, listing Listing, out Output) error {
	t, _, err := s.exportTable(listing)
	if err != nil {
		return err
	}
	var missing []string
	err = list(ctx, t, s.readEntities(s.spans(ids), &missing), out)
	return cmp.Or(err, s.absent(missing, "history"))
}

// ExportParquet writes the rows of [Scope.Export] as a Parquet file, and returns their number.
func (s *Scope) ExportParquet(ctx context.Context, ids []string, listing Listing, w io.Writer) (rows int, err error) {
	t, fields, err := s.exportTable(listing)
	if err != nil {
		return 0, err
	}
	var columns []columnar.Column
	for _, c := range t.columns[len(spanColumns()):] {
		columns = append(columns, columnar.Column{Name: c.name, Path: c.path, Type: formsOf(c, fields).Column()})
	}
	file, err := columnar.NewWriter(w, columns)
	if err != nil {
		return 0, err
	}
	type encoded struct {
		batch *columnar.Batch
		rows  int
	}
	var missing []string
	source := s.readEntities(s.spans(ids), &missing)
	err = parallel.Pipeline[*wantBatch, encoded]{
		Produce: source.produce,
		NewWorker: func() func(*wantBatch) (encoded, error) {
			var spans []columnar.Span
			work := source.newWorker()
			return func(batch *wantBatch) (e encoded, err error) {
				spans = spans[:0]
				if err = work(batch, func(r *row) error { return appendSpan(&spans, t, r) }); err == nil {
					e.rows = len(spans)
					e.batch, err = file.Encode(spans)
				}
				return e, err
			}
		},
		Consume: func(e encoded) error {
			rows += e.rows
			return file.Write(e.batch)
		},
	}.Run(ctx)
	if err = cmp.Or(err, s.absent(missing, "history")); err != nil {
		return 0, err
	}
	return rows, file.Close()
}

func appendSpan(spans *[]columnar.Span, t *table, r *row) error {
	ok, err := t.admits(r)
	if ok {
		*spans = append(*spans, columnar.Span{
			ID: r.id, State: r.state, Valid: r.valid, ValidUntil: r.validUntil,
			Recorded: r.recorded, RecordedUntil: r.recordedUntil, Projected: r.projected, ProjectedUntil: r.projectedUntil,
		})
	}
	return err
}

// formsOf returns the forms of a data column. Those of nested values are not kept track of.
func formsOf(c column, fields []field.Field) doc.Forms {
	i := slices.IndexFunc(fields, func(f field.Field) bool { return f.Name == c.path[0] })
	if i < 0 || len(c.path) > 1 {
		return doc.FormNested
	}
	return fields[i].Forms
}

func (s *Scope) spans(ids []string) entityReader {
	return entityReader{
		ids: ids,
		choose: func(b *batcher, id string, refs []pack.Ref) error {
			for i := range refs {
				if ref := &refs[i]; ref.IsSnapshot && ref.Seq <= s.View.Head.LastSeq && ref.Recorded <= s.Pin.Recorded {
					b.want(id, ref)
				}
			}
			return nil
		},
		newWorker: func() func([]store.Want, []store.Record, adder) error { return (&spanner{scope: s}).rows },
	}
}
