package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
	"github.com/segmentio/asm/ascii"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/source/internal/grid"
)

// spelling appends the i-th value of a page, where nulls do not count.
type spelling func(dst []byte, i int) []byte

// speller returns the spelling for the values of a page.
type speller func(encoding.Values) spelling

func spellerOf(t parquet.Type, element *format.SchemaElement) speller {
	logical := element.LogicalType.Value
	if known := t.LogicalType(); logical == nil && known != nil { // from the annotation of an older writer
		logical = known.Value
	}
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType:
		return spellTexts
	case *format.JsonType:
		var parser doc.Parser
		return ofBytes(func(dst, text []byte) []byte { return appendCanonical(dst, &parser, bulk.View(text)) })
	case *format.UUIDType:
		return ofBytes(appendUUID)
	case *format.DecimalType:
		return decimalSpeller(t.Kind(), int(logical.Scale))
	case *format.DateType:
		return ofIntegers(appendDate)
	case *format.TimeType:
		return ofIntegers(func(dst []byte, count int64) []byte { return appendClock(dst, timeOf(count, logical.Unit)) })
	case *format.TimestampType:
		return ofIntegers(func(dst []byte, count int64) []byte { return appendTimestamp(dst, count, logical) })
	case *format.IntType:
		if !logical.IsSigned {
			mask := uint64(math.MaxUint64) >> (64 - logical.BitWidth)
			return ofIntegers(func(dst []byte, n int64) []byte { return strconv.AppendUint(dst, uint64(n)&mask, 10) })
		}
	case *format.Float16Type:
		return ofBytes(func(dst, _ []byte) []byte { return appendUnknown(dst, "FLOAT16") })
	}
	if isConverted(element, deprecated.Interval) {
		return ofBytes(appendInterval)
	}
	return spellPhysical
}

func spellPhysical(values encoding.Values) spelling {
	switch values.Kind() {
	case encoding.Boolean:
		bits := values.Boolean()
		return func(dst []byte, i int) []byte { return strconv.AppendBool(dst, bits[i/8]>>(i%8)&1 == 1) }
	case encoding.Int32, encoding.Int64:
		return ofIntegers(func(dst []byte, n int64) []byte { return strconv.AppendInt(dst, n, 10) })(values)
	case encoding.Float:
		floats := values.Float()
		return func(dst []byte, i int) []byte { return grid.AppendFloat(dst, float64(floats[i]), 32) }
	case encoding.Double:
		floats := values.Double()
		return func(dst []byte, i int) []byte { return grid.AppendFloat(dst, floats[i], 64) }
	case encoding.Int96:
		times := values.Int96()
		return func(dst []byte, i int) []byte { return appendJulian(dst, times[i]) }
	}
	return ofBytes(grid.AppendBytes)(values)
}

// spellTexts checks a page at once where it can, which is quicker than a text at a time.
func spellTexts(values encoding.Values) spelling {
	spell := grid.AppendText
	if data, _ := values.Data(); ascii.Valid(data) {
		spell = doc.AppendText
	}
	return ofBytes(func(dst, text []byte) []byte { return spell(dst, bulk.View(text)) })(values)
}

func ofIntegers(spell func(dst []byte, n int64) []byte) speller {
	return func(values encoding.Values) spelling {
		if values.Kind() == encoding.Int32 {
			integers := values.Int32()
			return func(dst []byte, i int) []byte { return spell(dst, int64(integers[i])) }
		}
		integers := values.Int64()
		return func(dst []byte, i int) []byte { return spell(dst, integers[i]) }
	}
}

func ofBytes(spell func(dst, value []byte) []byte) speller {
	return func(values encoding.Values) spelling {
		if values.Kind() == encoding.FixedLenByteArray {
			data, size := values.FixedLenByteArray()
			return func(dst []byte, i int) []byte { return spell(dst, data[i*size:][:size]) }
		}
		data, offsets := values.ByteArray()
		return func(dst []byte, i int) []byte { return spell(dst, data[offsets[i]:offsets[i+1]]) }
	}
}

