package doc

import "strings"

// Infer types a cell of a CSV file, or a value on the command line: empty is
// null, the spelling of a JSON number is a number, true and false in any case
// are booleans, and the rest is text.
func Infer(cell string) Value { return Value(AppendInferred(nil, cell)) }

// AppendInferred appends what [Infer] returns.
func AppendInferred(dst []byte, cell string) []byte {
	if cell == "" {
		return append(dst, Null...)
	}
	switch cell[0] | 0x20 {
	case 't':
		if len(cell) == len(True) && strings.EqualFold(cell, string(True)) {
			return append(dst, True...)
		}
	case 'f':
		if len(cell) == len(False) && strings.EqualFold(cell, string(False)) {
			return append(dst, False...)
		}
	default:
		if IsNumber(cell) {
			return append(dst, cell...)
		}
	}
	return AppendText(dst, cell)
}

// IsNumber reports whether s is spelled as a JSON number.
func IsNumber(s string) bool {
	s = strings.TrimPrefix(s, "-")
	whole, s := cutDigits(s)
	if whole == "" || len(whole) > 1 && whole[0] == '0' {
		return false
	}
	var digits string
	if s != "" && s[0] == '.' {
		if digits, s = cutDigits(s[1:]); digits == "" {
			return false
		}
	}
	if len(s) > 1 && (s[0] == 'e' || s[0] == 'E') {
		if s = s[1:]; s[0] == '+' || s[0] == '-' {
			s = s[1:]
		}
		if digits, s = cutDigits(s); digits == "" {
			return false
		}
	}
	return s == ""
}

func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}
