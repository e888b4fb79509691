package source

import (
	"strings"
	"time"

	"asof/internal/fault"
	"asof/internal/instant"
)

// time returns the time in a cell, or otherwise if the cell is empty.
func (r *record) time(column int, otherwise instant.Time) (instant.Time, error) {
	text, err := r.timeText(column)
	if text == "" {
		return otherwise, err
	}
	return r.parseTime(column, text)
}

// until returns the end of a period, which is Forever in any of the ways that
// databases say that it has none.
func (r *record) until(column int) (instant.Time, error) {
	text, err := r.timeText(column)
	if text == "" || isOpenText(text) {
		return instant.Forever, err
	}
	t, err := r.parseTime(column, text)
	if isOpenTime(t) {
		return instant.Forever, nil
	}
	return t, err
}

func isOpenText(text string) bool {
	// In a zone east of UTC, the end of the year 9999 prints as the year 10000.
	return strings.HasPrefix(text, "9999-") || strings.HasPrefix(strings.TrimPrefix(text, "+"), "10000-01-01") ||
		strings.EqualFold(text, "infinity") || strings.EqualFold(text, "forever")
}

var year9999 = instant.Of(time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC))

// isOpenTime knows MariaDB's greatest timestamps, before and since 11.5. It prints
// them in the session's zone, which is whole quarters of an hour from any other.
func isOpenTime(t instant.Time) bool {
	const quarter, widestGap = 15 * 60, 26 * 3600
	seconds := t.UnixMicro() / instant.Second
	for _, greatest := range [...]int64{1<<31 - 1, 1<<32 - 1} {
		if gap := seconds - greatest; -widestGap <= gap && gap <= widestGap && gap%quarter == 0 {
			return true
		}
	}
	return t >= year9999
}

// timeText returns the text of a time cell, with a written date put as RFC 3339.
func (r *record) timeText(column int) (string, error) {
	text := strings.TrimSpace(r.text(column))
	if r.dialect.isEmpty(text) {
		return "", nil
	}
	if isISO(text) {
		return text, nil
	}
	date, ok := parseWritten(text)
	if !ok {
		return text, nil
	}
	order := date.order()
	if given := r.dialect.dateOrder; given != 0 && order&(dayFirst|monthFirst)&^given != 0 {
		return "", r.inColumn(column, invalid("%s is not a day of the calendar in the order that --date-order gives", fault.Quote(text)))
	}
	if order != 0 {
		r.note(order, column)
	}
	if order == monthFirst || order == doubtfulDate && r.guess.has(monthFirst) {
		date.day, date.month = date.month, date.day
	}
	start := len(r.arena)
	r.arena = date.appendISO(r.arena)
	return view(r.arena[start:]), nil
}

func (r *record) parseTime(column int, text string) (instant.Time, error) {
	t, err := r.dialect.Zone.Parse(text)
	if err == nil {
		return t, nil
	}
	written := strings.TrimSpace(r.text(column))
	digits, rest := cutWhile(written, isDigit)
	switch {
	case written != text:
		err = invalid("reading %s: %w", fault.Quote(written), err)
	case len(digits) > 4 && (rest == "" || isMark(rest[0])):
		err = invalid("%w", err).Hint("have a spreadsheet show the column as dates before it is saved; write seconds since 1970 as @1709251200")
	case !isISO(text):
		err = invalid("%w", err).Hint("dates may also look like 1-3-2024 or 1 Mar 2024, with a year of four digits; --null WORD makes a word count as an empty cell")
	}
	return instant.None, r.inColumn(column, err)
}
