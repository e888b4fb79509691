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
	columns := make([]columnar.Column, len(t.columns))
	for i, c := range t.columns {
		columns[i] = columnar.Column{Name: c.name, Type: columnType(c, fields)}
	}
	file := columnar.NewWriter(w, columns)
	var missing []string
	source := s.readEntities(s.spans(ids), &missing)
	err = parallel.Pipeline[*wantBatch, *columnar.Batch]{
		Produce: source.produce,
		NewWorker: func() func(*wantBatch) (*columnar.Batch, error) {
			work, encoder := source.newWorker(), parquetEncoder{rows: newRowEncoder(t, nil)}
			return func(wanted *wantBatch) (*columnar.Batch, error) {
				batch := file.NewBatch()
				return batch, work(wanted, func(r *row) error {
					if ok, err := t.admits(r); !ok {
						return err
					}
					return batch.Add(encoder.cellsOf(r))
				})
			}
		},
		Consume: func(batch *columnar.Batch) error {
			rows += batch.Len()
			return file.Write(batch)
		},
	}.Run(ctx)
	if err = cmp.Or(err, s.absent(missing, "history")); err != nil {
		return 0, err
	}
	return rows, file.Close()
}

// parquetEncoder is a rowEncoder that leaves times as they are, and does not spell them.
type parquetEncoder struct {
	rows  *rowEncoder
	cells []columnar.Cell
}

func (e *parquetEncoder) cellsOf(r *row) []columnar.Cell {
	e.cells = e.cells[:0]
	for _, s := range e.rows.slotsOf(r) {
		cell := columnar.Cell{Column: s.column}
		if timeOf := e.rows.columns[s.column].time; timeOf != nil {
			cell.Time = timeOf(r)
		} else {
			cell.Value = e.rows.valueAt(s, r)
		}
		e.cells = append(e.cells, cell)
	}
	return e.cells
}

func columnType(c column, fields []field.Field) doc.ColumnType {
	switch {
	case c.isID():
		return doc.ColumnText
	case c.time != nil:
		return doc.ColumnTime
	}
	return formsOf(c, fields).Column()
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
