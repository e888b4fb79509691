package columnar

import (
	"math"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// Batch is a run of rows, held by column. A column that is not set in a row is null.
type Batch struct {
	columns []Column
	vectors []vector // one for each column
	text    []byte   // the bytes of the values that are text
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

// A column writer can end a page only between calls, so it gets a block at a
// time, which ends on reaching blockRows, or pageBytes of text.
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
	*b = Batch{columns: columns, vectors: b.vectors, text: b.text[:0]}
}

// Len returns the number of rows.
func (b *Batch) Len() int { return b.rows }

// EndRow completes a row, and starts the next.
func (b *Batch) EndRow() { b.rows++ }

// SetTime sets a column of times, which stays null unless the time is real.
func (b *Batch) SetTime(column int, t instant.Time) {
	if t.IsReal() {
		b.vectors[column] = append(b.vectors[column], entry{row: int32(b.rows), bits: t.UnixMicro()})
	}
}

// Set sets a column of any other type to a copy of a value.
func (b *Batch) Set(column int, v doc.Value) error {
	if v.Kind() == doc.KindNull {
		return nil
	}
	e, fits := b.convert(v, b.columns[column].Type)
	if !fits {
		return fault.New(fault.Failure, "the value %s does not fit the type of column %s", fault.Quote(string(v)), fault.Quote(b.columns[column].Name))
	}
	e.row = int32(b.rows)
	b.vectors[column] = append(b.vectors[column], e)
	return nil
}

// convert returns the entry for a value that is not null, and whether it is of a column's type.
func (b *Batch) convert(v doc.Value, to doc.ColumnType) (e entry, fits bool) {
	switch to {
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
		return b.addText(string(v)), to == doc.ColumnJSON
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
	for entries, firstRow := b.vectors[column], 0; firstRow < b.rows; {
		values, size := buffer[:min(blockRows, b.rows-firstRow)], 0
		clear(values) // the zero value is null
		for ; len(entries) > 0 && int(entries[0].row) < firstRow+len(values); entries = entries[1:] {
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
				size += int(e.size)
			}
			value.SetDefinitionLevel(notNull)
			if size >= pageBytes {
				values = values[:int(e.row)-firstRow+1]
			}
		}
		if _, err := w.WriteRowValues(values); err != nil {
			return err
		}
		firstRow += len(values)
	}
	return nil
}
