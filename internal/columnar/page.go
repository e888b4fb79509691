package columnar

import (
	"cmp"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sys/cpu"
)

// blockRows is how many values a column writer gets at a time.
const blockRows = 512

// pageWriter writes one column. It ends a page at the very row that fills it, where
// parquet-go would look only between calls, and so make the bytes depend on the batches.
type pageWriter struct {
	*parquet.ColumnWriter
	kind              parquet.Kind
	maxRows, maxBytes int

	// The page under way.
	rows, bytes int
	bounds      textBounds

	_ cpu.CacheLinePad // another core writes the next column
}

// write writes some rows of a batch's column, with the nulls filled in. The block is room to work in.
func (p *pageWriter) write(b *Batch, entries vector, from, to int, block *[blockRows]parquet.Value) error {
	first, _ := slices.BinarySearchFunc(entries, from, func(e entry, row int) int { return cmp.Compare(int(e.row), row) })
	entries = entries[first:]
	for from < to {
		values := block[:min(blockRows, to-from, p.maxRows-p.rows)]
		clear(values) // the zero value is null
		values, entries = p.fill(values, from, entries, b.text)
		if err := p.add(values); err != nil {
			return err
		}
		from += len(values)
	}
	return nil
}

// fill sets the values of the rows from one on. It returns those that fit the page, and the entries after them.
func (p *pageWriter) fill(values []parquet.Value, from int, entries vector, text []byte) ([]parquet.Value, vector) {
	const notNull = 1 // the definition level of a value in an optional column
	for i, e := range entries {
		place := int(e.row) - from
		if place >= len(values) {
			return values, entries[i:]
		}
		value := &values[place]
		switch p.kind {
		case parquet.Int64:
			*value = parquet.Int64Value(e.bits)
		case parquet.ByteArray:
			*value = parquet.ByteArrayValue(text[e.bits:][:e.size])
			if i == 0 || e.bits != entries[i-1].bits || e.size != entries[i-1].size {
				p.bounds.add(text[e.bits:][:e.size])
			}
		case parquet.Double:
			*value = parquet.DoubleValue(math.Float64frombits(uint64(e.bits)))
		case parquet.Boolean:
			*value = parquet.BooleanValue(e.bits != 0)
		case parquet.Int32:
			*value = parquet.Int32Value(int32(e.bits))
		default:
			*value = parquet.FixedLenByteArrayValue(text[e.bits:][:e.size])
		}
		value.SetDefinitionLevel(notNull)
		p.bytes += valueBytes + int(e.size)
		if p.bytes >= p.maxBytes {
			return values[:place+1], entries[i+1:]
		}
	}
	return values, nil
}

func (p *pageWriter) add(values []parquet.Value) error {
	if _, err := p.WriteRowValues(values); err != nil {
		return err
	}
	p.rows += len(values)
	if p.rows < p.maxRows && p.bytes < p.maxBytes {
		return nil
	}
	return p.endPage()
}

func (p *pageWriter) endPage() error {
	p.rows, p.bytes = 0, 0
	return p.Flush()
}
