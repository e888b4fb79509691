// Package function has the functions that asof adds to SQLite: those that users
// call, and those by which a compiled query makes each conversion explicit.
package function

import (
	"database/sql/driver"
	"errors"
	"regexp"

	"modernc.org/sqlite"

	"asof/internal/instant"
)

// Value is a value in SQLite: nil, an int64, a float64, a string or a []byte.
type Value = driver.Value

// Prefix starts the names of the functions that only a compiled query may call.
const Prefix = "asof_"

// The names of the functions that the compiler uses. Each gives NULL for NULL.
const (
	Number    = Prefix + "number"    // a number, or a refusal
	Integer   = Prefix + "integer"   // an integer, or a refusal
	Condition = Prefix + "condition" // as Number, but the texts true and false are 1 and 0
	TryNumber = "try_number"         // a number, or NULL
	Key       = Prefix + "key"       // the number that a text spells, or else the value itself
	Truth     = Prefix + "truth"     // as Key, but the texts true and false are 1 and 0
	Plain     = Prefix + "plain"     // as Key, but only where the number prints as that text
	Text      = Prefix + "text"      // a number as it prints
	OneWay    = Prefix + "one_way"   // the value itself, or a refusal if Key and Plain differ on it
	Exact     = Prefix + "exact"     // Plain after OneWay
	Instant   = Prefix + "instant"   // a time as an integer, or a refusal
	Dated     = Prefix + "dated"     // text that starts like a date, or a refusal
	Undated   = Prefix + "undated"   // the first value, or a refusal if it is a date, as the second is a misspelt time
	Clock     = Prefix + "clock"     // a time of day as 09:00:00, or else the value itself
	Sortable  = Prefix + "sortable"  // what sorts as the value does, but a date with a time of day as its instant
	Round     = Prefix + "round"     // a number rounded by its decimal digits, to some places after the point or before it

	Equal       = Prefix + "equal"        // whether two values of any kinds are equal
	Compare     = Prefix + "compare"      // -1, 0 or 1; NULL for a number and a word. Beside a date, a number is a year
	CompareText = Prefix + "compare_text" // as Compare, but two texts are never numbers

	Rank     = Prefix + "rank"      // a blob that sorts as a number or text does, and holds it
	RankText = Prefix + "rank_text" // the same, where a text is never a number
	RankTime = Prefix + "rank_time" // the same for a time
	Unrank   = Prefix + "unrank"    // the value in such a blob; a word is refused if the second argument is true

	Wall   = Prefix + "wall"   // a time after its modifiers, on the wall clock of the zone
	UTC    = Prefix + "utc"    // the same, in UTC
	Format = Prefix + "format" // a checked format for strftime, with the second argument in place of %s
)

// The collations.
const (
	TimeCollation = Prefix + "time" // sorts times as times, and other text after them
	TextCollation = Prefix + "text" // sorts as Sortable does, where a function cannot stand
)

// Library is the functions for one query, which runs on one goroutine.
type Library struct {
	zone     instant.Zone
	patterns map[string]*regexp.Regexp
	builtin  calculator
	refusal  error
}

// New returns the functions for a zone. They must be closed.
func New(zone instant.Zone) *Library {
	return &Library{zone: zone, patterns: map[string]*regexp.Regexp{}}
}

// Close frees what the functions hold.
func (l *Library) Close() { l.builtin.close() }

// Note remembers the first error that stops the query, as SQLite keeps only its text, and returns err.
func (l *Library) Note(err error) error {
	if l.refusal == nil {
		l.refusal = err
	}
	return err
}

// Err returns the error that was noted.
func (l *Library) Err() error { return l.refusal }

type scalar struct {
	arguments int32 // or -1 for any number
	call      func(args []Value) (Value, error)
}

func ofOne(f func(Value) (Value, error)) scalar {
	return scalar{1, func(args []Value) (Value, error) { return f(args[0]) }}
}

func infallible(f func(Value) Value) scalar {
	return scalar{1, func(args []Value) (Value, error) { return f(args[0]), nil }}
}

func ofTwo(f func(a, b Value) (Value, error)) scalar {
	return scalar{2, func(args []Value) (Value, error) { return f(args[0], args[1]) }}
}

func (l *Library) scalars() map[string]scalar {
	return map[string]scalar{
		Number: ofOne(toNumber), Integer: ofOne(toInteger), TryNumber: infallible(NumberOf),
		Condition: ofOne(func(v Value) (Value, error) { return toNumber(truth(v)) }),
		Key:       infallible(KeyOf), Truth: infallible(truth), Plain: infallible(plain), Text: infallible(toText), OneWay: ofOne(oneWay), Exact: ofOne(exact),
		Instant: ofOne(l.instant), Dated: ofOne(l.dated), "try_time": infallible(l.tryTime),
		Undated: ofTwo(l.undated), Clock: infallible(clock), Round: ofTwo(roundDecimal),
		Equal: ofTwo(equal), Compare: ofTwo(l.compare), CompareText: ofTwo(l.compareText),
		Sortable: infallible(l.sortable), Rank: infallible(l.rank), RankText: infallible(l.rankText), RankTime: ofOne(l.rankTime), Unrank: ofTwo(unrank),
		Wall: {-1, l.wall}, UTC: {-1, l.utc}, Format: ofTwo(format),
		"date_trunc": ofTwo(l.dateTrunc), "regexp": ofTwo(l.regexp),
	}
}

// Register adds the functions to the connections that a driver will open.
func (l *Library) Register(d *sqlite.Driver) error {
	errs := []error{d.RegisterCollationUtf8(TimeCollation, l.collateTimes), d.RegisterCollationUtf8(TextCollation, l.collateTexts)}
	for name, f := range l.scalars() {
		call := func(_ *sqlite.FunctionContext, args []Value) (Value, error) {
			if HasNull(args) {
				return nil, nil
			}
			result, err := f.call(args)
			return result, l.Note(err)
		}
		errs = append(errs, d.RegisterFunction(name, &sqlite.FunctionImpl{NArgs: f.arguments, Deterministic: true, Scalar: call}))
	}
	for name, a := range aggregates() {
		start := func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return &window{l, a.start()}, nil }
		errs = append(errs, d.RegisterFunction(name, &sqlite.FunctionImpl{NArgs: a.arguments, Deterministic: true, MakeAggregate: start}))
	}
	return errors.Join(errs...)
}
