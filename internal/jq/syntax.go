package jq

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// inspect calls visit for each node of type N in a query, parents first, and
// skips the children of those for which it returns false. Reflection cannot
// overlook a kind of node, as a switch could after an upgrade of gojq.
func inspect[N any](query *gojq.Query, visit func(*N) bool) {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch {
		case v.Kind() == reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i))
			}
		case v.Kind() == reflect.Pointer && !v.IsNil():
			if node, ok := reflect.TypeAssert[*N](v); ok && !visit(node) {
				return
			}
			for _, field := range v.Elem().Fields() {
				walk(field)
			}
		}
	}
	walk(reflect.ValueOf(query))
}

// nodes returns the nodes of type N in a query, parents first.
func nodes[N any](query *gojq.Query) []*N {
	var found []*N
	inspect(query, func(node *N) bool {
		found = append(found, node)
		return true
	})
	return found
}

// uses returns the calls in a query. It also gives {$name} and break $name as calls of $name.
func uses(query *gojq.Query) []*gojq.Func {
	found := nodes[gojq.Func](query)
	for _, member := range nodes[gojq.ObjectKeyVal](query) {
		if strings.HasPrefix(member.Key, "$") {
			found = append(found, &gojq.Func{Name: member.Key})
		}
	}
	for _, term := range nodes[gojq.Term](query) {
		if term.Type == gojq.TermTypeBreak {
			found = append(found, &gojq.Func{Name: term.Break})
		}
	}
	return found
}

// signature returns "name/arity", by which jq tells functions apart.
func signature(f *gojq.Func) string { return f.Name + "/" + strconv.Itoa(len(f.Args)) }

// memberName returns the key of a member of an object construction, unless it is computed.
func memberName(member *gojq.ObjectKeyVal) (string, bool) {
	if member.KeyString != nil {
		return member.KeyString.Str, member.KeyString.Queries == nil
	}
	name, isVariable := strings.CutPrefix(member.Key, "$")
	return name, name != "" && (!isVariable || member.Val == nil)
}

// indexName returns the name that an index looks up, unless it is computed.
func indexName(index *gojq.Index) (string, bool) {
	switch {
	case index.Name != "":
		return index.Name, true
	case index.Str != nil:
		return index.Str.Str, index.Str.Queries == nil
	case index.Start != nil:
		return literalText(index.Start)
	}
	return "", false
}

// literalText returns the text of a query that is a plain string.
func literalText(query *gojq.Query) (string, bool) {
	term := query.Term
	if term == nil || term.Type != gojq.TermTypeString || term.Str.Queries != nil || len(term.SuffixList) > 0 {
		return "", false
	}
	return term.Str.Str, true
}

// call returns the query that calls a function without arguments.
func call(name string) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name}}}
}

// pipe returns the query `left | right`.
func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: right}
}

// bind returns the query `list as [$a, $b] | body`, or without variables just the body.
func bind(list *gojq.Query, variables []string, body *gojq.Query) *gojq.Query {
	if len(variables) == 0 {
		return body
	}
	var pattern gojq.Pattern
	for _, name := range variables {
		pattern.Array = append(pattern.Array, &gojq.Pattern{Name: name})
	}
	return &gojq.Query{Left: list, Patterns: []*gojq.Pattern{&pattern}, Op: gojq.OpPipe, Right: body}
}
