package instant

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"time"
)

// Date is a time that a text in data spells. Unlike a [Time], it keeps every decimal of its seconds.
type Date struct {
	Time
	finer string // the decimals after the sixth, without zeros at the end
}

// Compare returns -1, 0 or 1, as d is before, at or after the other.
func (d Date) Compare(other Date) int {
	return cmp.Or(cmp.Compare(d.Time, other.Time), strings.Compare(d.finer, other.finer))
}

// DateOf returns the date for a text that has been read as a time.
func DateOf(at Time, text string) Date {
	const pointAt = len("2006-01-02T15:04:05")
	const finerAt = pointAt + len(".000000")
	if len(text) <= finerAt || !StartsWithYear(text) || text[pointAt] != '.' && text[pointAt] != ',' {
		return Date{Time: at}
	}
	end := len(text) - len(strings.TrimLeft(text[pointAt+1:], "0123456789"))
	return Date{at, strings.TrimRight(text[finerAt:max(end, finerAt)], "0")}
}

// ParseDate returns the date that a text in data spells, if it has at least a year and a month.
func (z Zone) ParseDate(text string) (_ Date, ok bool) {
	if !StartsWithYear(text) {
		return Date{}, false
	}
	at, err := z.Parse(text)
	return DateOf(at, text), err == nil
}

// Sortable returns a text that sorts as the given one should. Spelling alone would put 09:00:00.5Z
// before 09:00:00Z, and 23:30-05:00 before 00:30Z of the next day. So a date with a time of day
// sorts by its instant, right after its day in the zone. Any other text is returned as it is.
func (z Zone) Sortable(text string) string {
	if len(text) < len("2006-01-02T15:04") || text[len("2006-01-02T15")] != ':' {
		return text
	}
	date, ok := z.ParseDate(text)
	if !ok {
		if date, ok = UTC.ParseDate(text); !ok {
			return text
		}
		date.Time, _ = z.fromWall(date.Time, true) // at a clock change, which so keeps the order of the clock
	}
	var instant [8]byte
	binary.BigEndian.PutUint64(instant[:], uint64(max(date.Time, First)))
	day := min(max(z.WallClock(date.Time), First), Last).appendWall(make([]byte, 0, 80))[:len(time.DateOnly)]
	key := append(hex.AppendEncode(append(day, '\t'), instant[:]), date.finer...)
	return string(append(append(key, '\t'), text...))
}
