package doc

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"
)

// Direction says how one sort key orders its values.
type Direction struct {
	Descending bool `json:"descending,omitzero"`
	NullsFirst bool `json:"nulls_first,omitzero"`
}

// The first byte of a key. A descending key is inverted unless it is null, and the tags of
// the kinds, 0x11 to 0x15, then become 0xee to 0xea, which still lie between those for null.
const (
	tagNullFirst = 0x00
	tagKind      = 0x10
	tagNullLast  = 0xfe
)

// AppendKey appends bytes that sort as v does, and is the one definition of
// order: booleans, then numbers by exact value, text by code point, and the rest
// by spelling; null and missing last in either direction. No key is a prefix of
// another, so keys can be joined.
func (d Direction) AppendKey(dst []byte, v Value) []byte {
	kind := v.Kind()
	if kind == KindNull {
		if d.NullsFirst {
			return append(dst, tagNullFirst)
		}
		return append(dst, tagNullLast)
	}
	start := len(dst)
	dst = append(dst, tagKind+byte(kind))
	switch kind {
	case KindBool:
		dst = append(dst, v[0]) // 'f' < 't'
	case KindNumber:
		dst = appendNumberKey(dst, string(v))
	default:
		dst = append(dst, strings.ReplaceAll(v.Plain(), "\x00", "\x00\xff")...)
		dst = append(dst, 0, 1)
	}
	if d.Descending {
		invert(dst[start:])
	}
	return dst
}

func invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

// appendNumberKey writes a number as sign, exponent and significant digits.
func appendNumberKey(dst []byte, number string) []byte {
	const negative, zero, positive = 1, 2, 3
	unsigned, isNegative := strings.CutPrefix(number, "-")
	whole, rest := cutDigits(unsigned)
	fraction, rest := cutDigits(strings.TrimPrefix(rest, "."))
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return append(dst, zero)
	}
	start := len(dst)
	dst = append(dst, positive)
	dst = appendExponent(dst, strings.TrimLeft(rest, "eE+"), len(digits)-len(fraction))
	dst = append(append(dst, strings.TrimRight(digits, "0")...), 0)
	if isNegative {
		dst[start] = negative
		invert(dst[start+1:])
	}
	return dst
}

// appendExponent writes the sum of an exponent of any length and a small shift.
func appendExponent(dst []byte, exponent string, shift int) []byte {
	const below, middle, above, oneByte = 0x00, 0x80, 0xff, 100
	magnitude, isNegative := strings.CutPrefix(exponent, "-")
	magnitude = strings.TrimLeft(magnitude, "0")
	switch {
	case len(magnitude) <= 18:
		sum := int64(shift)
		if magnitude != "" {
			n, _ := strconv.ParseInt(exponent, 10, 64) // 18 digits always fit
			sum += n
		}
		if -oneByte <= sum && sum <= oneByte {
			return append(dst, byte(middle+sum))
		}
		magnitude, isNegative = strings.CutPrefix(strconv.FormatInt(sum, 10), "-")
	case isNegative:
		magnitude = addToDecimal(magnitude, -shift)
	default:
		magnitude = addToDecimal(magnitude, shift)
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(append(dst, above), uint32(len(magnitude)))
	dst = append(dst, magnitude...)
	if isNegative {
		dst[start] = below
		invert(dst[start+1:])
	}
	return dst
}

// addToDecimal adds n to a decimal that is larger than it. Parsing with
// math/big would take quadratic time in a length that the input sets.
func addToDecimal(decimal string, n int) string {
	digits := []byte("0" + decimal)
	for i := len(digits) - 1; n != 0 && i >= 0; i-- {
		n += int(digits[i] - '0')
		digit := (n%10 + 10) % 10
		digits[i], n = byte('0'+digit), (n-digit)/10
	}
	return strings.TrimLeft(string(digits), "0")
}

// IsSameNumber reports whether two values are one number, however each spells it.
func IsSameNumber(a, b Value) bool {
	var keyA, keyB [48]byte
	return a.Kind() == KindNumber && b.Kind() == KindNumber && bytes.Equal(appendNumberKey(keyA[:0], string(a)), appendNumberKey(keyB[:0], string(b)))
}
