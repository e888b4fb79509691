package listing

import (
	"context"

	"asof/internal/columnar"
	"asof/internal/doc"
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
				filler := batchFiller{rowEncoder: encoder, batch: file.NewBatch()}
				return filler.batch, job(func(r *Row) error {
					if ok, err := t.Admits(r); !ok {
						return err
					}
					return filler.add(r)
				})
			}
		},
		Consume: file.Write,
	}.Run(ctx)
}

// batchFiller adds rows to a batch.
type batchFiller struct {
	*rowEncoder
	batch *columnar.Batch
	// recent has the rows of some states, by their seq: an export has a row for each span of a state, among those of others.
	recent [16]stateRow
}

type stateRow struct {
	state doc.Object
	row   int
}

// add leaves ids and times as they are, and does not spell them.
func (f *batchFiller) add(r *Row) error {
	slots, batch := f.own, f.batch
	if row, isRepeat := f.earlierRow(r); isRepeat {
		for _, s := range f.planFor(r.State.Shape) {
			if s.value >= 0 {
				batch.Repeat(s.column, row)
			}
		}
	} else {
		slots = f.slotsOf(r)
	}
	for _, s := range slots {
		switch c := &f.columns[s.column]; {
		case c.Time != nil:
			batch.SetTime(s.column, c.Time(r))
		case c.IsID() && r.ID != "":
			batch.SetText(s.column, r.ID)
		default:
			if err := batch.Set(s.column, f.valueAt(s, r)); err != nil {
				return err
			}
		}
	}
	batch.EndRow()
	return nil
}

// earlierRow returns a row of the batch with the same state, if it knows of one.
func (f *batchFiller) earlierRow(r *Row) (row int, found bool) {
	if r.Record == nil || !r.State.Exists() {
		return 0, false
	}
	known := &f.recent[uint64(r.Record.Seq)%uint64(len(f.recent))]
	if known.state == r.State {
		return known.row, true
	}
	*known = stateRow{r.State, f.batch.Rows()}
	return 0, false
}
