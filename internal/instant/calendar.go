package instant

import (
	"strings"
	"time"

	"asof/internal/fault"
)

// CalendarUnit is a day, a week, a month, a quarter or a year.
type CalendarUnit struct{ days, months int }

// CalendarUnitNamed returns the unit with a name, in any letter case.
func CalendarUnitNamed(name string) (CalendarUnit, bool) {
	unit, ok := map[string]CalendarUnit{
		"day": {days: 1}, "week": {days: 7}, "month": {months: 1}, "quarter": {months: 3}, "year": {months: 12},
	}[strings.ToLower(name)]
	return unit, ok
}

// Around returns the first and the last instant of the unit that holds a time.
// A week starts on Monday.
func (z Zone) Around(t Time, unit CalendarUnit) (first, last Time) {
	wall := z.In(t)
	year, month, day := wall.Date()
	if unit.months > 0 {
		month, day = month-(month-1)%time.Month(unit.months), 1
	} else {
		day -= (int(wall.Weekday()) + 6) % unit.days
	}
	start := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	first, _ = z.fromWall(Of(start), true) // every day has a start
	next, _ := z.fromWall(Of(start.AddDate(0, unit.months, unit.days)), true)
	return max(first, First), min(next-1, Last)
}

// endOfWords start a time that is the last instant of a day, a month or a year.
const endOfWords = "end of "

func cutEndOf(text string) (period string, ok bool) {
	if len(text) < len(endOfWords) || !strings.EqualFold(text[:len(endOfWords)], endOfWords) {
		return "", false
	}
	return strings.TrimSpace(text[len(endOfWords):]), true
}

func (z Zone) parseEndOf(period string, parse func(string) (Time, error)) (Time, error) {
	unit := UnitOf(period)
	if unit < InDays {
		return None, fault.New(fault.Invalid, `"end of" takes a day, a month or a year, such as 2024-01, and not %s`, fault.Quote(period))
	}
	start, err := parse(period)
	if err != nil {
		return None, err
	}
	_, last := z.Around(start, unit.onCalendar())
	return last, nil
}

// ParsePeriod reads A..B, which runs to the end of B: 2010..2020 takes in all of 2020.
// Either side may be left open, and A alone is A..A.
func (z Zone) ParsePeriod(text string) (first, last Expr, err error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	from, to = strings.TrimSpace(from), strings.TrimSpace(to)
	if from == "" && to == "" {
		return first, last, fault.New(fault.Invalid, "a period looks like 2010..2020, 2024-03.. or ..2019")
	}
	if UnitOf(to) >= InDays {
		to = endOfWords + to
	}
	if from != "" {
		first, err = z.ParseExpr(from)
	}
	if to != "" && err == nil {
		last, err = z.ParseExpr(to)
	}
	return first, last, err
}