func appendUnknown(dst []byte, typeName string) []byte {
	return grid.AppendUnreadable(dst, "asof does not read the type "+typeName+"; cast the column to another")
}

func appendUUID(dst, b []byte) []byte {
	return fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func decimalSpeller(kind parquet.Kind, scale int) speller {
	var digits []byte
	if kind == parquet.Int32 || kind == parquet.Int64 {
		return ofIntegers(func(dst []byte, n int64) []byte {
			digits = strconv.AppendInt(digits[:0], n, 10)
			return appendDecimal(dst, digits, scale)
		})
	}
	return ofBytes(func(dst, n []byte) []byte {
		digits = twosComplement(n).Append(digits[:0], 10)
		return appendDecimal(dst, digits, scale)
	})
}

// appendDecimal keeps every digit of the scale: 1250 with a scale of 2 is 12.50.
func appendDecimal(dst, digits []byte, scale int) []byte {
	const widestScale = 76 // of 256 bits
	digits, isNegative := bytes.CutPrefix(digits, []byte("-"))
	if isNegative {
		dst = append(dst, '-')
	}
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(dst, digits...)
	case scale < 0 || scale > widestScale:
		return fmt.Appendf(dst, "%se%d", digits, -scale)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	default:
		return append(append(append(dst, "0."...), bytes.Repeat([]byte("0"), -whole)...), digits...)
	}
}

func twosComplement(bigEndian []byte) *big.Int {
	n := new(big.Int).SetBytes(bigEndian)
	if len(bigEndian) > 0 && bigEndian[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bigEndian))))
	}
	return n
}

const secondsInDay = 86_400

// infinity returns the word for a time that is the greatest or the least, as DuckDB writes them.
func infinity(count, greatest int64) (word string, ok bool) {
	if count < 0 {
		return "-infinity", count <= -greatest
	}
	return "infinity", count == greatest
}

func appendDate(dst []byte, days int64) []byte {
	if word, ok := infinity(days, math.MaxInt32); ok {
		return doc.AppendText(dst, word)
	}
	return append(time.Unix(days*secondsInDay, 0).UTC().AppendFormat(append(dst, '"'), time.DateOnly), '"')
}

func appendTimestamp(dst []byte, count int64, t *format.TimestampType) []byte {
	if word, ok := infinity(count, math.MaxInt64); ok {
		return doc.AppendText(dst, word)
	}
	return appendInstant(dst, timeOf(count, t.Unit), t.IsAdjustedToUTC)
}

// appendJulian appends a timestamp of Spark or Hive: nanoseconds in two parts, and a Julian day.
func appendJulian(dst []byte, parts deprecated.Int96) []byte {
	const julian1970 = 2_440_588
	nanos := int64(parts[1])<<32 | int64(parts[0])
	return appendInstant(dst, time.Unix((int64(parts[2])-julian1970)*secondsInDay, nanos), true)
}

func timeOf(count int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(count).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(count).UTC()
	}
	return time.Unix(0, count).UTC()
}

func appendClock(dst []byte, t time.Time) []byte { return doc.AppendText(dst, grid.SpellClock(t)) }

// appendInstant gives no offset to a time on the wall clock, which is then read in --tz.
// Unlike Z, +00:00 sorts before a further decimal, so that the texts sort as their times do.
func appendInstant(dst []byte, t time.Time, isUTC bool) []byte {
	dst = bytes.TrimSuffix(t.UTC().AppendFormat(append(dst, '"'), time.RFC3339Nano), []byte("Z"))
	if isUTC {
		dst = append(dst, "+00:00"...)
	}
	return append(dst, '"')
}

// appendInterval spells months, days and milliseconds as a duration of ISO 8601.
func appendInterval(dst, value []byte) []byte {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(value[4*i:]) }
	return fmt.Appendf(dst, `"P%dM%dDT%sS"`, part(0), part(1), strconv.FormatFloat(float64(part(2))/1000, 'f', -1, 64))
}
