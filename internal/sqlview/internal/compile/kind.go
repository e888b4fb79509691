package compile

import "asof/internal/sqlview/internal/function"

// Kind is what the values of an expression can be, beside NULL.
type Kind uint8

// The kinds.
const (
	Null    Kind = iota // nothing else
	Boolean             // 0 or 1
	Number
	Text
	Mixed   // numbers and text, as in a field that has held both
	Decimal // numbers, of which those too long for SQLite are text
	Unknown // anything, such as a value out of JSON

	Time     // text as asof prints a time, and so the same for the same instant
	Date     // text from date or datetime, which sorts as its time does
	TimeLike // a time or something else, as in coalesce(_valid_until, '9999')
)

func (k Kind) isNumeric() bool { return k == Boolean || k == Number }
func (k Kind) isTime() bool    { return k == Time || k == Date || k == TimeLike }

// isLoose reports whether a value may be a number or text.
func (k Kind) isLoose() bool { return k == Mixed || k == Decimal || k == Unknown }

// or returns the kind of a value that is of one of two kinds.
func (k Kind) or(other Kind) Kind {
	switch {
	case k == other || other == Null:
		return k
	case k == Null:
		return other
	case k.isTime() || other.isTime():
		return TimeLike
	case k.isNumeric() && other.isNumeric():
		return Number
	case k == Unknown || other == Unknown:
		return Unknown
	case k == Decimal && other.isNumeric() || other == Decimal && k.isNumeric():
		return Decimal
	}
	return Mixed
}

func kindOfAll(terms []term) (kind Kind) {
	for _, t := range terms {
		kind = kind.or(t.kind)
	}
	return kind
}

const (
	byTime = " COLLATE " + function.TimeCollation
	byText = " COLLATE " + function.TextCollation
)

// mayHoldDates reports whether a term may be text that has to sort as a time, as it compares as one.
func (t term) mayHoldDates() bool {
	return (t.kind == Text || t.kind == Mixed || t.kind == Unknown) && !t.sortsAsSpelled()
}

func (t term) sortsAsSpelled() bool { return t.collation != "" || t.isID() }

// sorted returns the expression by which a term sorts.
func (t term) sorted() string {
	if t.mayHoldDates() {
		t.sql = call(function.Sortable, t.sql)
	}
	switch {
	case t.collation != "":
	case t.kind == Time || t.kind == TimeLike:
		return t.sql + byTime
	case t.kind == Mixed || t.kind == Decimal:
		return call(function.Key, t.sql)
	}
	return t.sql
}

// grouped returns the expression by which a term's equal values are one: 7 and '7', or two spellings of a time.
func (t term) grouped() string {
	switch {
	case t.kind == Mixed && t.collation != "":
		return call(function.Plain, t.sql) + t.collation
	case t.kind == Mixed:
		return call(function.Plain, t.sql)
	case t.kind == TimeLike && t.collation == "":
		return t.sql + byTime
	}
	return t.sql
}
