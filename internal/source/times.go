package source

import (
	"strings"
	"time"

	"asof/internal/bulk"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/printable"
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
func (r *record) until(column int, isInclusive bool) (instant.Time, instant.Unit, error) {
	text, err := r.timeText(column)
	if text == "" || isOpenText(text) {
		return instant.Forever, instant.NoUnit, err
	}
	t, err := r.parseTime(column, text)
	if err != nil || isOpenTime(t) {
		return instant.Forever, instant.NoUnit, err
	}
	unit := instant.UnitOf(text)
	if isInclusive {
		t = unit.After(t, r.dialect.Zone)
	}
	return t, unit, nil
}

// lacksOffset reports whether a time has a clock, and nothing after that to name its zone.
func lacksOffset(text string) bool {
	_, clock, hasClock := strings.Cut(text, ":")
	return hasClock && !strings.ContainsAny(clock, "+-ZzU")
}

func isOpenText(text string) bool {
	// The end of the year 9999 may lie out of range: in a zone east of UTC it prints as
	// the year 10000. With another year in its place, it must still be a time.
	for _, start := range [...]string{"9999-", "10000-01-01", "+10000-01-01"} {
		if strings.HasPrefix(text, start) {
			_, err := instant.UTC.Parse("1999" + text[strings.IndexByte(text, '-'):])
			return err == nil
		}
	}
	return strings.EqualFold(text, "infinity") || strings.EqualFold(text, "forever")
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
	if r.dialect.timePattern != nil {
		standard, err := r.dialect.byPattern(text)
		if err == nil && r.dialect.timePattern.IsCount() && standard != text {
			r.survey.times.note(r, column, text, isIn1970(standard))
		}
		return standard, r.inColumn(column, err)
	}
	if isISO(text) {
		return text, nil
	}
	if hasShape, isSpan := readYearSpan(text); hasShape {
		r.survey.times.note(r, column, text, isSpan)
	}
	date, ok := parseWritten(text)
	if !ok {
		return instant.Standard(text), nil
	}
	order := date.order()
	if given := r.dialect.dateOrder; given != 0 && order&(dayFirst|monthFirst)&^given != 0 {
		return "", r.inColumn(column, invalid("%s is not a day of the calendar in the order that --date-order gives", fault.Quote(text)))
	}
	if order != 0 {
		r.survey.dates.note(order, r, column)
	}
	if order == monthFirst || order == doubtfulDate && r.guess.dateOrder == monthFirst {
		date.day, date.month = date.month, date.day
	}
	start := len(r.arena)
	r.arena = date.appendISO(r.arena)
	return bulk.View(r.arena[start:]), nil
}

// byPattern respells a time as --time-format says. One in ISO form needs no pattern,
// so that a file may have a second time column, and a workbook its real dates.
func (d *Dialect) byPattern(text string) (string, error) {
	if standard, fits := d.timePattern.Standard(text); fits {
		return standard, nil
	}
	if isISO(text) && !strings.HasPrefix(d.TimeFormat, "%Y-%d") || isOpenText(text) {
		return text, nil
	}
	return "", invalid("%s is no time as --time-format %s describes them", fault.Quote(text), fault.Quote(d.TimeFormat))
}

func (r *record) parseTime(column int, text string) (instant.Time, error) {
	t, err := r.dialect.Zone.Read(text)
	if err == nil {
		return t, nil
	}
	written := strings.TrimSpace(r.text(column))
	asNumber := numberHint(written)
	// A cell with other digits than these most likely is a date, which --null would lose.
	isPlaceholder := !strings.ContainsAny(written, "12345678") || strings.HasPrefix(written, "9999-")
	switch {
	case column != absent && field.Fold(written) == field.Fold(r.header.nameOf(column)):
		err = repeatsHeader()
	case written != text:
		err = invalid("reading %s: %w", fault.Quote(written), err)
	case isPlaceholder:
		err = invalid("%w", err).Hint("if this stands for no time, give %s", printable.Flag("null", fault.Shorten(written)))
	case asNumber != "":
		err = invalid("%w", err).Hint("%s", asNumber)
	case !isISO(text):
		err = invalid("%w", err).Hint("say how the times are written with --time-format, such as '%%d.%%m.%%y' for 31.12.24")
	}
	return instant.None, r.inColumn(column, err)
}
