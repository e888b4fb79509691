package query

import (
	"context"

	"asof/internal/parallel"
)

// rowBuffer gathers encoded rows that come one by one into large writes.
type rowBuffer struct {
	encodedRows
	// swap takes full rows, and returns room for more.
	swap func(encodedRows) ([]byte, error)
}

type encodedRows struct {
	data  []byte
	count int
}

// added counts a row that was appended to data.
func (b *rowBuffer) added() error {
	if b.count++; len(b.data) < 256<<10 {
		return nil
	}
	return b.flush()
}

func (b *rowBuffer) flush() error {
	room, err := b.swap(b.encodedRows)
	b.encodedRows = encodedRows{data: room}
	return err
}

// writeBehind writes the rows that fill has buffered while it finds more.
func writeBehind(ctx context.Context, out Output, fill func(*rowBuffer) error) error {
	var written parallel.Pool[[]byte]
	return parallel.Pipeline[encodedRows, encodedRows]{
		Serial: true,
		Produce: func(emit func(encodedRows) error) error {
			b := rowBuffer{swap: func(full encodedRows) ([]byte, error) { return (*written.Get())[:0], emit(full) }}
			if err := fill(&b); err != nil {
				return err
			}
			return b.flush()
		},
		NewWorker: func() func(encodedRows) (encodedRows, error) {
			return func(rows encodedRows) (encodedRows, error) { return rows, nil }
		},
		Consume: func(rows encodedRows) error {
			defer written.Put(&rows.data)
			return out.Write(rows.data, rows.count)
		},
	}.Run(ctx)
}
