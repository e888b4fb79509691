package listing

import (
	"cmp"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
)

// dateOperand is the operand of a filter on data, where it is a time. Data holds
// dates as text, whose spelling alone would put 23:30-05:00 before 00:30Z of the next day.
type dateOperand struct {
	at       instant.Time
	zone     instant.Zone
	spelling string // for text that only resembles a date, such as the season 2012-13
}

func newDateOperand(at instant.Time, zone instant.Zone, typed string) *dateOperand {
	if !instant.StartsWithYear(typed) {
		typed = zone.Format(at)
	}
	return &dateOperand{at, zone, typed}
}

// compare orders a text against the operand. A word such as "unknown" has no place in that order.
func (d *dateOperand) compare(text string) (order int, ok bool, err error) {
	if at, isTime := d.zone.ParseDate(text); isTime {
		return cmp.Compare(at, d.at), true, nil
	}
	if instant.IsForeignDate(text) {
		return 0, false, fault.New(fault.Invalid, "%s cannot be compared with a time, as it is not written like 2024-03-01", fault.Quote(text)).
			Hint("write such values as 2024-03-01, with amend or a projection; if only a few are odd, --where 'FIELD~^[0-9]{4}-' leaves them out")
	}
	return strings.Compare(text, d.spelling), instant.StartsWithYear(text), nil
}

// ranges returns the keys of the texts that an operator may match or refuse. They
// leave out only dates that lie too far on the wrong side for any offset to matter.
func (d *dateOperand) ranges(operator string, direction doc.Direction) []store.KeyRange {
	const slack = 2 * instant.Day
	day := func(at instant.Time) string { return at.String()[:len("2006-01-02")] }
	first, last := day(max(d.at-slack, instant.First)), day(min(d.at+slack, instant.Last))+"~"
	between := func(from, to string) store.KeyRange { return textRange(direction, from, to) }
	switch operator[0] {
	case '=':
		return []store.KeyRange{between(first, last)}
	case '>':
		century := first[:2] + "0" // 20/3/2024 sorts before 200
		return []store.KeyRange{between("", century), between(first, lastText)}
	}
	year, nextCentury := last[:4], last[:2]+":" // 2024.03.01 and 2024/03/01 sort after every 2024-
	return []store.KeyRange{between("", last), between(year+".", year+"0"), between(nextCentury, lastText)}
}
