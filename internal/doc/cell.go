package doc

import (
	"cmp"
	"strings"
)

// Infer types a cell of a CSV file, or a value on the command line: empty is
// null, the spelling of a JSON number is a number, true and false in any case
// are booleans, and the rest is text.
func Infer(cell string) Value {
	// The lengths keep out letters past ASCII that fold to it, as in falſe.
	switch {
	case cell == "":
		return Null
	case len(cell) == len(True) && strings.EqualFold(cell, string(True)):
		return True
	case len(cell) == len(False) && strings.EqualFold(cell, string(False)):
		return False
	case IsNumber(cell):
		return Value(strings.Clone(cell)) // which may lie in a reader's buffer
	}
	return Text(cell)
}

// SpelledNumber returns the number that a text stands for beside a number, or Null.
// That is more than JSON allows: 03, +5, .5 and 5. count, also between spaces.
func SpelledNumber(text string) Value {
	text = strings.Trim(text, " \t")
	if IsNumber(text) {
		return Value(text)
	}
	unsigned, isNegative := strings.CutPrefix(text, "-")
	if !isNegative {
		unsigned = strings.TrimPrefix(text, "+")
	}
	whole, rest := cutDigits(unsigned)
	fraction := ""
	if afterPoint, hasPoint := strings.CutPrefix(rest, "."); hasPoint {
		fraction, rest = cutDigits(afterPoint)
	}
	if whole == "" && fraction == "" || rest != "" && rest[0]|0x20 != 'e' {
		return Null
	}
	number := cmp.Or(strings.TrimLeft(whole, "0"), "0") + strings.TrimSuffix("."+fraction, ".") + rest
	if isNegative {
		number = "-" + number
	}
	if !IsNumber(number) {
		return Null
	}
	return Value(number)
}

// IsNumber reports whether s is spelled as a JSON number.
func IsNumber(s string) bool {
	digits, rest := cutDigits(strings.TrimPrefix(s, "-"))
	if digits == "" || len(digits) > 1 && digits[0] == '0' {
		return false
	}
	if strings.HasPrefix(rest, ".") {
		digits, rest = cutDigits(rest[1:])
	}
	if digits != "" && len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		rest = rest[1:]
		if rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		digits, rest = cutDigits(rest)
	}
	return digits != "" && rest == ""
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}
