// Package parquet reads the rows of a Parquet file, a page of each column at a time.
package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"asof/internal/doc"
	"asof/internal/source/internal/grid"
)

// Rows reads a file.
type Rows struct {
	Names []string

	columns []*node
	leaves  []*cursor
	file    *parquet.File
	group   int   // the next one
	left    int64 // rows in the current group
	line    int
	parser  doc.Parser
}

// Open reads the footer of a file.
func Open(content io.ReaderAt, size int64) (r *Rows, err error) {
	defer recoverInto(&err)
	file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, unexpected(err)
	}
	r = &Rows{file: file}
	b := builder{elements: file.Metadata().Schema[1:]}
	for _, column := range file.Root().Columns() {
		r.Names, r.columns = append(r.Names, column.Name()), append(r.columns, b.build(column))
	}
	r.leaves = b.leaves
	return r, nil
}

// SchemaName returns the name that the writer gave to the root of the schema.
func (r *Rows) SchemaName() string { return r.file.Metadata().Schema[0].Name }

// recoverInto is needed as the library panics on some damaged files.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// unexpected keeps the end of the bytes from passing for the end of the table.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Close ends the reading.
func (r *Rows) Close() (err error) {
	for _, leaf := range r.leaves {
		err = errors.Join(err, leaf.close())
	}
	return err
}

// AppendRow implements [grid.Rows].
func (r *Rows) AppendRow(dst []byte) (_ []byte, line int, err error) {
	defer recoverInto(&err)
	for r.left <= 0 {
		if err := r.nextGroup(); err != nil {
			return dst, 0, err
		}
	}
	r.left, r.line = r.left-1, r.line+1
	for _, column := range r.columns {
		dst = append(r.appendCell(dst, column), grid.CellEnd)
	}
	for _, leaf := range r.leaves {
		if leaf.err != nil {
			return dst, 0, leaf.err
		}
	}
	return dst, r.line, nil
}

func (r *Rows) nextGroup() error {
	for _, leaf := range r.leaves {
		if leaf.hasMore() {
			return errors.New("a column has more values than there are rows")
		}
	}
	if r.group == len(r.file.RowGroups()) {
		return io.EOF
	}
	if err := r.Close(); err != nil {
		return err
	}
	group, metadata := r.file.RowGroups()[r.group], r.file.Metadata()
	for i, leaf := range r.leaves {
		leaf.start(group.ColumnChunks()[i], hasWideDeltas(metadata.CreatedBy, &metadata.RowGroups[r.group].Columns[i].MetaData))
	}
	r.group, r.left = r.group+1, group.NumRows()
	return nil
}

// hasWideDeltas reports whether DuckDB may have packed the differences between 32-bit integers
// in 33 bits. The format does not allow that, and the library makes other numbers of them.
func hasWideDeltas(writer string, chunk *format.ColumnMetaData) bool {
	if !strings.HasPrefix(writer, "DuckDB") || chunk.Type != format.Int32 || !slices.Contains(chunk.Encoding, format.DeltaBinaryPacked) {
		return false
	}
	least, greatest := chunk.Statistics.MinValue, chunk.Statistics.MaxValue
	return len(least) != 4 || len(greatest) != 4 || binary.LittleEndian.Uint32(greatest)-binary.LittleEndian.Uint32(least) > math.MaxInt32
}
