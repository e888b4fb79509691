package proptest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// object is a state, a patch or a row of output. As a state, nil is absent.
// Numbers are json.Number, so they keep their digits.
type object = map[string]any

func same(a, b any) bool { return reflect.DeepEqual(a, b) }

// merged applies a patch as in RFC 7396, and leaves its arguments as they are.
func merged(target, patch object) object {
	result := object{}
	maps.Copy(result, target)
	for name, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(result, name)
		case object:
			inner, _ := result[name].(object)
			result[name] = merged(inner, value)
		default:
			result[name] = value
		}
	}
	return result
}

// joined returns the fields of both objects.
func joined(a, b object) object {
	result := object{}
	maps.Copy(result, a)
	maps.Copy(result, b)
	return result
}

// keeping returns a row with only the columns that pass a test.
func keeping(row object, keep func(name string) bool) object {
	result := maps.Clone(row)
	maps.DeleteFunc(result, func(name string, _ any) bool { return !keep(name) })
	return result
}

func isData(name string) bool { return !strings.HasPrefix(name, "_") }

// stateOf returns the state that a row shows.
func stateOf(row object) object {
	if row["_ended"] == true {
		return nil
	}
	return keeping(row, isData)
}

func idOf(row object) string { return row["_id"].(string) }

// idsAndData leaves out when and how rows came to be.
func idsAndData(rows []object) []object {
	return mapped(rows, func(row object) object { return joined(stateOf(row), object{"_id": row["_id"]}) })
}

func without(rows []object, names ...string) []object {
	return mapped(rows, func(row object) object {
		return keeping(row, func(name string) bool { return !slices.Contains(names, name) })
	})
}

func mapped[T, U any](list []T, f func(T) U) []U {
	result := make([]U, len(list))
	for i, item := range list {
		result[i] = f(item)
	}
	return result
}

func filtered[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// spelling returns a value as a cell, or as the operand of a filter.
func spelling(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func jsonLines(rows []object) string {
	return strings.Join(mapped(rows, func(row object) string { return toJSON(row) + "\n" }), "")
}

func decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// values parses the items of a JSON array, given without its brackets.
func values(items string) (list []any) {
	if err := decode("["+items+"]", &list); err != nil {
		panic(err)
	}
	return list
}
