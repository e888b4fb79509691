package listing

import (
	"context"

	"asof/internal/bulk"
	"asof/internal/parallel"
)

// Buffer gathers encoded rows that come one by one into large writes.
type Buffer struct {
	encodedRows
	// swap takes full rows, and returns room for more.
	swap func(encodedRows) ([]byte, error)
}

type encodedRows struct {
	data  []byte
	count int
}

// Add adds the row that encode appends.
func (b *Buffer) Add(encode func(dst []byte) []byte) error {
	b.data = encode(b.data)
	b.count++
	if len(b.data) < 256<<10 {
		return nil
	}
	return b.flush()
}

func (b *Buffer) flush() error {
	room, err := b.swap(b.encodedRows)
	b.encodedRows = encodedRows{data: room}
	return err
}

// WriteBehind writes the rows that fill has buffered while it finds more.
func WriteBehind(ctx context.Context, out Output, fill func(*Buffer) error) error {
	var written parallel.Pool[[]byte]
	return parallel.Relay(ctx, func(emit func(encodedRows) error) error {
		b := Buffer{swap: func(full encodedRows) ([]byte, error) { return bulk.Reclaimed(*written.Get()), emit(full) }}
		if err := fill(&b); err != nil {
			return err
		}
		return b.flush()
	}, func(rows encodedRows) error {
		defer written.Put(&rows.data)
		return out.Write(rows.data, rows.count)
	})
}
