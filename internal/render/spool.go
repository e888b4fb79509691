package render

import (
	"context"
	"encoding/binary"
	"io"

	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/parallel"
)

// spool sets rows aside for a format that must see them all before it writes the first.
type spool struct {
	// see is given each row as it comes.
	see func([]doc.Cell) error
	// stopped is that of the [Options].
	stopped func() error

	chunks extsort.Sorter // by the place of their first row
	rows   int
}

// chunk is some rows of a spool.
type chunk struct {
	first int
	rows  string
}

func (c chunk) each(visit func(place int, row []doc.Cell) error) (err error) {
	var row []doc.Cell
	for place, rest := c.first, c.rows; err == nil && rest != ""; place++ {
		row, rest = doc.CutRow(row[:0], rest)
		err = visit(place, row)
	}
	return err
}

func newSpool(options Options, see func([]doc.Cell) error) spool {
	return spool{see: see, stopped: options.Stopped, chunks: extsort.Sorter{Budget: extsort.DefaultBudget / 2}}
}

func (*spool) encode(dst []byte, row []doc.Cell) []byte { return doc.AppendRow(dst, row) }

func (s *spool) write(_ io.Writer, rows []byte) error {
	key := binary.BigEndian.AppendUint64(nil, uint64(s.rows))
	err := chunk{rows: string(rows)}.each(func(_ int, row []doc.Cell) error {
		s.rows++
		return s.see(row)
	})
	if err != nil {
		return err
	}
	return s.chunks.Add(key, rows)
}

// drain converts the chunks of a spool side by side, and consumes them in order.
func drain[T any](s *spool, convert func(chunk) (T, error), consume func(T) error) error {
	defer s.chunks.Close()
	return parallel.Pipeline[chunk, T]{
		Produce: func(emit func(chunk) error) error {
			return s.chunks.Drain(func(key, rows string) error {
				if s.stopped != nil && s.stopped() != nil {
					return s.stopped()
				}
				return emit(chunk{int(binary.BigEndian.Uint64([]byte(key))), rows})
			})
		},
		NewWorker: func() func(chunk) (T, error) { return convert },
		Consume:   consume,
	}.Run(context.Background())
}
