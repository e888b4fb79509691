package instant

import (
	"strings"
	"time"

	"asof/internal/fault"
)

// Around returns the first and the last instant of the day or longer unit that holds a time.
// A week starts on Monday.
func (z Zone) Around(t Time, unit Unit) (first, last Time) {
	wall, length := z.In(t), unit.length()
	year, month, day := wall.Date()
	if length.months > 0 {
		month, day = month-(month-1)%time.Month(length.months), 1
	} else {
		day -= (int(wall.Weekday()) + 6) % length.days
	}
	start := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	first, _ = z.fromWall(Of(start), true) // every day has a start
	next, _ := z.fromWall(Of(start.AddDate(0, length.months, length.days)), true)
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
	_, last := z.Around(start, unit)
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
