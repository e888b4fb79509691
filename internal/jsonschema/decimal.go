package jsonschema

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"asof/internal/doc"
)

// decimal is the magnitude of a JSON number: digits × 10^exponent.
type decimal struct {
	digits   string // without zeros at either end
	exponent int64
}

// A divisor is kept small enough for quick arithmetic. A value's exponent is cut
// off far beyond that of any divisor, where it no longer makes a difference.
const (
	longestDivisor   = 1000
	divisorExponents = 1e9
	valueExponents   = 1e18
)

func parseDecimal(number doc.Value) decimal {
	mantissa, exponent := strings.TrimPrefix(string(number), "-"), int64(0)
	if i := strings.IndexAny(mantissa, "eE"); i >= 0 {
		exponent, _ = strconv.ParseInt(mantissa[i+1:], 10, 64) // out of range, it gives the nearest value
		mantissa, exponent = mantissa[:i], min(max(exponent, -valueExponents), valueExponents)
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	return decimal{strings.TrimLeft(digits, "0"), exponent + int64(len(whole)-len(digits))}
}

func (d decimal) isZero() bool    { return d.digits == "" }
func (d decimal) isInteger() bool { return d.isZero() || d.exponent >= 0 }

func (d decimal) isDivisor() bool {
	return !d.isZero() && len(d.digits) <= longestDivisor && max(d.exponent, -d.exponent) < divisorExponents
}

// isMultipleOf is exact, and takes time in proportion to the digits of d.
func (d decimal) isMultipleOf(divisor decimal) bool {
	switch {
	case d.isZero():
		return true
	case d.exponent < divisor.exponent:
		return false // it has a digit further right than any multiple, as 0.001 has for 0.01
	case divisor.digits == "1":
		return true
	}
	var modulus, rest, term big.Int
	modulus.SetString(divisor.digits, 10)
	const fitInt64 = 18
	for digits := range slices.Chunk([]byte(d.digits), fitInt64) {
		part, _ := strconv.ParseInt(string(digits), 10, 64)
		rest.Mul(&rest, term.SetInt64(int64(math.Pow10(len(digits)))))
		rest.Add(&rest, term.SetInt64(part))
		rest.Mod(&rest, &modulus)
	}
	rest.Mul(&rest, term.Exp(big.NewInt(10), big.NewInt(d.exponent-divisor.exponent), &modulus))
	return rest.Mod(&rest, &modulus).Sign() == 0
}
