package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"asof/internal/doc"
	"asof/internal/source/internal/grid"
)

// speller appends a value that is not null.
type speller func(dst []byte, v parquet.Value) []byte

func spellerOf(t parquet.Type, element *format.SchemaElement) speller {
	logical := element.LogicalType.Value
	if known := t.LogicalType(); logical == nil && known != nil { // from the annotation of an older writer
		logical = known.Value
	}
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType:
		return func(dst []byte, v parquet.Value) []byte { return grid.AppendText(dst, textOf(v)) }
	case *format.JsonType:
		var parser doc.Parser
		return func(dst []byte, v parquet.Value) []byte { return appendCanonical(dst, &parser, textOf(v)) }
	case *format.UUIDType:
		return appendUUID
	case *format.DecimalType:
		return func(dst []byte, v parquet.Value) []byte { return appendDecimal(dst, v, int(logical.Scale)) }
	case *format.DateType:
		return remembering(appendDate)
	case *format.TimeType:
		return func(dst []byte, v parquet.Value) []byte {
			return append(timeOf(integerOf(v), logical.Unit).AppendFormat(append(dst, '"'), "15:04:05.999999999"), '"')
		}
	case *format.TimestampType:
		return remembering(func(dst []byte, v parquet.Value) []byte {
			return appendTimestamp(dst, v.Int64(), logical)
		})
	case *format.IntType:
		if !logical.IsSigned {
			return appendUnsigned
		}
	case *format.Float16Type:
		return func(dst []byte, _ parquet.Value) []byte { return appendUnknown(dst, "FLOAT16") }
	}
	if isConverted(element, deprecated.Interval) {
		return appendInterval
	}
	return appendPhysical
}

func appendUnknown(dst []byte, typeName string) []byte {
	return grid.AppendUnreadable(dst, "asof does not read the type "+typeName+"; cast the column to another")
}

// textOf does not copy, so the text is good only as long as the value.
func textOf(v parquet.Value) string {
	text := v.ByteArray()
	return unsafe.String(unsafe.SliceData(text), len(text))
}

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// remembering spells a run of equal times once.
func remembering(spell speller) speller {
	var last int64
	var spelling []byte
	return func(dst []byte, v parquet.Value) []byte {
		if spelling == nil || integerOf(v) != last {
			last, spelling = integerOf(v), spell(spelling[:0], v)
		}
		return append(dst, spelling...)
	}
}

func appendPhysical(dst []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(dst, integerOf(v), 10)
	case parquet.Float:
		return grid.AppendFloat(dst, float64(v.Float()), 32)
	case parquet.Double:
		return grid.AppendFloat(dst, v.Double(), 64)
	case parquet.Int96: // a timestamp of Spark or Hive: nanoseconds, and a Julian day
		const julian1970 = 2_440_588
		parts := v.Int96()
		nanos := int64(parts[1])<<32 | int64(parts[0])
		return appendInstant(dst, time.Unix((int64(parts[2])-julian1970)*secondsInDay, nanos), true)
	}
	return grid.AppendBytes(dst, v.ByteArray())
}

func appendUnsigned(dst []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

func appendUUID(dst []byte, v parquet.Value) []byte {
	b := v.ByteArray()
	return fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// appendDecimal keeps every digit of the scale, as in 12.50.
func appendDecimal(dst []byte, v parquet.Value, scale int) []byte {
	var buffer [48]byte
	var digits []byte
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		digits = strconv.AppendInt(buffer[:0], integerOf(v), 10)
	} else {
		digits = twosComplement(v.ByteArray()).Append(buffer[:0], 10)
	}
	digits, isNegative := bytes.CutPrefix(digits, []byte("-"))
	if isNegative {
		dst = append(dst, '-')
	}
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(dst, digits...)
	case scale < 0 || -whole > len(buffer):
		return fmt.Appendf(dst, "%se%d", string(digits), -scale)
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

func appendDate(dst []byte, v parquet.Value) []byte {
	days := integerOf(v)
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

func timeOf(count int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(count).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(count).UTC()
	}
	return time.Unix(0, count).UTC()
}

// appendInstant leaves the Z off a time on the wall clock, which is then read in --tz.
func appendInstant(dst []byte, t time.Time, isUTC bool) []byte {
	dst = t.UTC().AppendFormat(append(dst, '"'), time.RFC3339Nano)
	if !isUTC {
		dst = dst[:len(dst)-len("Z")]
	}
	return append(dst, '"')
}

// appendInterval spells months, days and milliseconds as a duration of ISO 8601.
func appendInterval(dst []byte, v parquet.Value) []byte {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(v.ByteArray()[4*i:]) }
	return fmt.Appendf(dst, `"P%dM%dDT%sS"`, part(0), part(1), strconv.FormatFloat(float64(part(2))/1000, 'f', -1, 64))
}
