package jsonschema

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
)

// standIns replaces the numbers of a schema and of its states, which may have
// any number of digits, by float64s for which the library's verdicts are those
// that the real numbers deserve. A stand-in is
//
//	((rank × variants + variant) × period + residue) / 2
//
// The rank places the number among the constants of the schema, and so keeps
// order and equality with them. The variant keeps different numbers of one rank
// different. The residue is even for an integer, and a multiple of one odd
// prime for each multipleOf that the number meets; half that prime stands in
// for the divisor. The period is the product of all those primes and 2.
type standIns struct {
	constants []string // the keys of the numbers in bounds, enum and const, sorted
	divisors  []decimal
	variants  int64
	period    int64
}

// oddPrimes are more than can be multiplied within exactRange.
var oddPrimes = [...]int64{3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43}

const (
	exactRange      = 1 << 52         // below it, float64 division shows any remainder
	distinctNumbers = doc.MaxSize / 4 // more than a state has room for
)

func newStandIns(all []*subschema) (standIns, error) {
	s := standIns{variants: 1, period: 2}
	for _, sub := range all {
		for _, k := range sub.keywords {
			s.note(k)
		}
	}
	slices.Sort(s.constants)
	s.constants = slices.Compact(s.constants)
	ranks := int64(2*len(s.constants) + 1)
	for i := range s.divisors {
		if s.period *= oddPrimes[i]; s.period > exactRange/ranks/s.variants {
			return s, fault.New(fault.Invalid, "bad schema: its different values of multipleOf are past the limit, which for this schema is %d", i)
		}
	}
	return s, nil
}

func (s *standIns) note(k *keyword) {
	switch k.operand {
	case aNumber, aValue, aValueList:
		k.value.Decode(func(number doc.Value) any {
			s.constants = append(s.constants, numberKey(number))
			return nil
		})
	case aDivisor:
		if d := parseDecimal(k.value); len(s.divisors) < len(oddPrimes) && !slices.Contains(s.divisors, d) {
			s.divisors = append(s.divisors, d)
		}
	case aBoolean:
		if k.value == doc.True { // uniqueItems alone compares the numbers of a state with each other
			s.variants = distinctNumbers
		}
	}
}

// numberKey returns text that sorts and compares as the number does.
func numberKey(number doc.Value) string {
	var buffer [32]byte
	return string(doc.Direction{}.AppendKey(buffer[:0], number))
}

// decode returns v with stand-ins for its numbers.
func (s *standIns) decode(v doc.Value) any {
	variants := map[string]int64{}
	return v.Decode(func(number doc.Value) any {
		key := numberKey(number)
		below, isConstant := slices.BinarySearch(s.constants, key)
		rank, variant := int64(2*below), int64(0)
		if isConstant {
			rank++
		} else if s.variants > 1 {
			var isKnown bool
			if variant, isKnown = variants[key]; !isKnown {
				variant = int64(len(variants))
				variants[key] = variant
			}
		}
		return float64((rank*s.variants+variant)*s.period+s.residue(parseDecimal(number))) / 2
	})
}

func (s *standIns) residue(number decimal) int64 {
	residue := int64(1)
	if number.isInteger() {
		residue = 2
	}
	for i, divisor := range s.divisors {
		if number.isMultipleOf(divisor) {
			residue *= oddPrimes[i]
		}
	}
	return residue % s.period
}

// divisor returns the stand-in for a multipleOf.
func (s *standIns) divisor(number doc.Value) float64 {
	return float64(oddPrimes[slices.Index(s.divisors, parseDecimal(number))]) / 2
}
