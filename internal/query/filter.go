package query

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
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
}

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
	case operand == "" && operator != "=" && operator != "!=":
		return f, fault.New(fault.Invalid, "%s needs a value", operator)
	case operand == "":
		f.text = doc.Null
	case f.column.time != nil:
		err = f.setTime(s, operand)
	case f.column.isID():
		f.typed = f.text
	case operand[0] == '[' || operand[0] == '{':
		if nested, err := doc.Parse(operand); err == nil && (operator == "=" || operator == "!=") {
			f.typed = nested
		}
	}
	f.key = doc.Direction{}.AppendKey(nil, f.typed)
	return f, err
}

// doubt says why a filter may not mean what its writer thinks, or returns "".
func (f *filter) doubt(fields []field.Field) string {
	operand := f.text.Plain()
	switch lower := strings.ToLower(operand); {
	case f.pattern != nil || f.column.time != nil || operand == "":
	case len(operand) > 1 && strings.ContainsAny(operand[:1], `"'`) && operand[0] == operand[len(operand)-1]:
		return "the quotes in " + fault.Shorten(operand) + " count as part of the value"
	case strings.Contains(lower, " and ") || strings.Contains(lower, " or "):
		return "all of " + fault.Quote(operand) + " counts as one value; give --where once for each condition, or use ~ with a|b"
	case strings.ContainsAny(f.operator, "<>") && len(f.column.path) == 1 && f.typed.Kind() != doc.KindText && formsOf(f.column, fields) == doc.FormText:
		return fault.Quote(f.column.name) + " holds only text, and " + operand + " is not text; a date needs at least its month, as in 2024-01"
	case len(f.column.path) > 1:
		return "of " + fault.Quote(f.column.name) + " only the field " + fault.Quote(f.column.path[0]) + " is known to exist; check the spelling of the rest"
	}
	return ""
}

func (f *filter) setTime(s *Scope, operand string) error {
	given, err := s.filterZone().ParseExpr(operand)
	if err != nil {
		return err
	}
	// Counted from the clock, "3 days ago" would give another answer at the same pin.
	at, err := s.filterZone().Resolve(given, s.Pin.Recorded)
	f.typed, f.text = field.TimeValue(at), field.TimeValue(at)
	return err
}

func (f *filter) matches(s *Scope, r *row) bool {
	value := f.column.compared(r)
	if f.pattern != nil {
		if f.column.time != nil && value != doc.Null {
			return f.pattern.MatchString(s.filterZone().Format(f.column.time(r)))
		}
		return value.Kind() != doc.KindNull && f.pattern.MatchString(value.Plain())
	}
	if value.Kind() != f.typed.Kind() {
		isEqual := value == f.text
		return f.operator == "=" && isEqual || f.operator == "!=" && !isEqual
	}
	var buffer [64]byte
	switch order := bytes.Compare(doc.Direction{}.AppendKey(buffer[:0], value), f.key); f.operator {
	case "=":
		return order == 0
	case "!=":
		return order != 0
	default:
		return order < 0 && f.operator[0] == '<' || order > 0 && f.operator[0] == '>' || order == 0 && len(f.operator) == 2
	}
}
