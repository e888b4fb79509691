package columnar

import (
	"math"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// Cell is what a row has in one column. A column for which a row has no cell is null.
type Cell struct {
	Column int
	Value  doc.Value
	Time   instant.Time // in place of Value, in a column of times; null unless it is real
}

// Batch is a run of rows, held by column.
type Batch struct {
	columns []Column
	vectors []vector // one for each column
	text    []byte   // the bytes of the values that are text
	blocks  []block
	rows    int
}

// vector is the entries of one column. Nulls have none, as a wide table is mostly nulls.
type vector []entry

// entry is a value in a batch. It is smaller than a [parquet.Value], and has no pointer.
type entry struct {
	row  int32
	size int32 // of a text
	bits int64 // a boolean, a number or a time, or where a text starts in Batch.text
}

// block is the rows that a column writer gets in one call. It can end a page only
// between calls, so a block ends on reaching blockRows, or pageBytes of text.
type block struct{ rows, textStart int }

const blockRows = 512

func (b *Batch) reset(columns []Column) {
	if b.vectors == nil {
		b.vectors = make([]vector, len(columns))
	}
	for i, v := range b.vectors {
		// Otherwise each column of a sparse table would keep the most room that it ever needed.
		if len(v) < cap(v)/4 {
			v = nil
		}
		b.vectors[i] = v[:0]
	}
	*b = Batch{columns: columns, vectors: b.vectors, text: b.text[:0], blocks: append(b.blocks[:0], block{})}
}

// Len returns the number of rows.
func (b *Batch) Len() int { return b.rows }

// Add appends a copy of a row. After an error, the batch must not be written.
func (b *Batch) Add(row []Cell) error {
	last := b.blocks[len(b.blocks)-1]
	if last.rows == blockRows || len(b.text)-last.textStart >= pageBytes {
		b.blocks = append(b.blocks, block{textStart: len(b.text)})
	}
	for i := range row {
		cell := &row[i]
		if cell.Value.Kind() == doc.KindNull && !cell.Time.IsReal() {
			continue
		}
		e, fits := b.convert(cell)
		if !fits {
			return fault.New(fault.Failure, "the value %s does not fit the type of column %s",
				fault.Quote(string(cell.Value)), fault.Quote(b.columns[cell.Column].Name))
		}
		e.row = int32(b.rows)
		b.vectors[cell.Column] = append(b.vectors[cell.Column], e)
	}
	b.blocks[len(b.blocks)-1].rows++
	b.rows++
	return nil
}

// convert returns the entry for a cell that is not null, and whether it is of its column's type.
func (b *Batch) convert(cell *Cell) (e entry, fits bool) {
	v := cell.Value
	switch b.columns[cell.Column].Type {
	case doc.ColumnTime:
		return entry{bits: cell.Time.UnixMicro()}, cell.Time.IsReal()
	case doc.ColumnBool:
		if v == doc.True {
			e.bits = 1
		}
		return e, v.Kind() == doc.KindBool
	case doc.ColumnInt:
		n, err := strconv.ParseInt(string(v), 10, 64)
		return entry{bits: n}, err == nil
	case doc.ColumnFloat:
		f, err := strconv.ParseFloat(string(v), 64)
		return entry{bits: int64(math.Float64bits(f))}, err == nil
	case doc.ColumnText:
		return b.addText(v.Plain()), v.Kind() == doc.KindText
	default:
		return b.addText(string(v)), true
	}
}

func (b *Batch) addText(text string) entry {
	start := len(b.text)
	b.text = append(b.text, text...)
	return entry{bits: int64(start), size: int32(len(text))}
}

// writeColumn writes a column with its nulls filled in. The buffer has room for any block.
func (b *Batch) writeColumn(w *parquet.ColumnWriter, column int, buffer []parquet.Value) error {
	const notNull = 1 // the definition level of a value in an optional column
	entries, firstRow := b.vectors[column], 0
	for _, block := range b.blocks {
		values := buffer[:block.rows]
		clear(values) // the zero value is null
		for ; len(entries) > 0 && int(entries[0].row) < firstRow+block.rows; entries = entries[1:] {
			e := entries[0]
			value := &values[int(e.row)-firstRow]
			switch b.columns[column].Type {
			case doc.ColumnBool:
				*value = parquet.BooleanValue(e.bits != 0)
			case doc.ColumnInt, doc.ColumnTime:
				*value = parquet.Int64Value(e.bits)
			case doc.ColumnFloat:
				*value = parquet.DoubleValue(math.Float64frombits(uint64(e.bits)))
			case doc.ColumnText, doc.ColumnJSON:
				*value = parquet.ByteArrayValue(b.text[e.bits:][:e.size])
			}
			value.SetDefinitionLevel(notNull)
		}
		if _, err := w.WriteRowValues(values); err != nil {
			return err
		}
		firstRow += block.rows
	}
	return nil
}
