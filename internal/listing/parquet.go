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
			encoder := parquetEncoder{rows: newRowEncoder(t, nil)}
			return func(job Job) (*columnar.Batch, error) {
				batch := file.NewBatch()
				return batch, job(func(r *Row) error {
					if ok, err := t.Admits(r); !ok {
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
	if err != nil {
		return 0, err
	}
	return rows, file.Close()
}

// parquetEncoder is a rowEncoder that leaves times as they are, and does not spell them.
type parquetEncoder struct {
	rows  *rowEncoder
	cells []columnar.Cell
}

func (e *parquetEncoder) cellsOf(r *Row) []columnar.Cell {
	e.cells = e.cells[:0]
	for _, s := range e.rows.slotsOf(r) {
		cell := columnar.Cell{Column: s.column}
		if timeOf := e.rows.columns[s.column].Time; timeOf != nil {
			cell.Time = timeOf(r)
		} else {
			cell.Value = e.rows.valueAt(s, r)
		}
		e.cells = append(e.cells, cell)
	}
	return e.cells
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
