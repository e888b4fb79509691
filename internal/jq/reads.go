package jq

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// FieldsRead returns the names that the program looks up, as in .a, ."b", .["c"] and {d}, at any depth.
func (p *Program) FieldsRead() []string { return p.read }

func fieldsRead(query *gojq.Query) (names []string) {
	for _, index := range nodes[gojq.Index](query) {
		if name, ok := indexName(index); ok {
			names = append(names, name)
		}
	}
	for _, member := range nodes[gojq.ObjectKeyVal](query) {
		if name, ok := memberName(member); ok && member.Val == nil {
			names = append(names, name)
		}
	}
	return names
}

// ReadsWhole reports whether the program may compute from more of its input than [Program.FieldsRead].
// So do {sum: add} and map_values(. * 2), and not {sum: (.a + .b | round)} or .a *= 2.
func (p *Program) ReadsWhole() bool { return p.readsWhole }

func readsWhole(query *gojq.Query) bool {
	if isUpdate(query) { // which hands on the other fields as they are
		return passesInput(query.Left) || passesInput(query.Right)
	}
	return passesInput(query)
}

// passesInput reports whether a query may hand its whole input to a function, or give it as a result.
func passesInput(query *gojq.Query) (passes bool) {
	inspect(query, func(q *gojq.Query) bool {
		if q.Op == gojq.OpPipe && len(q.Patterns) == 0 { // the right side sees only what the left gives
			passes = passes || passesInput(q.Left)
			return false
		}
		passes = passes || isUpdate(q) || q.Term != nil && takesInput(q.Term)
		return true
	})
	return passes
}

func isUpdate(q *gojq.Query) bool {
	return slices.Contains([]gojq.Operator{
		gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt,
	}, q.Op)
}

// takesInput is [passesInput] for a term, apart from the queries inside it.
func takesInput(term *gojq.Term) bool {
	switch term.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber, gojq.TermTypeString,
		gojq.TermTypeArray, gojq.TermTypeQuery, gojq.TermTypeTry:
		return false
	case gojq.TermTypeIndex:
		_, isNamed := indexName(term.Index)
		return !isNamed
	case gojq.TermTypeObject:
		return slices.ContainsFunc(term.Object.KeyVals, func(member *gojq.ObjectKeyVal) bool {
			_, isNamed := memberName(member)
			return !isNamed && member.Val == nil
		})
	case gojq.TermTypeUnary:
		return takesInput(term.Unary.Term)
	case gojq.TermTypeFunc:
		return !strings.HasPrefix(term.Func.Name, "$")
	case gojq.TermTypeIf:
		return term.If.Else == nil
	default:
		return true
	}
}
