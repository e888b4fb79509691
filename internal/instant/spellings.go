package instant

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"asof/internal/fault"
)

// Read is for text that is known to be a time, such as a flag or a cell of a time
// column. It reads what [Zone.Parse] does, and the spellings of [Standard]. Data
// is another matter: there 20240301 is a number, and 2024Q1 a label.
func (z Zone) Read(text string) (Time, error) {
	text = strings.TrimSpace(text)
	if len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-' { // as nearly all are
		return z.parseISO(text)
	}
	if period, ok := cutEndOf(text); ok {
		return z.parseEndOf(period, z.Read)
	}
	standard := Standard(text)
	unit := UnitOf(standard)
	if unit != InQuarters && unit != InWeeks {
		return z.Parse(standard)
	}
	year, _ := strconv.Atoi(standard[:len("2006")]) // UnitOf has seen the digits
	n, _ := strconv.Atoi(standard[len("2006-Q"):])
	start := time.Date(year, time.Month(3*n-2), 1, 0, 0, 0, 0, time.UTC)
	exists := start.Year() == year
	if unit == InWeeks {
		fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		start = fourth.AddDate(0, 0, 7*(n-1)-(int(fourth.Weekday())+6)%7)
		_, week := start.ISOWeek()
		exists = week == n
	}
	if !exists {
		return None, fault.New(fault.Invalid, "%s is not in the calendar", fault.Quote(text))
	}
	return z.Parse(start.Format(time.DateOnly))
}

// Standard returns the one spelling of a time that has several, in any letter case.
// It returns any other text as it is.
//
//	20240301T093000Z             2024-03-01T09:30:00Z
//	2024M03, Mar 2024, 2024 MAR  2024-03
//	2024Q1, 2024 Q1, Q1 2024     2024-Q1
//	2024W09                      2024-W09
func Standard(text string) string {
	const longest = len("September 2006")
	digits := leadingDigits(text)
	switch {
	case digits == len("20060102"):
		return cmp.Or(withSeparators(text), text)
	case len(text) > longest || len(text) < len("2006Q1"):
		return text
	case digits == len("2006"):
		part := strings.TrimPrefix(strings.TrimPrefix(text[digits:], "-"), " ")
		return cmp.Or(partOfYear(text[:digits], part), text)
	}
	part, year, _ := strings.Cut(strings.Replace(text, "-", " ", 1), " ")
	if len(year) != len("2006") || leadingDigits(year) != len(year) {
		return text
	}
	return cmp.Or(partOfYear(year, part), text)
}

func leadingDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// withSeparators respells 20240301 or 20240301T0930Z, and returns "" for anything else.
func withSeparators(text string) string {
	date, rest := text[:4]+"-"+text[4:6]+"-"+text[6:8], text[8:]
	if rest == "" {
		return date
	}
	clock, hasClock := strings.CutPrefix(strings.ToUpper(rest), "T")
	switch digits := leadingDigits(clock); {
	case hasClock && digits == len("1504"):
		return date + "T" + clock[:2] + ":" + clock[2:]
	case hasClock && digits == len("150405"):
		return date + "T" + clock[:2] + ":" + clock[2:4] + ":" + clock[4:]
	}
	return ""
}

// partOfYear spells a year with Q1, M03, W09 or the name of a month, and returns "" for any other part.
func partOfYear(year, part string) string {
	if part == "" || leadingDigits(part) > 0 {
		return ""
	}
	if month := MonthNamed(part); month > 0 {
		return fmt.Sprintf("%s-%02d", year, month)
	}
	letter, number := strings.ToUpper(part[:1]), part[1:]
	if number == "" || len(number) > 2 || leadingDigits(number) < len(number) {
		return ""
	}
	padded := "00"[len(number):] + number
	switch {
	case letter == "Q" && len(number) == 1:
		return year + "-Q" + number
	case letter == "M":
		return year + "-" + padded
	case letter == "W":
		return year + "-W" + padded
	}
	return ""
}

// MonthNamed returns the month with an English name or its abbreviation, or 0.
func MonthNamed(word string) int {
	for month := time.January; len(word) >= 3 && month <= time.December; month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(month)
		}
	}
	return 0
}
