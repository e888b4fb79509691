package listing

import (
	"context"
	"io"

	"asof/internal/columnar"
	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/parallel"
)

// WriteParquet writes the rows of a source as a Parquet file, and returns their number.
func (t *Table) WriteParquet(ctx context.Context, source Source, w io.Writer) (rows int, err error) {
	columns := make([]columnar.Column, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = columnar.Column{Name: c.Name, Type: columnType(c, t.fields)}
	}
	file := columnar.NewWriter(w, columns)
	err = parallel.Pipeline[Job, *columnar.Batch]{
		Produce: source,
		NewWorker: func() func(Job) (*columnar.Batch, error) {
			encoder := newRowEncoder(t, nil)
			return func(job Job) (*columnar.Batch, error) {
				batch := file.NewBatch()
				return batch, job(func(r *Row) error {
					if ok, err := t.Admits(r); !ok {
						return err
					}
					return encoder.addTo(batch, r)
				})
			}
		},
		Consume: func(batch *columnar.Batch) error {
			rows += batch.Len()
			return file.Write(batch)
		},
	}.Run(ctx)
	if err != nil {
		return 0, err
	}
	return rows, file.Close()
}

// addTo adds a row to a batch. It leaves times as they are, and does not spell them.
func (e *rowEncoder) addTo(batch *columnar.Batch, r *Row) error {
	for _, s := range e.slotsOf(r) {
		if timeOf := e.columns[s.column].Time; timeOf != nil {
			batch.SetTime(s.column, timeOf(r))
		} else if err := batch.Set(s.column, e.valueAt(s, r)); err != nil {
			return err
		}
	}
	batch.EndRow()
	return nil
}

func columnType(c Column, fields []field.Field) doc.ColumnType {
	switch {
	case c.IsID():
		return doc.ColumnText
	case c.Time != nil:
		return doc.ColumnTime
	}
	return formsOf(c, fields).Column()
}
