package listing

import (
	"context"

	"asof/internal/columnar"
	"asof/internal/parallel"
)

// parquetOutput is an [Output] that may know the types of its columns before their rows.
// It then has a file to take those as they come, and need not set them aside.
type parquetOutput interface{ OpenParquet() *columnar.Writer }

// writeParquet adds the rows of a source to a file.
func (t *Table) writeParquet(ctx context.Context, source Source, file *columnar.Writer) error {
	return parallel.Pipeline[Job, *columnar.Batch]{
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
		Consume: file.Write,
	}.Run(ctx)
}

// addTo adds a row to a batch. It leaves ids and times as they are, and does not spell them.
func (e *rowEncoder) addTo(batch *columnar.Batch, r *Row) error {
	for _, s := range e.slotsOf(r) {
		switch c := &e.columns[s.column]; {
		case c.Time != nil:
			batch.SetTime(s.column, c.Time(r))
		case c.IsID() && r.ID != "":
			batch.SetText(s.column, r.ID)
		default:
			if err := batch.Set(s.column, e.valueAt(s, r)); err != nil {
				return err
			}
		}
	}
	batch.EndRow()
	return nil
}
