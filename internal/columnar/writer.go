// Package columnar writes states, with their periods on all three time axes, as Parquet.
package columnar

import (
	"errors"
	"io"

	"asof/internal/doc"
	"asof/internal/instant"
)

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

// Writer writes one Parquet file.
type Writer struct{}

// Batch is a run of encoded spans.
type Batch struct{}

// NewWriter starts a file with the given data columns.
func NewWriter(io.Writer, []Column) (*Writer, error) { return nil, errors.ErrUnsupported }

// Encode prepares spans for Write. It may be called from several goroutines at once.
func (w *Writer) Encode([]Span) (*Batch, error) { return nil, errors.ErrUnsupported }

// Write adds a batch to the file.
func (w *Writer) Write(*Batch) error { return errors.ErrUnsupported }

// Close completes the file.
func (w *Writer) Close() error { return errors.ErrUnsupported }
