// Package field resolves the names that users give for fields, and defines the
// order of rows, which sorts, pages and indexes share.
package field

import (
	"slices"
	"strings"
	"unicode"

	"asof/internal/doc"
	"asof/internal/fault"
)

// Field is a top-level name that the states of a stream have had.
type Field struct {
	Name  string
	Forms doc.Forms
}

// Names returns the names of fields, in order.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// Unite returns the first of each name in some lists, with the forms that it has in any of them.
func Unite(lists ...[]Field) (fields []Field) {
	places := map[string]int{}
	for _, f := range slices.Concat(lists...) {
		if i, ok := places[f.Name]; ok {
			fields[i].Forms |= f.Forms
		} else {
			places[f.Name], fields = len(fields), append(fields, f)
		}
	}
	return fields
}

// Distinct keeps, in place, the first of each name.
func Distinct[T any](items []T, nameOf func(T) string) []T {
	seen := make(map[string]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		isRepeat := seen[nameOf(item)]
		seen[nameOf(item)] = true
		return isRepeat
	})
}

// Fold makes names equal that differ only in letter case and spaces, where a
// space between words may stand for an underscore.
func Fold(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		name = strings.Join(strings.Fields(name), "_")
	}
	return strings.ToLower(name)
}

// Match returns the index of the name, or else of the only one that folds alike, or else -1.
func Match(name string, names []string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	folded := Fold(name)
	isAlike := func(other string) bool { return Fold(other) == folded }
	i := slices.IndexFunc(names, isAlike)
	if slices.ContainsFunc(names[i+1:], isAlike) {
		return -1
	}
	return i
}

// Path returns the path to the value that a name stands for: a top-level field if
// there is one, and otherwise a dotted path into one, as by [Match]. The error for an unknown
// name suggests the nearest of the fields and the other columns.
func Path(name string, fields []Field, others []string) ([]string, error) {
	names := Names(fields)
	for end := len(name); end >= 0; end = strings.LastIndexByte(name[:end], '.') {
		i := Match(name[:end], names)
		switch {
		case i >= 0 && end == len(name):
			return []string{names[i]}, nil
		case i >= 0 && fields[i].Forms&doc.FormNested != 0:
			return append([]string{names[i]}, strings.Split(name[end+1:], ".")...), nil
		}
	}
	known := slices.Concat(names, others)
	return nil, fault.New(fault.Invalid, "there is no field %s", fault.Quote(name)).
		Suggest(name, known).Hint("the fields are %s", fault.List(known))
}
