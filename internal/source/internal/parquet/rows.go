// Package parquet reads the rows of a Parquet file, a page of each column at a time.
package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"asof/internal/doc"
	"asof/internal/source/internal/grid"
)

// Rows reads a file.
type Rows struct {
	Names []string

	columns []*node
	leaves  []*cursor
	groups  []parquet.RowGroup // yet to be read
	left    int64              // rows in the current group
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
	r = &Rows{groups: file.RowGroups()}
	b := builder{elements: file.Metadata().Schema[1:]}
	for _, column := range file.Root().Columns() {
		r.Names, r.columns = append(r.Names, column.Name()), append(r.columns, b.build(column))
	}
	r.leaves = b.leaves
	return r, nil
}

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
		if leaf.reader != nil && leaf.hasMore() {
			return errors.New("a column has more values than there are rows")
		}
	}
	if len(r.groups) == 0 {
		return io.EOF
	}
	if err := r.Close(); err != nil {
		return err
	}
	group := r.groups[0]
	r.groups, r.left = r.groups[1:], group.NumRows()
	for i, leaf := range r.leaves {
		leaf.reader = parquet.NewColumnChunkValueReader(group.ColumnChunks()[i])
	}
	return nil
}

// cursor walks the values of one leaf column in a row group.
type cursor struct {
	reader parquet.ColumnChunkValueReader
	values []parquet.Value // their bytes last only until the next are read
	at     int
	err    error
}

func (c *cursor) hasMore() bool { return c.at < len(c.values) || c.refill() }

func (c *cursor) refill() bool {
	const valuesPerRead = 128
	if c.values == nil {
		c.values = make([]parquet.Value, valuesPerRead)
	}
	n, err := c.reader.ReadValues(c.values[:valuesPerRead])
	if c.values, c.at = c.values[:n], 0; !errors.Is(err, io.EOF) && c.err == nil {
		c.err = err
	}
	return n > 0
}

// peek returns the next value, or null if there is none.
func (c *cursor) peek() parquet.Value {
	if !c.hasMore() {
		return parquet.Value{}
	}
	return c.values[c.at]
}

func (c *cursor) take() parquet.Value {
	if !c.hasMore() {
		c.err = cmp.Or(c.err, errTooFewValues)
		return parquet.Value{}
	}
	c.at++
	return c.values[c.at-1]
}

var errTooFewValues = errors.New("a column has fewer values than there are rows")

func (c *cursor) close() error {
	if c.reader == nil {
		return nil
	}
	return c.reader.Close()
}
