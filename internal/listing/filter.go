package listing

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
)

// operators are those of --where, the longer first.
var operators = []string{"!=", "<=", ">=", "=", "<", ">", "~"}

// Filter is one --where.
type Filter struct {
	Column   Column
	Operator string
	env      *Env
	// typed is the operand as a cell would be typed, and text is its spelling.
	typed, text doc.Value
	key         []byte // of typed
	pattern     *regexp.Regexp
	// at is the operand as a time. Beside data, date is then its spelling, with which
	// text is compared that only resembles a date, such as the season 2012-13.
	at     instant.Time
	date   string
	asDate instant.Date // with all its decimals, for the dates in data
}

func (f *Filter) isEquality() bool { return f.Operator == "=" || f.Operator == "!=" }

// SplitFilter takes a condition apart at its first operator, unless that lies
// inside the name of a column.
func SplitFilter(condition string, names []string) (name, operator, operand string, ok bool) {
	for at := range len(condition) {
		i := slices.IndexFunc(operators, func(op string) bool { return strings.HasPrefix(condition[at:], op) })
		if i < 0 {
			continue
		}
		before := strings.TrimSpace(condition[:at])
		if isKnown := slices.Contains(names, before); isKnown || !ok {
			name, operator, operand, ok = before, operators[i], strings.TrimSpace(condition[at+len(operators[i]):]), true
			if isKnown {
				break
			}
		}
	}
	return name, operator, operand, ok && name != ""
}

func parseFilter(env *Env, condition string, l *Layout) (f Filter, err error) {
	name, operator, operand, ok := SplitFilter(condition, append(field.Names(l.Fields), Names(l.OwnColumns())...))
	if !ok || !utf8.ValidString(condition) {
		return f, fault.New(fault.Invalid, "this is not FIELD OP VALUE").Hint("OP is one of = != < <= > >= ~, as in --where 'value>=250000'")
	}
	for _, typo := range [][2]string{{"==", "="}, {"<>", "!="}, {"=>", ">="}, {"=<", "<="}, {"=~", "~"}} {
		if operator == typo[0][:1] && strings.HasPrefix(operand, typo[0][1:]) && strings.Contains(condition, operator+operand) {
			return f, fault.New(fault.Invalid, "there is no operator %s; did you mean %s?", typo[0], typo[1]).
				Hint("for a value that starts with %s, put a space after the operator", typo[0][1:])
		}
	}
	if f.Column, err = l.find(name); err != nil {
		return f, err
	}
	f.env, f.Operator, f.typed, f.text = env, operator, doc.Infer(operand), doc.Text(operand)
	switch {
	case operand == "" && !f.isEquality():
		return f, fault.New(fault.Invalid, "%s needs a value", operator)
	case operator == "~":
		if f.pattern, err = regexp.Compile(operand); err != nil {
			return f, fault.New(fault.Invalid, "%w", err)
		}
	case operand == "":
		f.text = doc.Null
	case f.Column.Time != nil:
		f.at, err = f.timeOf(operand)
		f.typed, f.text = field.TimeValue(f.at), field.TimeValue(f.at)
	case f.Column.IsID():
		f.typed = f.text
	case operand[0] == '[' || operand[0] == '{':
		if nested, err := doc.Parse(operand); err == nil && f.isEquality() {
			f.typed = nested
		}
	default:
		err = f.setDate(operand)
	}
	f.key = doc.Direction{}.AppendKey(nil, f.typed)
	return f, err
}

