// Package columnar writes states, with their periods on all three time axes, as Parquet.
//
// It takes the file's structures and encodings from parquet-go, but lays out the
// pages itself. That library's writer can work in parallel only on whole row
// groups, which are too much to hold for each core; here a batch becomes a page
// of each column, and a row group is the pages of many batches.
package columnar

import (
	"bufio"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"asof/internal/doc"
	"asof/internal/instant"
)

// A row group ends on reaching either size. DuckDB gives each row group to one
// thread and advises 100,000 to a million rows; the bytes, which are compressed,
// bound the memory and stay below the 128 MiB at which Spark splits a file.
const (
	groupRows  = 250_000
	groupBytes = 64 << 20
)

const magic = "PAR1"

// Span is a state and the box in which it is the answer. An Until is
// instant.Forever where it is open.
type Span struct {
	ID                        string
	Valid, ValidUntil         instant.Time
	Recorded, RecordedUntil   instant.Time
	Projected, ProjectedUntil instant.Time
	State                     doc.Object
}

// Column is a data column of the file.
type Column struct {
	Name string
	Path []string // to the value in the state; one name for a top-level field
	Type doc.ColumnType
}

// Batch is a run of encoded spans.
type Batch struct{ stripes []stripe }

// Writer writes one Parquet file.
type Writer struct {
	fields   []field
	encoders sync.Pool

	out    output
	group  rowGroup
	footer footer
}

// NewWriter starts a file that has the id, the six times, and then the given columns.
func NewWriter(w io.Writer, columns []Column) (*Writer, error) {
	fields, err := newFields(columns)
	if err != nil {
		return nil, err
	}
	writer := &Writer{
		fields:   fields,
		encoders: sync.Pool{New: func() any { return newEncoder(fields) }},
		out:      output{buffer: bufio.NewWriterSize(w, 64<<10)},
		group:    newRowGroup(fields),
		footer:   newFooter(fields),
	}
	_, err = io.WriteString(&writer.out, magic)
	return writer, err
}

// Names returns the names that the given columns have in the file. One that
// differs from an earlier one only by letter case has gained a suffix such as _2.
func (w *Writer) Names() []string {
	var names []string
	for _, f := range w.fields[firstData:] {
		names = append(names, f.name)
	}
	return names
}

// Encode does all the work on spans that needs no order. It may be called from
// several goroutines at once, and does not retain spans.
func (w *Writer) Encode(spans []Span) (*Batch, error) {
	e := w.encoders.Get().(*encoder)
	batch := new(Batch)
	for len(spans) > 0 {
		s, err := e.encode(spans)
		if err != nil {
			return nil, err // e is left half full, so it does not go back
		}
		batch.stripes = append(batch.stripes, s)
		spans = spans[s.rows:]
	}
	w.encoders.Put(e)
	return batch, nil
}

// Write adds a batch to the file. It must not be called from two goroutines at once.
func (w *Writer) Write(b *Batch) error {
	for _, s := range b.stripes {
		w.group.add(s)
		if w.group.rows >= groupRows || w.group.size >= groupBytes {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close completes the file. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.group.rows > 0 {
		if err := w.endGroup(); err != nil {
			return err
		}
	}
	if err := w.footer.write(&w.out); err != nil {
		return err
	}
	return w.out.buffer.Flush()
}

func (w *Writer) endGroup() error {
	described := format.RowGroup{NumRows: w.group.rows, FileOffset: w.out.offset, TotalCompressedSize: w.group.size}
	for _, c := range w.group.chunks {
		described.Columns = append(described.Columns, c.describe(w.group.rows, w.out.offset))
		described.TotalByteSize += c.plainSize
		for _, page := range c.pages {
			if _, err := w.out.Write(page); err != nil {
				return err
			}
		}
	}
	w.group = newRowGroup(w.fields)
	return w.footer.add(described)
}

// output is a buffered writer that knows its place in the file.
type output struct {
	buffer *bufio.Writer
	offset int64
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.buffer.Write(p)
	o.offset += int64(n)
	return n, err
}
