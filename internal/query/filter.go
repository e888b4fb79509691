package query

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

// filter is one --where.
type filter struct {
	column   column
	operator string
	// typed is the operand as a cell would be typed, and text is its spelling.
	typed, text doc.Value
	key         []byte // of typed
	pattern     *regexp.Regexp
	// at is the operand in a column of times, and date is the operand in data, if it is a time.
	at   instant.Time
	date *dateOperand
}

func (f *filter) isEquality() bool { return f.operator == "=" || f.operator == "!=" }

// splitFilter takes a condition apart at its first operator, unless that lies
// inside the name of a column.
func splitFilter(condition string, names []string) (name, operator, operand string, ok bool) {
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

func (s *Scope) parseFilter(condition string, l *layout) (f filter, err error) {
	name, operator, operand, ok := splitFilter(condition, append(field.Names(l.fields), columnNames(l.ownColumns())...))
	if !ok || !utf8.ValidString(condition) {
		return f, fault.New(fault.Invalid, "this is not FIELD OP VALUE").Hint("OP is one of = != < <= > >= ~, as in --where 'value>=250000'")
	}
	for _, typo := range [][2]string{{"==", "="}, {"<>", "!="}, {"=>", ">="}, {"=<", "<="}, {"=~", "~"}} {
		if operator == typo[0][:1] && strings.HasPrefix(operand, typo[0][1:]) && strings.Contains(condition, operator+operand) {
			return f, fault.New(fault.Invalid, "there is no operator %s; did you mean %s?", typo[0], typo[1]).
				Hint("for a value that starts with %s, put a space after the operator", typo[0][1:])
		}
	}
	if f.column, err = l.find(name); err != nil {
		return f, err
	}
	f.operator, f.typed, f.text = operator, doc.Infer(operand), doc.Text(operand)
	switch {
	case operator == "~":
		if f.pattern, err = regexp.Compile(operand); err != nil {
			return f, fault.New(fault.Invalid, "%w", err)
		}
	case operand == "" && !f.isEquality():
		return f, fault.New(fault.Invalid, "%s needs a value", operator)
	case operand == "":
		f.text = doc.Null
	case f.column.time != nil:
		f.at, err = s.filterTime(operand)
		f.typed, f.text = field.TimeValue(f.at), field.TimeValue(f.at)
	case f.column.isID():
		f.typed = f.text
	case operand[0] == '[' || operand[0] == '{':
		if nested, err := doc.Parse(operand); err == nil && f.isEquality() {
			f.typed = nested
		}
	default:
		err = f.setDate(s, operand, l.fields)
	}
	f.key = doc.Direction{}.AppendKey(nil, f.typed)
	return f, err
}

// doubt says why a filter may not mean what its writer thinks, or returns "".
func (f *filter) doubt(fields []field.Field) string {
	operand := f.text.Plain()
	switch lower := strings.ToLower(operand); {
	case f.pattern != nil || f.column.time != nil || f.date != nil || operand == "":
	case len(operand) > 1 && strings.ContainsAny(operand[:1], `"'`) && operand[0] == operand[len(operand)-1]:
		return "the quotes in " + fault.Shorten(operand) + " count as part of the value"
	case strings.Contains(lower, " and ") || strings.Contains(lower, " or "):
		return "all of " + fault.Quote(operand) + " counts as one value; give --where once for each condition, or use ~ with a|b"
	case strings.ContainsAny(f.operator, "<>") && len(f.column.path) == 1 && f.typed.Kind() != doc.KindText && formsOf(f.column, fields) == doc.FormText:
		return fault.Quote(f.column.name) + " holds only text, and " + operand + " is not text"
	case len(f.column.path) > 1:
		return "of " + fault.Quote(f.column.name) + " only the field " + fault.Quote(f.column.path[0]) + " is known to exist; check the spelling of the rest"
	}
	return ""
}

// filterTime reads a time in a filter. Counted from the clock, "3 days ago" would
// give another answer at the same pin, so it counts from the pin's recorded time.
func (s *Scope) filterTime(operand string) (instant.Time, error) {
	given, err := s.filterZone().ParseExpr(operand)
	if err != nil {
		return instant.None, err
	}
	if given.Relative != "" && s.Pin.Recorded == instant.None {
		return s.now() // which says why there is none
	}
	return s.filterZone().Resolve(given, s.Pin.Recorded)
}

// setDate notes an operand that is a time, if there may be dates to compare it with.
// A bare year is one only for < and >, as year=2024 asks for the number.
func (f *filter) setDate(s *Scope, operand string, fields []field.Field) (err error) {
	holdsText := f.column.path == nil || formsOf(f.column, fields)&(doc.FormText|doc.FormNested) != 0
	if _, err := s.filterZone().ParseExpr(operand); err != nil || !holdsText || f.isEquality() && f.typed.Kind() == doc.KindNumber {
		return nil //nolint:nilerr // the operand is just no time
	}
	at, err := s.filterTime(operand)
	f.date = newDateOperand(at, s.filterZone(), operand)
	return err
}

func (f *filter) matches(s *Scope, r *row) (bool, error) {
	value := f.column.compared(r)
	switch {
	case f.pattern != nil && f.column.time != nil && value != doc.Null:
		return f.pattern.MatchString(s.filterZone().Format(f.column.time(r))), nil
	case f.pattern != nil:
		return value.Kind() != doc.KindNull && f.pattern.MatchString(value.Plain()), nil
	case f.isEquality():
		return f.equals(value) == (f.operator == "="), nil
	}
	order, ok, err := f.compare(value, r)
	return ok && (order < 0 && f.operator[0] == '<' || order > 0 && f.operator[0] == '>' || order == 0 && len(f.operator) == 2), err
}

func (f *filter) equals(value doc.Value) bool {
	if f.date != nil && value.Kind() == doc.KindText {
		if at, isTime := f.date.timeOf(value.Plain()); isTime {
			return at == f.date.at
		}
	}
	return value == f.text || value.Kind() == f.typed.Kind() && f.compareKeys(value) == 0
}

// compare orders a value against the operand, if the two are of one kind.
func (f *filter) compare(value doc.Value, r *row) (order int, ok bool, err error) {
	switch {
	case f.column.time != nil: // an open until is Forever
		at := f.column.time(r)
		return cmp.Compare(at, f.at), at != instant.None, nil
	case f.date != nil && value.Kind() == doc.KindText:
		return f.date.compare(value.Plain())
	}
	return f.compareKeys(value), value.Kind() == f.typed.Kind(), nil
}

func (f *filter) compareKeys(value doc.Value) int {
	var buffer [64]byte
	return bytes.Compare(doc.Direction{}.AppendKey(buffer[:0], value), f.key)
}

// matchesAll reports whether a row passes all the filters. A value that cannot
// be compared is an error only in a row that passes the others.
func matchesAll(filters []filter, s *Scope, r *row) (bool, error) {
	var refusal error
	for i := range filters {
		ok, err := filters[i].matches(s, r)
		if err != nil {
			refusal = fmt.Errorf("--where on %s, in %s: %w", fault.Quote(filters[i].column.name), fault.Quote(r.id), err)
		} else if !ok {
			return false, nil
		}
	}
	return refusal == nil, refusal
}
