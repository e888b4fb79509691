package proptest

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// The kinds of value, in the order in which they sort.
const (
	booleans = iota
	numbers
	texts
	compounds
)

func kindOf(value any) int {
	switch value.(type) {
	case bool:
		return booleans
	case json.Number:
		return numbers
	case string:
		return texts
	default:
		return compounds
	}
}

// compareValues orders values that are not null. Compounds have no stated
// order, so a field that is sorted by must not have two that differ.
func compareValues(a, b any) int {
	if kindOf(a) != kindOf(b) {
		return cmp.Compare(kindOf(a), kindOf(b))
	}
	switch a := a.(type) {
	case bool:
		return cmp.Compare(toJSON(a), toJSON(b))
	case json.Number:
		x, _ := new(big.Rat).SetString(a.String())
		y, _ := new(big.Rat).SetString(b.(json.Number).String())
		return x.Cmp(y)
	case string:
		return cmp.Compare(a, b.(string))
	default:
		return 0
	}
}

// lookUp returns the value at a dotted path, or nil.
func lookUp(row object, path string) any {
	name, rest, isNested := strings.Cut(path, ".")
	if !isNested {
		return row[name]
	}
	inner, _ := row[name].(object)
	return lookUp(inner, rest)
}

type sortKey struct {
	field                  string
	descending, nullsFirst bool
}

func (k sortKey) String() string {
	text := k.field
	if k.descending {
		text = "-" + text
	}
	if k.nullsFirst {
		text += ":nulls-first"
	}
	return text
}

func (k sortKey) compare(rowA, rowB object) int {
	a, b := lookUp(rowA, k.field), lookUp(rowB, k.field)
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil || b == nil:
		if (a == nil) == k.nullsFirst {
			return -1
		}
		return 1
	case k.descending:
		return compareValues(b, a)
	default:
		return compareValues(a, b)
	}
}

type order []sortKey

func (o order) String() string { return strings.Join(mapped(o, sortKey.String), ",") }

func (o order) compare(a, b object) int {
	for _, key := range o {
		if result := key.compare(a, b); result != 0 {
			return result
		}
	}
	return 0
}

// condition is a --where. Its operand is what the spelling means as a cell.
type condition struct {
	field, operator string
	operand         any
}

func (c condition) String() string { return c.field + c.operator + spelling(c.operand) }

func (c condition) holds(row object) bool {
	value := lookUp(row, c.field)
	if text, isText := value.(string); isText && kindOf(c.operand) == numbers && strings.ContainsAny(c.operator, "<>") {
		if _, spellsNumber := new(big.Rat).SetString(text); spellsNumber {
			value = json.Number(text)
		}
	}
	isComparable := value != nil && c.operand != nil && kindOf(value) == kindOf(c.operand)
	isEqual := value == nil && c.operand == nil || c.operand != nil && value == spelling(c.operand) ||
		isComparable && compareValues(value, c.operand) == 0
	switch c.operator {
	case "=":
		return isEqual
	case "!=":
		return !isEqual
	case "~":
		return isComparable && regexp.MustCompile(c.operand.(string)).MatchString(value.(string))
	default:
		return isComparable && strings.Contains(c.operator, []string{"<", "=", ">"}[1+compareValues(value, c.operand)])
	}
}

// request is the filters and the order of a listing.
type request struct {
	conditions []condition
	order      order
}

func (r request) flags() (flags []string) {
	for _, c := range r.conditions {
		flags = append(flags, "--where", c.String())
	}
	if len(r.order) > 0 {
		flags = append(flags, "--sort", r.order.String())
	}
	return flags
}

// Ties are broken by one of these.
var (
	byID        = sortKey{field: "_id"}
	newestFirst = sortKey{field: "_seq", descending: true}
)

func (r request) totalOrder(tieBreaker sortKey) order {
	return append(slices.Clip(r.order), tieBreaker)
}

// answer filters and sorts all the rows that there are.
func (r request) answer(rows []object, tieBreaker sortKey) []object {
	for _, c := range r.conditions {
		rows = filtered(rows, c.holds)
	}
	return slices.SortedFunc(slices.Values(rows), r.totalOrder(tieBreaker).compare)
}
