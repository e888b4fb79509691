package function

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"asof/internal/fault"
)

// decimalSum adds numbers as they are spelled, without rounding.
type decimalSum struct {
	digits big.Int // the sum, times ten to the power of places
	places int
	count  int
}

// maxExponent keeps 1e-999999999 from filling the memory with zeros.
const maxExponent = 1000

func (d *decimalSum) add(args []Value) error    { return d.change(args[0], +1) }
func (d *decimalSum) remove(args []Value) error { return d.change(args[0], -1) }

func (d *decimalSum) change(v Value, sign int) error {
	if NumberOf(v) == nil {
		return notANumber(v)
	}
	mantissa, power, _ := strings.Cut(strings.ToLower(strings.TrimSpace(Spell(v))), "e")
	exponent, err := strconv.Atoi(cmp.Or(power, "0"))
	if err != nil || exponent < -maxExponent || exponent > maxExponent {
		return fault.New(fault.Invalid, "decimal_sum takes no exponent past %d, as in %s", maxExponent, fault.Quote(Spell(v)))
	}
	before, after, _ := strings.Cut(mantissa, ".")
	term, _ := new(big.Int).SetString(before+after, 10) // it spells a number
	places := len(after) - exponent
	if places > d.places {
		shift(&d.digits, places-d.places)
		d.places = places
	}
	shift(term, d.places-places)
	if sign < 0 {
		term.Neg(term)
	}
	d.digits.Add(&d.digits, term)
	d.count += sign
	return nil
}

func shift(n *big.Int, places int) {
	if places > 0 {
		n.Mul(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil))
	}
}

// roundDecimal rounds the digits that a number prints with, half away from zero: 2.675 to 2 places is 2.68, and 1250 to -2 is 1300.
// The result is a float, unless that would lose digits of an integer.
func roundDecimal(v, places Value) (Value, error) {
	count, err := toFloat(places)
	if err != nil {
		return nil, err
	}
	after := int(min(max(count, -maxExponent), maxExponent))
	before := max(-after, 0)
	unit := big.NewInt(1)
	shift(unit, before)
	exact, _ := new(big.Rat).SetString(Spell(v)) // the compiler has made it a number
	digits := exact.Quo(exact, new(big.Rat).SetInt(unit)).FloatString(max(after, 0)) + strings.Repeat("0", before)
	integer, _, _ := strings.Cut(digits, ".")
	if n, err := strconv.ParseInt(integer, 10, 64); err == nil && math.Abs(float64(n)) >= 1<<53 {
		return n, nil
	}
	rounded, _ := strconv.ParseFloat(digits, 64) // which is infinite if it is too large
	if rounded == 0 {
		return 0.0, nil // and not -0
	}
	return rounded, nil
}

// result is a number if one prints with the same digits, and otherwise those digits as text.
func (d *decimalSum) result() Value {
	if d.count == 0 {
		return nil
	}
	one := big.NewInt(1)
	shift(one, d.places)
	text := new(big.Rat).SetFrac(&d.digits, one).FloatString(d.places)
	if d.places > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return plain(text)
}
