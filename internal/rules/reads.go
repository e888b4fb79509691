package rules

import (
	"strings"

	"github.com/itchyny/gojq"
)

// fieldSet is a set of top-level names. The nil set has every name.
type fieldSet map[string]bool

func (s fieldSet) has(name string) bool { return s == nil || s[name] }

// fieldsRead returns the fields on which a program's results can depend.
func fieldsRead(query *gojq.Query) fieldSet {
	if read := (fieldSet{}); read.addQueries(query) {
		return read
	}
	return nil
}

// addQueries adds the fields that queries take from their input. It reports
// false if one of them might use its input in any other way.
func (s fieldSet) addQueries(queries ...*gojq.Query) bool {
	for _, q := range queries {
		if q != nil && !s.addQuery(q) {
			return false
		}
	}
	return true
}

func (s fieldSet) addQuery(q *gojq.Query) bool {
	if len(q.FuncDefs) > 0 || len(q.Patterns) > 0 {
		return false
	}
	switch q.Op {
	case 0:
		return q.Term != nil && s.addTerm(q.Term)
	case gojq.OpPipe:
		if t := q.Left.Term; t != nil && t.Func != nil && signature(t.Func) == "select/1" && len(t.SuffixList) == 0 {
			return s.addQueries(t.Func.Args[0], q.Right)
		}
		return s.addQuery(q.Left)
	case gojq.OpComma, gojq.OpAlt, gojq.OpAnd, gojq.OpOr,
		gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv, gojq.OpMod,
		gojq.OpEq, gojq.OpNe, gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe:
		return s.addQueries(q.Left, q.Right)
	default:
		return false
	}
}

func (s fieldSet) addTerm(t *gojq.Term) bool {
	for _, suffix := range t.SuffixList {
		if i := suffix.Index; i != nil && (!s.addQueries(i.Start, i.End) || i.Str != nil && i.Str.Queries != nil) {
			return false
		}
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeIndex:
		return s.addName(indexName(t.Index))
	case gojq.TermTypeString:
		return s.addQueries(t.Str.Queries...)
	case gojq.TermTypeQuery:
		return s.addQuery(t.Query)
	case gojq.TermTypeArray:
		return s.addQueries(t.Array.Query)
	case gojq.TermTypeObject:
		return s.addObject(t.Object)
	case gojq.TermTypeIf:
		return t.If.Else != nil && len(t.If.Elif) == 0 && s.addQueries(t.If.Cond, t.If.Then, t.If.Else)
	default:
		return false
	}
}

func (s fieldSet) addObject(object *gojq.Object) bool {
	for _, member := range object.KeyVals {
		name, ok := memberName(member)
		if !ok || !s.addQueries(member.Val) {
			return false
		}
		if member.Val == nil && !strings.HasPrefix(member.Key, "$") {
			s[name] = true
		}
	}
	return true
}

func (s fieldSet) addName(name string, isKnown bool) bool {
	s[name] = true
	return isKnown
}
