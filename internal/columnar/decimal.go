package columnar

import (
	"math/big"
	"strconv"
	"strings"
)

// The widest decimal that DuckDB, Spark and Arrow all take as a number.
const (
	maxDigits    = 38
	decimalBytes = 16
)

// number is its digits times ten to the exponent. The digits of 0 are empty, and no others start or end with a 0.
type number struct {
	isNegative bool
	digits     string
	exponent   int
}

func splitNumber(spelled string) number {
	unsigned, isNegative := strings.CutPrefix(spelled, "-")
	var exponent int64
	if e := strings.IndexAny(unsigned, "eE"); e >= 0 {
		exponent, _ = strconv.ParseInt(unsigned[e+1:], 10, 30) // one out of range becomes the nearest, which fits no decimal either
		unsigned = unsigned[:e]
	}
	whole, fraction, _ := strings.Cut(unsigned, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	if padded == "" {
		return number{}
	}
	digits := strings.TrimRight(padded, "0")
	return number{isNegative, digits, int(exponent) - len(fraction) + len(padded) - len(digits)}
}

// scaled returns the number times ten to the scale, as a big-endian two's complement.
func (n number) scaled(scale int) (bytes [decimalBytes]byte, fits bool) {
	zeros := n.exponent + scale
	if zeros < 0 || len(n.digits)+zeros > maxDigits {
		return bytes, false
	}
	var integer big.Int
	integer.SetString("0"+n.digits+strings.Repeat("0", zeros), 10)
	if n.isNegative {
		integer.Sub(new(big.Int).Lsh(big.NewInt(1), 8*decimalBytes), &integer)
	}
	integer.FillBytes(bytes[:])
	return bytes, true
}
