package workbook

import (
	"math"
	"strconv"
	"strings"
	"time"

	"asof/internal/doc"
	"asof/internal/instant"
)

// style is a place in the cellXfs of parts/styles.xml.
type style uint8

const (
	generalStyle style = iota
	headerStyle
	textStyle    // under which =1+1 and 007 stay text even when they are edited
	integerStyle // which never shows as 1.2E+11
	dayStyle
	secondStyle
	millisecondStyle
)

func (s style) dateWidth() int {
	return [...]int{len(time.DateOnly), len(time.DateTime), len(time.DateTime + ".000")}[s-dayStyle]
}

// compromise is a set of the ways in which a cell can differ from its value.
type compromise uint8

const (
	longNumber compromise = 1 << iota
	timeOutOfRange
	cutTime
	repeatedTime
)

// cell is a value as a sheet holds it.
type cell struct {
	kind       doc.Kind // null, a boolean, a number or text
	style      style
	text       string
	serial     float64 // a date, in place of the text
	isInstant  bool    // the date is what the clock of the sheet's zone showed
	compromise compromise
}

func (s *Sheet) cellFor(v doc.Value, c *column) cell {
	kind := v.Kind()
	switch kind {
	case doc.KindNull:
		return cell{}
	case doc.KindBool:
		return cell{kind: kind, text: string(v)}
	case doc.KindNumber:
		return numberCell(v)
	}
	text := cell{kind: doc.KindText, style: textStyle, text: v.Plain()}
	if c.Times == doc.NoTimes {
		return text
	}
	t, way := instant.ParsePrinted(text.text)
	if way == instant.PrintedInstant {
		if s.zone.ShowsTwice(t) {
			text.compromise = repeatedTime
			return text
		}
		t = s.zone.WallClock(t)
	}
	if way == 0 {
		return text
	}
	date, ok := dateCell(t)
	if !ok {
		text.compromise = timeOutOfRange
		return text
	}
	date.isInstant = way == instant.PrintedInstant
	return date
}

// numberCell returns a number where a float64 holds it. A longer integer than 15 digits is
// text even then: it is likely a key, and Excel would show and copy zeros for its last digits.
func numberCell(v doc.Value) cell {
	switch form := v.Form(); {
	case form == doc.FormInt:
		return cell{kind: doc.KindNumber, style: integerStyle, text: string(v)}
	case form == doc.FormFloat && !isSubnormal(string(v)):
		return cell{kind: doc.KindNumber, text: string(v)}
	}
	return cell{kind: doc.KindText, style: textStyle, text: string(v), compromise: longNumber}
}

// isSubnormal reports whether a number is so small that Excel would make it 0.
func isSubnormal(number string) bool {
	const leastNormal, fewestDigits = 0x1p-1022, 300
	if len(number) < fewestDigits && !strings.ContainsAny(number, "eE") {
		return false
	}
	f, _ := strconv.ParseFloat(number, 64) // its form says that it is one
	return f != 0 && math.Abs(f) < leastNormal
}

// dateCell returns the days since 30 December 1899. Programs disagree about the
// first 60 of those, as Excel takes 1900 for a leap year.
func dateCell(wall instant.Time) (_ cell, ok bool) {
	const daysTo1970, firstAgreed, millisecond = 25569, 61, instant.Second / 1000
	micros := wall.UnixMicro() + daysTo1970*instant.Day
	if micros < firstAgreed*instant.Day || !wall.IsReal() {
		return cell{}, false
	}
	date := cell{kind: doc.KindNumber, style: millisecondStyle}
	// Readers round to the millisecond, which would put the last instant of a day in the next.
	if rest := micros % millisecond; rest != 0 {
		micros, date.compromise = micros-rest, cutTime
	}
	switch {
	case micros%instant.Day == 0:
		date.style = dayStyle
	case micros%instant.Second == 0:
		date.style = secondStyle
	}
	date.serial = float64(micros/millisecond) / (instant.Day / millisecond)
	return date, true
}
