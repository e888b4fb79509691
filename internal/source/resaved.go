package source

import (
	"math"
	"strconv"
	"strings"
	"time"

	"asof/internal/doc"
)

// A program that opens an export and saves it again also changes cells that nobody has touched.

// The digits that a spreadsheet keeps of a number: in a workbook, and where it saves what a narrow column shows.
const keptDigits, shownDigits, shownWithExponent = 15, 9, 6

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Survives reports whether a value is an exported one, as far as a spreadsheet or a float keeps that.
func Survives(exported, given doc.Value) bool {
	kind := exported.Kind()
	switch {
	case kind != given.Kind():
		return false
	case kind == doc.KindNumber:
		float, err := strconv.ParseFloat(string(exported), 64)
		isNearest := err == nil && float != 0 && SameValue(doc.Value(strconv.FormatFloat(float, 'g', -1, 64)), given)
		return SameValue(exported, given) || isNearest || isRounded(exported, given, keptDigits)
	}
	return kind == doc.KindText && lineEnds.Replace(exported.Plain()) == lineEnds.Replace(given.Plain())
}

// MayBeMangled reports whether a cell of text can be what a spreadsheet made of another that
// was exported: 1234 for 01234, 1.23457E+18 for a long number, or 3/1/2024 for 2024-03-01.
func MayBeMangled(exported, given doc.Value) bool {
	was, is := exported.Plain(), given.Plain()
	if isISO(was) {
		before, _ := parseWritten(was[:len(time.DateOnly)])
		after, isDate := parseWritten(is)
		isSameDay := before.month == after.month && before.day == after.day || after.unordered && before.month == after.day && before.day == after.month
		return isDate && !isISO(is) && before.year == after.year && isSameDay
	}
	before, after := doc.SpelledNumber(was), doc.SpelledNumber(is)
	switch {
	case before == doc.Null || string(after) != is:
		return false
	case strings.Contains(is, "E+"):
		return was != is && SameValue(before, after) || isRounded(before, after, shownWithExponent)
	}
	return len(is) < len(was) && SameValue(before, after) || isRounded(before, after, shownDigits)
}

// IsFragile reports whether a spreadsheet may take a text for a number or a date, and spell that in its own way.
func IsFragile(text string) bool {
	const longestShown = 11
	number := doc.SpelledNumber(text)
	isPlain := string(number) == text && number.Form() == doc.FormInt && len(text) <= longestShown
	return number != doc.Null && !isPlain || isISO(text) && !strings.Contains(text, "T")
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
