package listing

import (
	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Row is a row of any listing. Each sets what its columns read.
type Row struct {
	ID, Type                                                              string
	State                                                                 doc.Object
	Valid, ValidUntil, Recorded, RecordedUntil, Projected, ProjectedUntil instant.Time

	Record   *timeline.Record // the snapshot that answers, or nil
	Commit   *store.Commit    // of that record's event, if a column needs it
	Own      []doc.Value      // what only this listing has
	IsNotice bool             // it is about no entity, and no filter may hide it

	eventID doc.Value // of the record, once a column has needed it
}

// SetRecord makes the row that of a snapshot.
func (r *Row) SetRecord(record *timeline.Record) {
	r.ID, r.State, r.Valid, r.Recorded, r.Projected = record.ID, record.State, record.Valid, record.Recorded, record.Projected
	r.Record, r.Commit, r.eventID = record, nil, doc.Missing
}

// Adder takes the rows that one goroutine finds. It keeps neither them nor the text of their states.
type Adder func(*Row) error

// Job finds some neighbouring rows. Jobs run side by side.
type Job func(Adder) error

// Source emits the jobs of a listing, in the order of their rows.
type Source func(emit func(Job) error) error

// Fixed is the source for rows that are already in memory.
func Fixed(rows []Row) Source {
	return func(emit func(Job) error) error {
		for rest := rows; len(rest) > 0; {
			batch := firstBatch(rest)
			rest = rest[len(batch):]
			err := emit(func(add Adder) (err error) {
				for i := 0; err == nil && i < len(batch); i++ {
					err = add(&batch[i])
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// firstBatch returns the first rows of a list, so that large states are not all encoded at once.
func firstBatch(rows []Row) []Row {
	const batchSize = 512 << 10
	end := 0
	for size := 0; end < len(rows) && size < batchSize; end++ {
		size += rows[end].State.Size()
	}
	return rows[:end]
}
