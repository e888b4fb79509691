package source

import (
	"cmp"
	"strconv"
	"strings"

	"asof/internal/instant"
)

// writtenDate is a date as people write it, taken apart.
type writtenDate struct {
	year, month, day int
	// unordered is set if day and month are only the first and second number.
	unordered bool
	hour      int
	clock     string // what follows the hour: ":30:15 +01:00"; "" for no time of day
	zone      string // what follows AM or PM
}

// isISO reports whether a text starts as RFC 3339 does, and so needs no taking apart.
func isISO(text string) bool {
	n := len(text)
	return n >= 10 && text[4] == '-' && text[7] == '-' && isDigit(text[5]) &&
		(n == 10 || n > 13 && text[13] == ':' && text[n-1]|0x20 != 'm')
}

// parseWritten reads 1-3-2024, 3/1/2024, 1.3.2024, 2024/3/1, 2024.03.01., 1 Mar 2024 and
// March 1, 2024, each with or without a time of day.
func parseWritten(text string) (d writtenDate, ok bool) {
	var parts [3]string
	for i := range parts {
		if i > 0 {
			var gap string
			gap, text = cutWhile(text, isDateGap)
			if gap == "" || len(gap) > 2 {
				return d, false
			}
		}
		parts[i], text = cutWhile(text, isDigit)
		if parts[i] == "" {
			parts[i], text = cutWhile(text, isLetter)
		}
	}
	if text == "." || strings.HasPrefix(text, ". ") {
		text = text[1:]
	}
	year, month, day := parts[2], parts[1], parts[0]
	switch {
	case len(parts[0]) == 4 && isDigit(parts[0][0]):
		year, day = day, year
	case instant.MonthNamed(parts[0]) > 0:
		month, day = day, month
	default:
		d.unordered = instant.MonthNamed(month) == 0
	}
	d.year, d.month, d.day = valueOf(year, 4), max(valueOf(month, 2), instant.MonthNamed(month)), valueOf(day, 2)
	return d, len(year) == 4 && min(d.year, d.month, d.day) > 0 && d.parseClock(text)
}

func isDateGap(c byte) bool { return c == '-' || c == '/' || c == '.' || c == ' ' || c == ',' }

// valueOf returns the value of up to width digits, or -1.
func valueOf(digits string, width int) int {
	if digits == "" || len(digits) > width || !isDigit(digits[0]) {
		return -1
	}
	n, _ := strconv.Atoi(digits) // a run that starts with a digit has nothing else
	return n
}

// parseClock reads the hour, and AM or PM. The rest is checked with the whole time.
func (d *writtenDate) parseClock(text string) bool {
	if text == "" {
		return true
	}
	gap, text := cutWhile(text, func(c byte) bool { return c == ' ' || c == ',' || c == 'T' })
	hour, text := cutWhile(text, isDigit)
	d.hour = valueOf(hour, 2)
	d.clock, d.zone = cutWhile(text, func(c byte) bool { return isDigit(c) || c == ':' || isMark(c) })
	if half := strings.TrimSpace(d.zone); len(half) >= 2 && half[1]|0x20 == 'm' {
		isPM := half[0]|0x20 == 'p'
		if !isPM && half[0]|0x20 != 'a' || d.hour < 1 || d.hour > 12 {
			return false
		}
		d.hour %= 12
		if isPM {
			d.hour += 12
		}
		d.clock, d.zone = cmp.Or(d.clock, ":00"), half[2:]
	}
	return gap != "" && d.hour >= 0 && d.clock != ""
}

// order returns the trait of an unordered date, which is none for 1-1-2024.
func (d *writtenDate) order() traits {
	switch {
	case !d.unordered || d.day == d.month || min(d.day, d.month) > 12:
		return 0
	case d.day > 12:
		return dayFirst
	case d.month > 12:
		return monthFirst
	}
	return doubtfulDate
}

// appendISO appends the date in the form of RFC 3339.
func (d *writtenDate) appendISO(dst []byte) []byte {
	pair := func(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
	dst = pair(pair(dst, d.year/100), d.year%100)
	dst = pair(append(dst, '-'), d.month)
	dst = pair(append(dst, '-'), d.day)
	if d.clock == "" {
		return dst
	}
	return append(append(pair(append(dst, 'T'), d.hour), d.clock...), d.zone...)
}
