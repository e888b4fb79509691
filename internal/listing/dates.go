package listing

import (
	"cmp"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
)

// setDate notes an operand that is a time, if there may be dates to compare it with. Data holds
// dates as text, whose spelling alone would put 23:30-05:00 before 00:30Z of the next day.
// A bare year is a time only for < and >, as year=2024 asks for the number.
func (f *Filter) setDate(operand string) (err error) {
	holdsText := f.Column.Path == nil || f.Column.Forms&(doc.FormText|doc.FormNested) != 0
	_, err = f.env.FilterZone.ParseExpr(operand)
	if err == nil && !instant.IsPlainExpr(operand) {
		return nil
	}
	if err != nil && !f.isEquality() && instant.LooksLikeTime(operand) {
		return err
	}
	if err != nil || !holdsText || f.isEquality() && f.typed.Kind() == doc.KindNumber {
		return nil //nolint:nilerr // the operand is just no time
	}
	f.at, err = f.timeOf(operand)
	f.date = operand
	var isDate bool
	if f.asDate, isDate = f.env.FilterZone.ParseDate(operand); !isDate {
		f.asDate = instant.DateAt(f.at)
	}
	if !instant.StartsWithYear(operand) {
		f.date = f.env.FilterZone.Format(f.at)
	}
	return err
}

// compareDate orders a text against the operand. A word such as "unknown" has no place in that order.
func (f *Filter) compareDate(text string) (order int, ok bool, err error) {
	if date, isDate := f.env.FilterZone.ParseDate(text); isDate {
		order, err = date.Compare(f.asDate)
		return order, true, err
	}
	if end, isOpen := instant.OpenEnd(text); isOpen {
		return cmp.Compare(end, f.at), true, nil
	}
	if instant.IsForeignDate(text) {
		return 0, false, fault.New(fault.Invalid, "%s cannot be compared with a time, as it is not written like 2024-03-01", fault.Quote(text)).
			Hint("write such values as 2024-03-01, with amend or a projection; if only a few are odd, --where 'FIELD~^[0-9]{4}-' leaves them out")
	}
	return strings.Compare(text, f.date), instant.StartsWithYear(text), nil
}

// dateRanges returns the keys of the texts that the filter may match or refuse. They
// leave out only dates that lie too far on the wrong side for any offset to matter.
func (f *Filter) dateRanges(direction doc.Direction) []store.KeyRange {
	const slack = 2 * instant.Day
	day := func(at instant.Time) string { return at.String()[:len("2006-01-02")] }
	first, last := day(max(f.at-slack, instant.First)), day(min(f.at+slack, instant.Last))+"~"
	between := func(from, to string) store.KeyRange { return textRange(direction, from, to) }
	switch f.Operator[0] {
	case '=':
		return []store.KeyRange{between(first, last)}
	case '>':
		century := first[:2] + "0" // 20/3/2024 sorts before 200
		return []store.KeyRange{between("", century), between(first, lastText)}
	}
	year, nextCentury := last[:4], last[:2]+":" // 2024.03.01 and 2024/03/01 sort after every 2024-
	return []store.KeyRange{between("", last), between(year+".", year+"0"), between(nextCentury, lastText)}
}
