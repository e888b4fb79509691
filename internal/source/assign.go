package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/timeline"
)

// Assignment gives a field a value on the command line.
type Assignment struct {
	Name string
	Cell string    // typed once the register is open, as the type has a say
	JSON doc.Value // in place of Cell
	// IsMember is set for a member of --data, whose name is never a path.
	IsMember bool
}

// ParseAssignment reads name=value or name:=JSON.
func ParseAssignment(text string) (a Assignment, err error) {
	name, value, found := strings.Cut(text, "=")
	name, isJSON := strings.CutSuffix(name, ":")
	switch {
	case !utf8.ValidString(text):
		return a, invalid("%s is not valid UTF-8", fault.Quote(text))
	case !found || name == "":
		return a, invalid("%s is not a field", fault.Quote(text)).
			Hint(`write name=value or name:=JSON, in quotes if there are spaces: "owner=Van Dijk"`)
	case !isJSON:
		return Assignment{Name: name, Cell: value}, nil
	}
	a.Name = name
	if a.JSON, err = doc.Parse(value); err != nil {
		return a, invalid("field %s: %w", fault.Quote(name), err).Hint(`after := comes JSON, in which text needs quotes: 'zip:="1234"'`)
	}
	return a, nil
}

// ParseData reads a JSON object as the assignments of its members. Errors start with from, a file or a flag.
func ParseData(from, text string) ([]Assignment, error) {
	members, err := doc.ParseMembers(text)
	if syntax, ok := errors.AsType[*doc.SyntaxError](err); ok {
		return nil, invalid("%s %s: bad JSON: %s", from, fault.Position(text, syntax.Offset), syntax.Reason)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	assignments := make([]Assignment, len(members))
	for i, m := range members {
		assignments[i] = Assignment{Name: m.Name, JSON: m.Value, IsMember: true}
	}
	return assignments, nil
}

// Assign returns the data of a change, and its top-level names in the order
// given.
func Assign(assignments []Assignment, k Known, kind timeline.Kind) (doc.Object, []string, error) {
	known := k.prepare()
	var members []doc.Member
	for _, a := range assignments {
		path := a.path(known.Fields)
		if slices.ContainsFunc(path[1:], isIndex) {
			return doc.Object{}, nil, invalid("%s may be an element of an array, which a patch would lose as a whole", fault.Quote(a.Name)).
				Hint("give all of it, as %s:=JSON", path[0])
		}
		if doc.IsReserved(path[0]) {
			return doc.Object{}, nil, invalid("%s is a name that asof keeps for a column of its own", fault.Quote(path[0]))
		}
		value := a.JSON
		if value == doc.Missing {
			var err error
			if value, err = known.typeCell(a.Cell, path); err != nil {
				return doc.Object{}, nil, err
			}
			if value == doc.Null && kind == timeline.Replace {
				continue
			}
		}
		var ok bool
		if members, ok = setMember(members, path, value); !ok {
			return doc.Object{}, nil, invalid("the field %s is given twice", fault.Quote(a.Name))
		}
		if len(members) > doc.MaxFields {
			return doc.Object{}, nil, invalid("the data is past the limit of 10,000 fields")
		}
	}
	data := doc.NewObject(members)
	_, err := doc.Parse(string(data.JSON())) // for the limits, as a value lies deeper here than by itself
	return data, doc.NamesOf(members), err
}

// path returns the field of the type that a name stands for, or else the name as a new one.
func (a *Assignment) path(fields []field.Field) []string {
	if !a.IsMember && !doc.IsReserved(a.Name) {
		if path, err := field.Path(a.Name, fields, nil); err == nil {
			return path
		}
	}
	return []string{a.Name}
}

// typeCell types a value as the only cell of a column. With no others in view,
// only a field of numbers makes a number of 1,5 or +31, and an empty cell of NA.
func (k *Known) typeCell(cell string, path []string) (doc.Value, error) {
	if cell == "" || len(path) > 1 {
		return doc.Infer(cell), nil
	}
	column, t := k.column(path[0]), traitsOf(cell)
	alone := tally{column: &column}
	alone.add(t)
	asText, err := k.keptAsText(&alone)
	if !column.expects(doc.NumberForms) {
		asText |= notJSON | missingWord
	}
	mark := decimalNamed(k.Decimal)
	if t.has(doubtfulComma) && !t.has(asText) && mark == 0 {
		return doc.Missing, invalid("field %s: %s may have a decimal or a thousands mark", fault.Quote(column.name), fault.Quote(cell)).
			Hint("write %s or %s", appendNumber(nil, cell, t, false), appendNumber(nil, cell, t, true))
	}
	return doc.Value(column.appendCell(nil, cell, t, style{asText, t.has(doubtfulComma) && mark == ','})), err
}

func isIndex(name string) bool {
	digits, rest := cutWhile(name, isDigit)
	return digits != "" && rest == ""
}

// setMember reports false if the path, or a value on the way, is already set.
func setMember(members []doc.Member, path []string, value doc.Value) (_ []doc.Member, ok bool) {
	i := slices.IndexFunc(members, func(m doc.Member) bool { return m.Name == path[0] })
	if i < 0 {
		i, members = len(members), append(members, doc.Member{Name: path[0]})
	} else if len(path) == 1 || members[i].Value.Kind() != doc.KindObject {
		return nil, false
	}
	if len(path) > 1 {
		var inner []doc.Member
		for name, v := range members[i].Value.Members() {
			inner = append(inner, doc.Member{Name: name, Value: v})
		}
		if inner, ok = setMember(inner, path[1:min(len(path), doc.MaxDepth+2)], value); !ok {
			return nil, false
		}
		value = doc.NewObject(inner).JSON()
	}
	members[i].Value = value
	return members, true
}
