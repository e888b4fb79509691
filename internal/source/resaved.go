package source

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"asof/internal/doc"
	"asof/internal/formula"
	"asof/internal/instant"
)

// A program that opens an export and saves it again also changes cells that nobody has touched.

const (
	keptDigits = 15 // of a number, by a spreadsheet
	// In CSV it may save only what a column shows: so many characters, and so at least so many digits.
	shownLength, shownDigits = 11, 9
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")

// Survives reports whether a value is an exported one, as far as a spreadsheet or a float keeps that.
func Survives(exported, given doc.Value) bool {
	kind, was, is := exported.Kind(), exported.Plain(), given.Plain()
	switch {
	case kind != given.Kind():
		return false
	case kind == doc.KindNumber:
		return SameValue(exported, given) || strings.Contains(was, ".") && IsCutToFloat(exported, given)
	}
	return kind == doc.KindText && (lineEnds.Replace(was) == lineEnds.Replace(is) || doc.Infer(was).Kind() == doc.KindBool && is == strings.ToUpper(was))
}

// IsCutToFloat reports whether a number is what a float, or a spreadsheet, keeps of a longer one.
func IsCutToFloat(exported, given doc.Value) bool {
	if exported.Kind() != doc.KindNumber || given.Kind() != doc.KindNumber {
		return false
	}
	float, err := strconv.ParseFloat(string(exported), 64)
	isNearest := err == nil && float != 0 && SameValue(doc.Value(strconv.FormatFloat(float, 'g', -1, 64)), given)
	return isNearest || isRounded(exported, given, keptDigits)
}

// MayBeMangled reports whether a value can be what a spreadsheet made of an exported cell of CSV. No list
// has all its ways. But apart from [IsGarbled], it changes only what looks like a formula, a number, a time or a boolean,
// and the result is spelled in another way with some of the same digits: 1234 for 01234, or 3/1/24 for 2024-03-01.
func MayBeMangled(exported, given doc.Value) bool {
	was, is := exported.Plain(), given.Plain()
	switch kind := exported.Kind(); {
	case kind == doc.KindBool:
		return given.Kind() == doc.KindText || given.Kind() == doc.KindNumber // such as WAHR, or 1
	case formula.IsGuarded(was, is): // which an export with --raw gives back too
		return true
	case strings.HasPrefix(was, "="): // which it may have run
		return is != "" && !strings.HasPrefix(is, "=")
	case kind == doc.KindText && formula.MayRun(was) && isOutcome(given): // as of -1+3 or "- note", which are seldom meant as formulas
		return true
	case isISO(was) && given.Kind() == doc.KindNumber: // a day that it can only count
		return true
	case !IsFragile(was) || !looksNumeric(is):
		return false
	case kind != doc.KindNumber:
		return patternOf(was) != patternOf(is) && (shareDigits(was, is) || strings.Contains(is, "E")) || IsCutToFloat(doc.SpelledNumber(was), doc.SpelledNumber(is))
	case strings.Contains(is, "E"):
		return isRounded(exported, doc.Value(strings.Replace(is, ",", ".", 1)), 1)
	}
	_, fraction, hasFraction := strings.Cut(was, ".")
	tookPointForThousands := len(fraction) == 3 && strings.TrimLeft(digitsOf(was), "0") == strings.TrimPrefix(is, "-")
	return tookPointForThousands || len(was) > shownLength && hasFraction && isRounded(exported, given, digitsShown(exported))
}

// digitsShown returns how many of a fraction's digits fit in a column, where the zeros of 0.0012 take room too.
func digitsShown(number doc.Value) int {
	value, _ := strconv.ParseFloat(string(number), 64)
	digits := shownDigits
	for value = math.Abs(value); value < 0.1 && digits > 1; value *= 10 {
		digits--
	}
	return digits
}

// isOutcome reports whether a value is what a calculation gives: a number, a boolean or an error.
func isOutcome(value doc.Value) bool {
	if text := value.Plain(); value.Kind() == doc.KindText && text != "" {
		return text[0] == '#' || strings.HasPrefix(text, "Err:") || traitsOf(text).has(decimalComma|doubtfulComma)
	}
	return value.Kind() == doc.KindNumber || value.Kind() == doc.KindBool
}

// IsFragile reports whether a spreadsheet may take a text for a number or a time, and spell that in its own way.
func IsFragile(text string) bool {
	isPlain := len(text) <= shownLength && doc.IsNumber(text) && doc.Value(text).Form() == doc.FormInt && text != "-0"
	return !isPlain && looksNumeric(text)
}

// AsResaved returns the number that a spreadsheet makes of a code, as 7 of 007. It is "" if the text stays as it is.
func AsResaved(text string) string {
	if len(text) > keptDigits || !looksNumeric(text) {
		return ""
	}
	number, err := strconv.ParseFloat(text, 64)
	if resaved := strconv.FormatFloat(number, 'f', -1, 64); err == nil && resaved != text {
		return resaved
	}
	return ""
}

// looksNumeric reports whether a text has digits, and no words but those of numbers and times.
func looksNumeric(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if instant.MonthNamed(word) == 0 && !slices.Contains([]string{"e", "t", "am", "pm"}, word) {
			return false
		}
	}
	return strings.ContainsAny(text, "0123456789")
}

func patternOf(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '9'
		case unicode.IsLetter(r):
			return 'a'
		}
		return r
	}, text)
}

func digitGroups(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func digitsOf(text string) string { return strings.Join(digitGroups(text), "") }

// shareDigits reports whether two texts start with the same two digits, or have a number that ends in the same two, as 2024 and 24 do.
func shareDigits(a, b string) bool {
	start := func(text string) string { return (strings.TrimLeft(digitsOf(text), "0") + "00")[:2] }
	lastTwo := func(group string) string { return strings.TrimLeft(group[max(0, len(group)-2):], "0") }
	return start(a) == start(b) || slices.ContainsFunc(digitGroups(a), func(group string) bool {
		return slices.ContainsFunc(digitGroups(b), func(other string) bool { return lastTwo(group) == lastTwo(other) })
	})
}

// isRounded reports whether a number is another that has lost digits, and kept at least so many if zeros at its end count.
func isRounded(whole, rounded doc.Value, leastDigits int) bool {
	digits := max(significantDigits(rounded), leastDigits)
	a, errA := strconv.ParseFloat(string(whole), 64)
	b, errB := strconv.ParseFloat(string(rounded), 64)
	if errA != nil || errB != nil || digits > keptDigits || significantDigits(whole) <= digits {
		return false
	}
	return math.Abs(a-b) < math.Pow10(int(math.Floor(math.Log10(math.Abs(a))))+1-digits)
}

func significantDigits(number doc.Value) int {
	mantissa, _, _ := strings.Cut(strings.ToLower(string(number)), "e")
	return len(strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0"))
}
