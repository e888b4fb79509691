// Package columnar writes rows as a Parquet file.
//
// Rows are gathered in a [Batch], of which each goroutine can fill its own, and a
// [Writer] hands each batch's columns to parquet-go's column writers.
package columnar

import (
	"cmp"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"asof/internal/parallel"
)

// A row group ends with the batch that takes it to either size. DuckDB gives each row
// group to one thread and advises 100,000 to a million rows. The bytes, which are
// compressed, bound the memory and stay below the 128 MiB at which Spark splits a file.
const (
	groupRows  = 250_000
	groupBytes = 64 << 20
)

// Every column has a page under way, so a wide file gets smaller pages.
const (
	pageBytes     = 256 << 10
	allPagesBytes = 32 << 20
	bufferChunk   = 4 << 10 // the least memory that a column's finished pages take
)

// Writer writes one Parquet file.
type Writer struct {
	columns []Column
	file    *parquet.GenericWriter[any]
	batches parallel.Pool[Batch]

	rows       int   // in the current row group
	groupStart int64 // the offset of that group in the file
}

// NewWriter starts a file that has one or more columns, in the order given.
func NewWriter(w io.Writer, columns []Column) *Writer {
	return &Writer{columns: columns, file: parquet.NewGenericWriter[any](w,
		newSchema(columns),
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}),
		parquet.PageBufferSize(min(pageBytes, allPagesBytes/len(columns))),
		parquet.ColumnPageBuffers(parquet.NewChunkBufferPool(bufferChunk)),
		// Every reader understands the first version of pages.
		parquet.DataPageVersion(1),
		// Packed integers, and texts with their lengths apart, leave zstd the least to do.
		parquet.DefaultEncodingFor(parquet.Int64, &parquet.DeltaBinaryPacked),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.DeltaLengthByteArray),
		parquet.DataPageStatistics(false), // the page index has them
	)}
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
	if err := w.writeColumns(b); err != nil {
		return err
	}
	w.rows += b.rows
	if w.rows < groupRows && w.file.Size()-w.groupStart < groupBytes {
		return nil
	}
	err := w.file.Flush()
	w.rows, w.groupStart = 0, w.file.Size()
	return err
}

// writeColumns shares the columns among the cores, as compressing them is most of the work.
func (w *Writer) writeColumns(b *Batch) error {
	writers := w.file.ColumnWriters()
	errs := make([]error, parallel.Workers())
	var running sync.WaitGroup
	for worker := range errs {
		running.Go(func() {
			var block [blockRows]parquet.Value
			for i := worker; i < len(writers) && errs[worker] == nil; i += len(errs) {
				errs[worker] = b.writeColumn(writers[i], i, block[:])
			}
		})
	}
	running.Wait()
	return cmp.Or(errs...)
}

// Close completes the file. It does not close the underlying writer.
func (w *Writer) Close() error { return w.file.Close() }
