package instant

import (
	"strconv"
	"strings"
	"time"

	"asof/internal/fault"
)

// Expr is a time as a user gave it: fixed, or relative to a "now" that is not
// known until the register is open. The zero Expr is a time that was not given.
// Two are equal if they name the same fixed time or were typed alike.
type Expr struct {
	Fixed    Time   `json:"fixed,omitzero"`
	Relative string `json:"relative,omitzero"` // "now", or like "3 days ago"
	// Commit is the number of the commit whose time it is. Only a projected time can have one.
	Commit int64 `json:"-"`
}

// At returns the Expr for a fixed time.
func At(t Time) Expr { return Expr{Fixed: t} }

// IsZero reports whether no time was given.
func (e Expr) IsZero() bool { return e == Expr{} }

// ParseExpr reads what [Zone.Read] does, "now", and the like of "3 days ago".
func (z Zone) ParseExpr(text string) (Expr, error) {
	words := strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if _, _, ok := parseRelative(words); ok {
		return Expr{Relative: words}, nil
	}
	if strings.HasPrefix(words, commitWord) {
		return Expr{}, fault.New(fault.Invalid, "%s can only be a projected time", fault.Quote(text))
	}
	t, err := z.Read(text)
	if err != nil {
		return Expr{}, fault.New(fault.Invalid, "%w", err).
			Hint(`times look like 2024-03-01T09:30:00+01:00, "2024-03-01 09:30", 2024-03-01, 2024-03, 2024Q1, 2024, "end of 2024-03", now, "3 days ago" or @1709251200`)
	}
	return At(t), nil
}

// commitWord starts the projected time of a commit.
const commitWord = "commit:"

// ParseProjected reads what [Zone.ParseExpr] does, and the like of commit:7.
func (z Zone) ParseProjected(text string) (Expr, error) {
	number, isCommit := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), commitWord)
	no, err := strconv.ParseInt(number, 10, 64)
	isNumber := err == nil && no >= 1
	if !isCommit {
		e, err := z.ParseExpr(text)
		if err != nil && isNumber {
			return e, fault.New(fault.Invalid, "%s is not a time", fault.Quote(text)).Hint("for the time of that commit, write %s%d", commitWord, no)
		}
		return e, err
	}
	if !isNumber {
		return Expr{}, fault.New(fault.Invalid, "%s names no commit, as commit:1 does the first", fault.Quote(text)).Try(fault.SeeLog)
	}
	return Expr{Commit: no}, nil
}

// IsPlainExpr reports whether a text is a time even beside data, as 2024-03 and
// "3 days ago" are, and 20240301 and 2024Q1 are not.
func IsPlainExpr(text string) bool {
	_, parseErr := UTC.Parse(text)
	e, err := UTC.ParseExpr(text)
	return parseErr == nil || err == nil && e.Relative != ""
}

// Resolve returns the time that e names, which is None if it was not given.
// Days and longer units count on the calendar of the zone.
func (z Zone) Resolve(e Expr, now Time) (Time, error) {
	if e.Relative == "" {
		return e.Fixed, nil
	}
	count, unit, ok := parseRelative(e.Relative)
	if !ok {
		return None, notATime(e.Relative)
	}
	wall := z.In(now)
	switch {
	case unit.days > 0:
		wall = wall.AddDate(0, 0, -min(count, 1<<22)*unit.days)
	case unit.months > 0:
		day := wall.Day()
		if wall = wall.AddDate(0, -min(count, 1<<17)*unit.months, 0); wall.Day() != day {
			wall = wall.AddDate(0, 0, -wall.Day()) // a month before 31 March is the end of February
		}
	default:
		wall = time.UnixMicro(now.UnixMicro() - int64(count)*unit.seconds*Second)
	}
	return inRange(e.Relative, Of(wall))
}

// length is that of a unit of time, in one of three measures.
type length struct {
	seconds      int64
	days, months int
}

func parseRelative(words string) (count int, u length, ok bool) {
	if words == "now" {
		return 0, length{}, true
	}
	amount, isPast := strings.CutSuffix(words, " ago")
	number, name, _ := strings.Cut(amount, " ")
	n, err := strconv.ParseUint(number, 10, 30)
	if !isPast || err != nil {
		return 0, length{}, false
	}
	u, ok = map[string]length{
		"second": {seconds: 1}, "minute": {seconds: 60}, "hour": {seconds: 3600},
		"day": {days: 1}, "week": {days: 7}, "month": {months: 1}, "year": {months: 12},
	}[strings.TrimSuffix(name, "s")]
	return int(n), u, ok
}
