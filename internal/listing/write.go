package listing

import (
	"context"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/parallel"
)

// Output takes the rows of a listing.
type Output interface {
	// Begin comes first, once.
	Begin(columns []doc.Heading) error
	// Encode appends a row. Several goroutines call it at once.
	Encode(dst []byte, row []doc.Cell) []byte
	// Write takes a number of encoded rows, in order, and does not keep the slice.
	Write(rows []byte, count int) error
}

// chunk is the encoded rows of one batch, and their keys if they are to be sorted.
type chunk struct {
	data, keys []byte
	ends       []chunkEnd
	read       int64  // rows, wanted or not
	rest       *chunk // of the batch
}

// chunkSize is where a chunk stops growing. A batch is that large only if one entity is.
const chunkSize = 4 << 20

type chunkEnd struct{ data, key int }

// withRoom returns the chunk for the next row. It doubles a buffer that is nearly full,
// where append would add a quarter and so leave five times as much garbage.
func (c *chunk) withRoom() *chunk {
	switch {
	case cap(c.data)-len(c.data) >= len(c.data)/16:
	case len(c.data) < chunkSize/2:
		c.data = append(make([]byte, 0, 2*len(c.data)), c.data...)
	default:
		c.rest = &chunk{data: make([]byte, 0, chunkSize)}
		return c.rest
	}
	return c
}

// Encoding says how rows become a chunk.
type Encoding struct {
	NewEncoder func() func(dst []byte, r *Row) []byte
	// Key, if set, appends a row's sort key, or reports that the row is not wanted.
	Key func(dst []byte, r *Row) (_ []byte, wanted bool)
}

// collect encodes the rows that pass the filters, and hands them on in the order of the source.
func (t *Table) collect(ctx context.Context, source Source, e Encoding, consume func(*chunk) error) error {
	var chunks parallel.Pool[chunk]
	return parallel.Pipeline[Job, *chunk]{
		Produce: source,
		NewWorker: func() func(Job) (*chunk, error) {
			var c *chunk
			encode := e.NewEncoder()
			add := func(r *Row) error {
				c = c.withRoom()
				c.read++
				wanted, err := t.Admits(r)
				if wanted && e.Key != nil {
					var keys []byte
					keys, wanted = e.Key(c.keys, r)
					if wanted {
						c.keys = keys
					}
				}
				if wanted {
					c.data = encode(c.data, r)
					c.ends = append(c.ends, chunkEnd{len(c.data), len(c.keys)})
				}
				return err
			}
			return func(job Job) (*chunk, error) {
				first := chunks.Get()
				*first = chunk{data: bulk.Reclaimed(first.data), keys: bulk.Reclaimed(first.keys), ends: bulk.Reclaimed(first.ends)}
				c = first
				return first, job(add)
			}
		},
		Consume: func(first *chunk) (err error) {
			defer chunks.Put(first)
			rest := first.rest
			first.rest = nil // so that each chunk can be freed once it is consumed
			for err = consume(first); err == nil && rest != nil; rest = rest.rest {
				err = consume(rest)
			}
			return err
		},
	}.Run(ctx)
}

// Sorted encodes the rows that pass the filters, and visits them in the order of their keys.
// It returns how many rows the source had.
func (t *Table) Sorted(ctx context.Context, source Source, e Encoding, visit func(encoded string) error) (read int64, err error) {
	sorter := extsort.Sorter{Budget: extsort.DefaultBudget / 2}
	defer sorter.Close()
	err = t.collect(ctx, source, e, func(c *chunk) error {
		read += c.read
		var start chunkEnd
		for _, end := range c.ends {
			if err := sorter.Add(c.keys[start.key:end.key], c.data[start.data:end.data]); err != nil {
				return err
			}
			start = end
		}
		return nil
	})
	if err != nil {
		return read, err
	}
	return read, sorter.Drain(func(_, encoded string) error { return visit(encoded) })
}

// Write sends the rows of a source to an output.
func (t *Table) Write(ctx context.Context, source Source, out Output) error {
	if err := out.Begin(t.headings()); err != nil {
		return err
	}
	if typed, ok := out.(parquetOutput); ok && len(t.Order) == 0 {
		if file := typed.OpenParquet(); file != nil {
			return t.writeParquet(ctx, source, file)
		}
	}
	e := Encoding{NewEncoder: func() func([]byte, *Row) []byte { return newRowEncoder(t, out).encode }}
	if len(t.Order) == 0 {
		return t.collect(ctx, source, e, func(c *chunk) error { return out.Write(c.data, len(c.ends)) })
	}
	e.Key = func(dst []byte, r *Row) ([]byte, bool) { return t.AppendKey(dst, r), true }
	return WriteBehind(ctx, out, func(b *Buffer) error {
		_, err := t.Sorted(ctx, source, e, func(encoded string) error {
			return b.Add(func(dst []byte) []byte { return append(dst, encoded...) })
		})
		return err
	})
}
