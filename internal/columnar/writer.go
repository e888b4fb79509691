// Package columnar writes rows as a Parquet file.
//
// A [Survey] chooses the type of a column. Rows are gathered in a [Batch], of which each
// goroutine can fill its own, and a [Writer] hands each batch's columns to parquet-go's
// column writers. The same rows give the same bytes, however they were cut into batches.
package columnar

import (
	"cmp"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"asof/internal/parallel"
)

// A row group ends with the row that takes it to either size. DuckDB gives each row
// group to one thread and advises 100,000 to a million rows. The bytes, counted before
// compression, bound the memory and stay below the 128 MiB at which Spark splits a file.
const (
	groupRows  = 250_000
	groupBytes = 96 << 20
	valueBytes = 8 // what a value counts for, beside its text
)

// Every column has a page under way, so a wide file gets smaller pages.
const (
	pageBytes     = 64 << 10
	allPagesBytes = 32 << 20
	pageRowBytes  = 5       // what parquet-go holds for a row of a page, null or not
	bufferChunk   = 4 << 10 // the least memory that a column's finished pages take
)

// Writer writes one Parquet file.
type Writer struct {
	columns []Column
	file    *parquet.GenericWriter[any]
	pages   []pageWriter // one for each column
	batches parallel.Pool[Batch]

	rows                  int
	groupRows, groupBytes int // of the row group under way
}

// NewWriter starts a file that has one or more columns, in the order given.
func NewWriter(w io.Writer, columns []Column) *Writer {
	pages := make([]pageWriter, len(columns))
	schema := newSchema(columns, pages)
	file := parquet.NewGenericWriter[any](w, schema,
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}),
		parquet.PageBufferSize(math.MaxInt32), // a pageWriter ends the pages
		parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(bufferChunk)),
		// Every reader understands the first version of pages.
		parquet.DataPageVersion(1),
		// Texts with their lengths apart leave zstd the least to do.
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.DeltaLengthByteArray),
		parquet.DataPageStatistics(false), // the page index has them
	)
	size := min(pageBytes, allPagesBytes/len(columns))
	for i, writer := range file.ColumnWriters() {
		pages[i] = pageWriter{ColumnWriter: writer, kind: schema.Fields()[i].Type().Kind(), maxRows: size / pageRowBytes, maxBytes: size}
	}
	return &Writer{columns: columns, file: file, pages: pages}
}

// NewBatch returns an empty batch. Several goroutines may call it at once.
func (w *Writer) NewBatch() *Batch {
	b := w.batches.Get()
	b.reset(w.columns)
	return b
}

// Write adds the rows of a batch to the file, and takes the batch back for reuse.
func (w *Writer) Write(b *Batch) error {
	defer w.batches.Put(b)
	w.rows += len(b.sizes)
	from := 0
	for row, size := range b.sizes {
		w.groupRows++
		w.groupBytes += size
		if w.groupRows < groupRows && w.groupBytes < groupBytes {
			continue
		}
		if err := cmp.Or(w.writeRows(b, from, row+1), w.endGroup()); err != nil {
			return err
		}
		from = row + 1
	}
	return w.writeRows(b, from, len(b.sizes))
}

func (w *Writer) writeRows(b *Batch, from, to int) error {
	return w.eachColumn(func(i int, block *[blockRows]parquet.Value) error {
		return w.pages[i].write(b, b.vectors[i], from, to, block)
	})
}

func (w *Writer) endGroup() error {
	w.groupRows, w.groupBytes = 0, 0
	err := w.eachColumn(func(i int, _ *[blockRows]parquet.Value) error { return w.pages[i].endPage() })
	return cmp.Or(err, w.file.Flush())
}

// eachColumn shares the columns among the cores, as compressing them is most of the work.
func (w *Writer) eachColumn(work func(column int, block *[blockRows]parquet.Value) error) error {
	errs := make([]error, parallel.Workers())
	var running sync.WaitGroup
	var taken atomic.Int64
	for worker := range errs {
		running.Go(func() {
			var block [blockRows]parquet.Value
			for i := int(taken.Add(1)) - 1; i < len(w.pages) && errs[worker] == nil; i = int(taken.Add(1)) - 1 {
				errs[worker] = work(i, &block)
			}
		})
	}
	running.Wait()
	return cmp.Or(errs...)
}

// Rows returns the number of rows so far.
func (w *Writer) Rows() int { return w.rows }

// Close completes the file. It does not close the underlying writer.
func (w *Writer) Close() error { return w.file.Close() }