// doubt says why a filter may not mean what its writer thinks, or returns "".
func (f *Filter) doubt() string {
	operand := f.text.Plain()
	switch lower := strings.ToLower(operand); {
	case f.pattern != nil || f.Column.Time != nil || f.date != "" || operand == "":
	case len(operand) > 1 && strings.ContainsAny(operand[:1], `"'`) && operand[0] == operand[len(operand)-1]:
		return "the quotes in " + fault.Shorten(operand) + " count as part of the value"
	case strings.Contains(lower, " and ") || strings.Contains(lower, " or "):
		return "all of " + fault.Quote(operand) + " counts as one value; give --where once for each condition, or use ~ with a|b"
	case strings.ContainsAny(f.Operator, "<>") && len(f.Column.Path) == 1 && f.typed.Kind() == doc.KindBool && f.Column.Forms == doc.FormText:
		return fault.Quote(f.Column.Name) + " holds only text, and " + operand + " is not text"
	case len(f.Column.Path) > 1:
		return "of " + fault.Quote(f.Column.Name) + " only the field " + fault.Quote(f.Column.Path[0]) + " is known to exist; check the spelling of the rest"
	}
	return ""
}

// timeOf reads a time in a filter.
func (f *Filter) timeOf(operand string) (instant.Time, error) {
	parse := f.env.FilterZone.ParseExpr
	if f.Column.isProjected {
		parse = f.env.FilterZone.ParseProjected
	}
	given, err := parse(operand)
	if given.Commit != 0 {
		return f.env.View.TimeOf(given.Commit)
	}
	if err != nil || given.Relative == "" {
		return given.Fixed, err
	}
	now, err := f.env.Now()
	if err != nil {
		return instant.None, err
	}
	return f.env.FilterZone.Resolve(given, now)
}

func (f *Filter) matches(r *Row) (bool, error) {
	value := f.Column.compared(r)
	switch {
	case f.pattern != nil && f.Column.Time != nil && value != doc.Null:
		return f.pattern.MatchString(f.env.FilterZone.Format(f.Column.Time(r))), nil
	case f.pattern != nil:
		return value.Kind() != doc.KindNull && f.pattern.MatchString(value.Plain()), nil
	case f.isEquality():
		isEqual, err := f.equals(value)
		return isEqual == (f.Operator == "="), err
	}
	order, ok, err := f.compare(value, r)
	return ok && (order < 0 && f.Operator[0] == '<' || order > 0 && f.Operator[0] == '>' || order == 0 && len(f.Operator) == 2), err
}

func (f *Filter) equals(value doc.Value) (bool, error) {
	if f.date != "" && value.Kind() == doc.KindText {
		if date, isDate := f.env.FilterZone.ParseDate(value.Plain()); isDate {
			order, err := date.Compare(f.asDate)
			return order == 0, err
		}
	}
	return value == f.text || value.Kind() == f.typed.Kind() && f.compareKeys(value) == 0, nil
}

// compare orders a value against the operand, if the two are of one kind.
func (f *Filter) compare(value doc.Value, r *Row) (order int, ok bool, err error) {
	switch {
	case f.Column.Time != nil: // an open until is Forever
		at := f.Column.Time(r)
		return cmp.Compare(at, f.at), at != instant.None, nil
	case f.date != "" && value.Kind() == doc.KindText && (!f.comparesNumbers() || doc.SpelledNumber(value.Plain()) == doc.Null):
		return f.compareDate(value.Plain())
	}
	if f.comparesNumbers() && value.Kind() == doc.KindText {
		value = doc.SpelledNumber(value.Plain())
	}
	return f.compareKeys(value), value.Kind() == f.typed.Kind(), nil
}

func (f *Filter) comparesNumbers() bool { return !f.isEquality() && f.typed.Kind() == doc.KindNumber }

func (f *Filter) compareKeys(value doc.Value) int {
	var buffer [64]byte
	return bytes.Compare(doc.Direction{}.AppendKey(buffer[:0], value), f.key)
}

// MatchesAll reports whether a row passes all the filters. A value that cannot
// be compared is an error only in a row that passes the others.
func MatchesAll(filters []Filter, r *Row) (bool, error) {
	var refusal error
	for i := range filters {
		ok, err := filters[i].matches(r)
		if err != nil {
			refusal = fmt.Errorf("--where on %s, in %s: %w", fault.Quote(filters[i].Column.Name), fault.Quote(r.ID), err)
		} else if !ok {
			return false, nil
		}
	}
	return refusal == nil, refusal
}
