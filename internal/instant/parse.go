package instant

import (
	"strconv"
	"strings"
	"time"

	"asof/internal/fault"
)

// Parse reads a time that means the same whenever it is read: RFC 3339, where a
// space may stand for the T and everything after the year is optional; @ and
// seconds since 1970; or "end of" and a day, a month or a year.
func (z Zone) Parse(text string) (Time, error) {
	text = strings.TrimSpace(text)
	if seconds, ok := strings.CutPrefix(text, "@"); ok {
		return parseUnix(text, seconds, Second)
	}
	if period, ok := cutEndOf(text); ok {
		return z.parseEndOf(period, z.Parse)
	}
	return z.parseISO(text)
}

func (z Zone) parseISO(text string) (Time, error) {
	w, err := scanISO(text)
	if err != nil {
		return None, err
	}
	t, err := z.place(w)
	if err != nil {
		return None, err
	}
	return inRange(text, t)
}

// written is what a text says of a time, before a zone has its say.
type written struct {
	wall                Time
	offset              int
	hasOffset, dateOnly bool
}

func (z Zone) place(w written) (Time, error) {
	if w.hasOffset {
		return w.wall - Time(w.offset)*Second, nil
	}
	return z.fromWall(w.wall, w.dateOnly)
}

func scanISO(text string) (written, error) {
	s := scanner{rest: text}
	year, month, day, clock, dateOnly := 100*s.pair()+s.pair(), 1, 1, Time(0), true
	if s.skip('-') {
		month = s.pair()
		if s.skip('-') {
			day = s.pair()
			if s.skip('T') || s.skip(' ') || s.skip('t') {
				clock, dateOnly = s.clock(), false
			}
		}
	}
	offset, hasOffset := parseOffset(strings.TrimPrefix(s.rest, " "))
	if s.failed || s.rest != "" && (dateOnly || !hasOffset) {
		return written{}, notATime(text)
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if month < 1 || month > 12 || day < 1 || day > 28 && date.Day() != day {
		return written{}, fault.New(fault.Invalid, "%s is not a day of the calendar", fault.Quote(text))
	}
	return written{Of(date) + clock, offset, hasOffset, dateOnly}, nil
}

// parseUnix reads a count since 1970, in a unit of so many microseconds.
func parseUnix(text, number string, unit int64) (Time, error) {
	const farOut = Second << 40 // of range, yet no overflow
	unsigned, negative := strings.CutPrefix(number, "-")
	whole, fraction, hasFraction := strings.Cut(unsigned, ".")
	count, err := strconv.ParseUint(whole, 10, 64)
	s := scanner{rest: fraction}
	var micros int64
	if hasFraction {
		micros = int64(s.fraction()) * unit / Second
	}
	if err != nil || s.failed || s.rest != "" {
		return None, notATime(text)
	}
	micros += int64(min(count, uint64(farOut/unit))) * unit
	if negative {
		micros = -micros
	}
	return inRange(text, FromUnixMicro(micros))
}

// parseOffset reads Z, UTC, +02, +0200 or +02:00, as seconds east of UTC.
func parseOffset(text string) (seconds int, ok bool) {
	if text == "Z" || text == "z" || text == "UTC" {
		return 0, true
	}
	s, sign := scanner{rest: text}, 1
	if s.skip('-') {
		sign = -1
	} else if !s.skip('+') {
		return 0, false
	}
	hours, minutes := s.pair(), 0
	if s.skip(':') || s.rest != "" {
		minutes = s.pair()
	}
	return sign * (hours*3600 + minutes*60), !s.failed && s.rest == "" && hours < 24 && minutes < 60
}

func inRange(text string, t Time) (Time, error) {
	if !t.IsReal() {
		return None, fault.New(fault.Invalid, "%s lies outside the years 1 to 9999", fault.Quote(text))
	}
	return t, nil
}

func notATime(text string) *fault.Error {
	return fault.New(fault.Invalid, "%s is not a time such as 2024-03-01 or 2024-03-01T09:30:00Z", fault.Quote(text))
}

// scanner consumes the parts of a time, and remembers whether any was malformed.
type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) skip(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// pair reads two digits.
func (s *scanner) pair() int {
	text := s.rest
	if len(text) < 2 || text[0]-'0' > 9 || text[1]-'0' > 9 {
		s.failed = true
		return 0
	}
	s.rest = text[2:]
	return int((text[0]-'0')*10 + text[1] - '0')
}

// fraction reads decimals of a second, and cuts those finer than a microsecond.
func (s *scanner) fraction() (micros Time) {
	count := leadingDigits(s.rest)
	for i, weight := 0, Time(Second/10); i < count; i, weight = i+1, weight/10 {
		micros += Time(s.rest[i]-'0') * weight
	}
	s.rest, s.failed = s.rest[count:], s.failed || count == 0
	return micros
}

// clock reads 09:30, 09:30:15 or 09:30:15.25 as the time since midnight.
func (s *scanner) clock() Time {
	hour, second, micros := s.pair(), 0, Time(0)
	colon := s.skip(':')
	minute := s.pair()
	if s.skip(':') {
		second = s.pair()
		if s.skip('.') || s.skip(',') {
			micros = s.fraction()
		}
	}
	s.failed = s.failed || !colon || hour > 23 || minute > 59 || second > 59
	return Time(hour*3600+minute*60+second)*Second + micros
}
