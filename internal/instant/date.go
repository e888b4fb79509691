package instant

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"time"
)

// Date is a time that a text in data spells. Nobody can add an offset to that, or shorten it,
// so a Date keeps both readings of a clock at a clock change, and every decimal.
type Date struct {
	first, last Time
	doubt       error  // why those two differ
	wall        Time   // None if the text has an offset
	finer       string // the decimals after the sixth, without zeros at the end
}

// DateAt returns the date that is a time.
func DateAt(t Time) Date { return Date{first: t, last: t} }

// ParseDate returns the date that a text spells, if it has at least a year and a month.
func (z Zone) ParseDate(text string) (d Date, ok bool) {
	if !StartsWithYear(text) {
		return d, false
	}
	w, err := scanISO(strings.TrimSpace(text))
	if err != nil || !w.wall.IsReal() {
		return d, false
	}
	at, doubt := z.place(w)
	d = Date{first: at, last: at, doubt: doubt, finer: finerDecimals(text)}
	if !w.hasOffset {
		d.wall = w.wall
	}
	if doubt != nil {
		early, late := z.readings(w.wall)
		d.first, d.last = min(early, late), max(early, late)
	}
	return d, true
}

func finerDecimals(text string) string {
	const pointAt = len("2006-01-02T15:04:05")
	const finerAt = pointAt + len(".000000")
	if len(text) <= finerAt || text[pointAt] != '.' && text[pointAt] != ',' {
		return ""
	}
	end := len(text) - len(strings.TrimLeft(text[pointAt+1:], "0123456789"))
	return strings.TrimRight(text[finerAt:max(end, finerAt)], "0")
}

// OpenEnd returns the time for a word by which data says that there is no end, or no start.
func OpenEnd(text string) (_ Time, ok bool) {
	if text == "-infinity" {
		return First, true
	}
	return Forever, text == "infinity" || text == "forever"
}

// Time returns the real time that is nearest, unless the date has two readings.
func (d Date) Time() (Time, error) { return d.first.Clamped(), d.doubt }

// Compare returns -1, 0 or 1, as d is before, at or after the other. It fails if that depends on the reading.
func (d Date) Compare(other Date) (int, error) {
	doubt, tie := cmp.Or(d.doubt, other.doubt), strings.Compare(d.finer, other.finer)
	switch {
	case doubt == nil:
		return cmp.Or(cmp.Compare(d.first, other.first), tie), nil
	case d.wall != None && other.wall != None:
		return cmp.Or(cmp.Compare(d.wall, other.wall), tie), nil
	case d.last < other.first || d.first > other.last:
		return cmp.Compare(d.first, other.first), nil
	}
	return 0, doubt
}

// Sortable returns a text that sorts as the given one compares. Spelling alone would put 09:00:00.5Z
// before 09:00:00Z, and 23:30-05:00 before 00:30Z of the next day. So a date with a time of day
// becomes its day in the zone, and the time since that began. Any other text is returned as it is.
func (z Zone) Sortable(text string) string {
	if len(text) < len("2006-01-02T15:04") || text[len("2006-01-02T15")] != ':' {
		return text
	}
	d, ok := z.ParseDate(text)
	if !ok {
		return text
	}
	at, finer := d.first, d.finer
	if d.doubt != nil && z.WallClock(at) != d.wall { // a clock that was skipped comes last before the change
		change, _ := z.fromWall(d.wall, true)
		at, finer = change-1, "~"+d.wall.Std().Format("15:04:05.000000")+finer
	}
	midnight := z.WallClock(at).Clamped()
	midnight -= (midnight - First) % Day
	key := midnight.appendWall(make([]byte, 0, 48))[:len(time.DateOnly)]
	if start, _ := z.fromWall(midnight, true); at > start || finer != "" {
		var since [8]byte
		binary.BigEndian.PutUint64(since[:], uint64(max(at-start, 0)))
		key = append(hex.AppendEncode(append(key, '\t'), since[:]), finer...)
	}
	return string(key)
}
