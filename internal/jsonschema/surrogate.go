package jsonschema

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
)

// surrogates makes the library's verdicts on numbers exact. The library works in
// float64, where 19.99 is no multiple of 0.01 and 2^53+1 equals 2^53. So every
// number, in the schema and in a state, is replaced by a small surrogate that
// keeps just the facts that the schema can ask about:
//
//		((rank × variants + variant) × period + residue) / 2
//
//	  - rank places the number among the schema's constants. With the constants 10 and 20,
//	    the numbers 5, 10, 15, 20 and 25 have the ranks 0 to 4.
//	  - variant tells numbers of one rank apart, for uniqueItems.
//	  - residue has the factor 2 if the number is an integer, and one odd prime for each
//	    multipleOf that it meets. Half that prime is the surrogate of the divisor.
//	  - period is the product of 2 and all those primes, so its multiples change none of that.
type surrogates struct {
	constants []string // the keys of the numbers in bounds, enum and const, sorted
	divisors  []decimal
	variants  int64
	period    int64
}

// oddPrimes returns more primes than can be multiplied within exactRange.
func oddPrimes() []int64 { return []int64{3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43} }

const (
	exactRange      = 1 << 52         // below it, float64 division shows any remainder
	distinctNumbers = doc.MaxSize / 4 // more than a state has room for
)

func newSurrogates(all []*subschema) (surrogates, error) {
	s := surrogates{variants: 1, period: 2}
	for _, sub := range all {
		for _, k := range sub.keywords {
			s.note(k)
		}
	}
	slices.Sort(s.constants)
	s.constants = slices.Compact(s.constants)
	ranks := int64(2*len(s.constants) + 1)
	for i := range s.divisors {
		s.period *= oddPrimes()[i]
		if s.period > exactRange/ranks/s.variants {
			return s, fault.New(fault.Invalid, "bad schema: its different values of multipleOf are past the limit, which for this schema is %d", i)
		}
	}
	return s, nil
}

func (s *surrogates) note(k *keyword) {
	switch k.operand {
	case aConstant:
		if k.name == "uniqueItems" && k.value == doc.True { // it alone compares the numbers of a state with each other
			s.variants = distinctNumbers
		}
		k.value.Decode(func(number doc.Value) any {
			s.constants = append(s.constants, numberKey(number))
			return nil
		})
	case aDivisor:
		if d := parseDecimal(k.value); len(s.divisors) < len(oddPrimes()) && !slices.Contains(s.divisors, d) {
			s.divisors = append(s.divisors, d)
		}
	}
}

// numberKey returns text that sorts and compares as the number does.
func numberKey(number doc.Value) string {
	var buffer [32]byte
	return string(doc.Direction{}.AppendKey(buffer[:0], number))
}

// decode returns v with surrogates for its numbers.
func (s *surrogates) decode(v doc.Value) any {
	variants := map[string]int64{}
	return v.Decode(func(number doc.Value) any {
		key := numberKey(number)
		below, isConstant := slices.BinarySearch(s.constants, key)
		rank, variant := int64(2*below), int64(0)
		if isConstant {
			rank++
		} else if s.variants > 1 {
			if _, isKnown := variants[key]; !isKnown {
				variants[key] = int64(len(variants))
			}
			variant = variants[key]
		}
		return float64((rank*s.variants+variant)*s.period+s.residue(parseDecimal(number))) / 2
	})
}

func (s *surrogates) residue(number decimal) int64 {
	residue := int64(1)
	if number.isInteger() {
		residue = 2
	}
	for i, divisor := range s.divisors {
		if number.isMultipleOf(divisor) {
			residue *= oddPrimes()[i]
		}
	}
	return residue % s.period
}

// divisor returns the surrogate for a multipleOf.
func (s *surrogates) divisor(number doc.Value) float64 {
	return float64(oddPrimes()[slices.Index(s.divisors, parseDecimal(number))]) / 2
}
