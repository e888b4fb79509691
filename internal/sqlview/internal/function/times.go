package function

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"

	"asof/internal/fault"
	"asof/internal/instant"
)

// TimeOf returns the time that a value spells. A number is a year. Words such as
// "now" are no times here, since they may come from the data.
func TimeOf(zone instant.Zone, v Value) (instant.Time, error) {
	if end, isOpen := instant.OpenEnd(Spell(v)); isOpen {
		return end, nil
	}
	at, err := readTime(zone, v)
	if err != nil {
		return at, notATime(err)
	}
	return at, nil
}

// readTime takes 2024Q1 as a flag does, but leaves 20240301 the number that it may be.
func readTime(zone instant.Zone, v Value) (instant.Time, error) {
	if NumberOf(v) != nil {
		return zone.Parse(Spell(v))
	}
	if date, isDate := zone.ParseDate(Spell(v)); isDate {
		return date.Time()
	}
	return zone.Read(Spell(v))
}

func notATime(err error) error {
	return fault.New(fault.Invalid, "%w", err).
		Hint("write a time out, in quotes; for one in the data, try_time(x) is NULL where x is no time")
}

// IsDay reports whether a text is a time that names at least a day, or the end of a period.
func IsDay(text string) bool {
	_, err := instant.UTC.Parse(text)
	return err == nil && len(text) >= len("2006-01-02") && NumberOf(text) == nil
}

// shortDate matches 20240301 and 2024-3.
var shortDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(19|20)\d\d([01]\d[0-3]\d|-\d)$`) })

// IsMisspeltTime reports whether a text is no time here, though beside a date it is meant as one.
// 0000-00-00 is not: it is how some sources say that they have no date.
func IsMisspeltTime(text string) bool {
	if _, err := instant.UTC.Parse(text); err == nil || strings.HasPrefix(text, "0000-") {
		return false
	}
	return instant.IsPlainExpr(text) || instant.LooksLikeTime(text) || shortDate().MatchString(text)
}

func (l *Library) undated(v, misspelt Value) (Value, error) {
	if !l.isDate(v) {
		return v, nil
	}
	return nil, fault.New(fault.Invalid, "the query compares the date %s with %s, which is not a time such as 2024-03-01", fault.Quote(Spell(v)), fault.Quote(Spell(misspelt))).
		Hint("write the time out in that form; to compare the two as text, add COLLATE BINARY")
}

var timeOfDay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d\d?:[0-5]\d(:[0-5]\d)?$`) })

// IsClock reports whether a text is a time of day, such as 9:00 or 09:00:00.
func IsClock(text string) bool { return timeOfDay().MatchString(text) }

func clock(v Value) Value {
	text, _ := v.(string)
	if !IsClock(text) {
		return v
	}
	if text[1] == ':' {
		text = "0" + text
	}
	return (text + ":00")[:len("15:04:05")]
}

func (l *Library) instant(v Value) (Value, error) {
	at, err := TimeOf(l.zone, v)
	return int64(at), err
}

func (l *Library) tryTime(v Value) Value {
	if at, err := readTime(l.zone, v); err == nil {
		return l.zone.Format(at)
	}
	return nil
}

// dated lets through what starts like a date, such as the season 2012-13, and spells any other time in full.
func (l *Library) dated(v Value) (Value, error) {
	if instant.StartsWithYear(Spell(v)) {
		return v, nil
	}
	at, err := TimeOf(l.zone, v)
	return min(at, instant.Last).String(), err
}

// collateTimes is needed since text alone would put 09:00:00.5Z before 09:00:00Z.
func (l *Library) collateTimes(a, b string) int {
	const plainLength = len("2006-01-02T15:04:05Z")
	isPlain := func(s string) bool { return len(s) == plainLength && s[10] == 'T' && s[plainLength-1] == 'Z' }
	if a == b || isPlain(a) && isPlain(b) {
		return strings.Compare(a, b)
	}
	timeA, errA := l.zone.Parse(a)
	timeB, errB := l.zone.Parse(b)
	switch {
	case errA == nil && errB == nil:
		return cmp.Compare(timeA, timeB)
	case errA == nil:
		return -1
	case errB == nil:
		return +1
	}
	return strings.Compare(a, b)
}

func (l *Library) dateTrunc(part, v Value) (Value, error) {
	at, err := readTime(l.zone, v)
	if err != nil {
		return nil, notATime(err)
	}
	name := strings.TrimSuffix(strings.ToLower(Spell(part)), "s")
	if unit := instant.UnitNamed(name); unit != instant.NoUnit {
		first, _ := l.zone.Around(at, unit)
		return l.zone.Format(first), nil
	}
	length, ok := map[string]time.Duration{"hour": time.Hour, "minute": time.Minute, "second": time.Second}[name]
	if !ok {
		return nil, fault.New(fault.Invalid, "date_trunc has no part %s", fault.Quote(Spell(part))).
			Hint("the parts are year, quarter, month, week, day, hour, minute and second")
	}
	wall := l.zone.WallClock(at).Std()
	return l.zone.Format(at - instant.Time(wall.Sub(wall.Truncate(length)).Microseconds())), nil
}
