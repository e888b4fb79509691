package columnar

import (
	"math"
	"strconv"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
)

// Batch is a run of rows, held by column. A column that is not set in a row is null.
type Batch struct {
	columns []Column
	vectors []vector    // one for each column
	latest  []converted // what was last set in each, which the rows of an entity mostly repeat
	text    []byte      // the bytes of the values that are text or decimals
	sizes   []int       // of each row, before compression
	size    int         // of the row under way
}

// vector is the entries of one column. Nulls have none, as a wide table is mostly nulls.
type vector []entry

// entry is a value in a batch. It is smaller than a parquet.Value, and has no pointer.
type entry struct {
	row  int32
	size int32 // of its bytes in Batch.text
	bits int64 // a boolean, a number or a time, or where those bytes start
}

// converted is a value as it was given, and its entry.
type converted struct {
	given string
	entry
}

func (b *Batch) reset(columns []Column) {
	if b.vectors == nil {
		b.vectors, b.latest = make([]vector, len(columns)), make([]converted, len(columns))
	}
	for i, v := range b.vectors {
		// Otherwise each column of a sparse table would keep the most room that it ever needed.
		if len(v) < cap(v)/4 {
			v = nil
		}
		b.vectors[i] = bulk.Reclaimed(v)
	}
	clear(b.latest)
	*b = Batch{columns: columns, vectors: b.vectors, latest: b.latest, text: bulk.Reclaimed(b.text), sizes: bulk.Reclaimed(b.sizes)}
}

// EndRow completes a row, and starts the next.
func (b *Batch) EndRow() { b.sizes, b.size = append(b.sizes, b.size), 0 }

func (b *Batch) add(column int, e entry) {
	e.row = int32(len(b.sizes))
	b.vectors[column] = append(b.vectors[column], e)
	b.size += valueBytes + int(e.size)
}

// SetTime sets a column of instants, which stays null unless the time is real.
func (b *Batch) SetTime(column int, t instant.Time) {
	if t.IsReal() {
		b.add(column, entry{bits: t.UnixMicro()})
	}
}

// Rows returns the number of rows that are complete.
func (b *Batch) Rows() int { return len(b.sizes) }

// Repeat sets a column to what it is in an earlier row.
func (b *Batch) Repeat(column, row int) {
	v := b.vectors[column]
	for _, e := range v[max(0, len(v)-(b.Rows()-row)):] { // it lies later only if there are nulls since
		if int(e.row) >= row {
			if int(e.row) == row {
				b.add(column, e)
			}
			return
		}
	}
}

// SetText sets a column of text, for which Set is then not to be used.
func (b *Batch) SetText(column int, text string) {
	latest := &b.latest[column]
	if latest.given != text {
		*latest = converted{text, b.addText(text)}
	}
	b.add(column, latest.entry)
}

// Set sets a column of any type to a copy of a value.
func (b *Batch) Set(column int, v doc.Value) error {
	if v.Kind() == doc.KindNull {
		return nil
	}
	latest := &b.latest[column]
	if latest.given != string(v) {
		e, fits := b.convert(v, &b.columns[column])
		if !fits {
			return fault.New(fault.Failure, "the value %s does not fit the type of column %s", fault.Quote(string(v)), fault.Quote(b.columns[column].Name))
		}
		*latest = converted{string(v), e}
	}
	b.add(column, latest.entry)
	return nil
}

// convert returns the entry for a value that is not null, and whether it is of a column's type.
func (b *Batch) convert(v doc.Value, to *Column) (e entry, fits bool) {
	switch to.Type {
	case Text:
		return b.addText(v.Plain()), v.Kind() == doc.KindText || v.Kind() == doc.KindNumber
	case JSON:
		return b.addText(string(v)), true
	case Bool:
		if v == doc.True {
			e.bits = 1
		}
		return e, v.Kind() == doc.KindBool
	case Int:
		n, err := strconv.ParseInt(string(v), 10, 64)
		return entry{bits: n}, err == nil
	case Float:
		f, err := strconv.ParseFloat(string(v), 64)
		return entry{bits: int64(math.Float64bits(f))}, err == nil
	case Decimal:
		bytes, fits := splitNumber(string(v)).scaled(to.Scale)
		return b.addText(string(bytes[:])), fits && v.Kind() == doc.KindNumber
	default:
		t, way := instant.ParsePrinted(v.Plain())
		e.bits = t.UnixMicro()
		if to.Type == Date {
			e.bits /= instant.Day
		}
		return e, way != 0 && typeOfTimes(way) == to.Type
	}
}

func (b *Batch) addText(text string) entry {
	start := len(b.text)
	b.text = append(b.text, text...)
	return entry{bits: int64(start), size: int32(len(text))}
}
