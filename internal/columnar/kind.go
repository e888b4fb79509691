package columnar

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"asof/internal/doc"
)

// kind is a type of column. Values are held in Parquet's plain encoding, except
// that a boolean takes a byte until its page is complete.
type kind struct {
	physical  format.Type
	logical   format.LogicalTypeValue
	converted thrift.Null[deprecated.ConvertedType] // the logical type, for older readers

	// appendValue appends a value that is not null, and reports whether it is of this kind.
	appendValue func(plain []byte, v doc.Value) ([]byte, bool)
	// extremes returns the least and the greatest of one or more values.
	extremes func(plain []byte) (least, greatest []byte)
}

var timeKind = &kind{
	physical:  format.Int64,
	logical:   &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: &format.MicroSeconds{}}},
	converted: thrift.New(deprecated.TimestampMicros),
	extremes:  intExtremes,
}

var textKind = &kind{
	physical:  format.ByteArray,
	logical:   &format.StringType{},
	converted: thrift.New(deprecated.UTF8),
	appendValue: func(plain []byte, v doc.Value) ([]byte, bool) {
		return appendText(plain, v.Plain()), v.Kind() == doc.KindText
	},
	extremes: textExtremes,
}

var dataKinds = map[doc.ColumnType]*kind{
	doc.ColumnText: textKind,
	doc.ColumnBool: {
		physical: format.Boolean,
		appendValue: func(plain []byte, v doc.Value) ([]byte, bool) {
			if v == doc.True {
				return append(plain, 1), true
			}
			return append(plain, 0), v == doc.False
		},
		extremes: boolExtremes,
	},
	doc.ColumnInt: {
		physical: format.Int64,
		appendValue: func(plain []byte, v doc.Value) ([]byte, bool) {
			n, err := strconv.ParseInt(string(v), 10, 64)
			return appendInt(plain, n), err == nil
		},
		extremes: intExtremes,
	},
	doc.ColumnFloat: {
		physical: format.Double,
		appendValue: func(plain []byte, v doc.Value) ([]byte, bool) {
			f, err := strconv.ParseFloat(string(v), 64)
			return appendFloat(plain, f), err == nil
		},
		extremes: floatExtremes,
	},
	doc.ColumnJSON: {
		physical:  format.ByteArray,
		logical:   &format.JsonType{},
		converted: thrift.New(deprecated.Json),
		appendValue: func(plain []byte, v doc.Value) ([]byte, bool) {
			return appendText(plain, string(v)), true
		},
		extremes: textExtremes,
	},
}

// Bytes in a number, and in the length that comes before a text.
const (
	numberSize = 8
	lengthSize = 4
)

func appendInt(plain []byte, n int64) []byte {
	return binary.LittleEndian.AppendUint64(plain, uint64(n))
}

func appendFloat(plain []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(plain, math.Float64bits(f))
}

func appendText(plain []byte, s string) []byte {
	return append(binary.LittleEndian.AppendUint32(plain, uint32(len(s))), s...)
}

// packBools turns a byte for each boolean into a bit for each, in place.
func packBools(bools []byte) []byte {
	for i, b := range bools {
		bools[i] = 0
		bools[i/8] |= b << (i % 8)
	}
	return bools[:(len(bools)+7)/8]
}

func boolExtremes(plain []byte) (least, greatest []byte) {
	first := func(b byte) []byte { return plain[max(0, bytes.IndexByte(plain, b)):][:1] }
	return first(0), first(1)
}

func intExtremes(plain []byte) (least, greatest []byte) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for ; len(plain) >= numberSize; plain = plain[numberSize:] {
		n := int64(binary.LittleEndian.Uint64(plain))
		low, high = min(low, n), max(high, n)
	}
	return appendInt(nil, low), appendInt(nil, high)
}

func floatExtremes(plain []byte) (least, greatest []byte) {
	low, high := math.Inf(1), math.Inf(-1)
	for ; len(plain) >= numberSize; plain = plain[numberSize:] {
		f := math.Float64frombits(binary.LittleEndian.Uint64(plain))
		low, high = min(low, f), max(high, f)
	}
	// Parquet wants a bound of zero to take in both of its signs.
	if low == 0 {
		low = math.Copysign(0, -1)
	}
	if high == 0 {
		high = 0
	}
	return appendFloat(nil, low), appendFloat(nil, high)
}

func textExtremes(plain []byte) (least, greatest []byte) {
	for len(plain) > 0 {
		end := lengthSize + binary.LittleEndian.Uint32(plain)
		switch value := plain[:end]; {
		case least == nil:
			least, greatest = value, value
		case bytes.Compare(value[lengthSize:], least[lengthSize:]) < 0:
			least = value
		case bytes.Compare(value[lengthSize:], greatest[lengthSize:]) > 0:
			greatest = value
		}
		plain = plain[end:]
	}
	return least, greatest
}
