// Package jq runs the jq programs that project states.
//
// One instruction of gojq can allocate gigabytes, overflow the stack or run for
// ever, and only a process can be stopped in the middle of that. So a [Runner]
// sends states, in batches, to a copy of this executable, which ends itself at
// a limit. An executable that uses a Runner must call [ServeIfChild] first.
package jq

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"asof/internal/fault"
)

// maxSource bounds the recursion of gojq's compiler, which has no limit of its own.
const maxSource = 64 << 10

// Program is a compiled jq program. It is safe for concurrent use.
type Program struct {
	source     string
	variables  []Variable
	ranks      map[string]int // of field names, counted from 1 in the order of spelling
	read       []string
	readsWhole bool
}

// Variable is one that gets its values from an [Input].
type Variable struct {
	Name  string // with its $
	Holds Holding
}

// Holding is what a variable holds. A state comes with its id, as _id.
type Holding int

// The holdings.
const (
	OwnID     Holding = iota
	OneState          // or null
	AllStates         // as a list
)

func namesOf(variables []Variable) (names []string) {
	for _, v := range variables {
		names = append(names, v.Name)
	}
	return names
}

// Compile returns the program for a jq text. It refuses one that does not
// compile, or that names the clock, the time zone, the environment or a file.
func Compile(source string, variables ...Variable) (*Program, error) {
	if len(source) > maxSource {
		return nil, fault.New(fault.Invalid, "a jq program of %d bytes is past the limit of %d KiB", len(source), maxSource>>10)
	}
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, badProgram(source, err)
	}
	if err := refuseHost(source, query); err != nil {
		return nil, err
	}
	if _, err := gojq.Compile(query, gojq.WithVariables(namesOf(variables))); err != nil {
		return nil, badProgram(source, err)
	}
	return &Program{source: source, variables: variables, ranks: rankFields(query), read: fieldsRead(query), readsWhole: readsWhole(query)}, nil
}

// badProgram adds the place to an error of gojq's parser or compiler.
func badProgram(source string, err error) error {
	var at string
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		at = " at " + fault.Position(source, syntax.Offset-len(syntax.Token))
	} else if _, missing, ok := strings.Cut(err.Error(), " not defined: "); ok {
		at = locate(source, missing)
	}
	return fault.New(fault.Invalid, "bad jq program%s: %s", at, fault.Excerpt(err.Error()))
}

// locate returns " at line…" for the first use of a function ("name/arity"),
// variable or label, or nothing. The syntax tree has no positions, so the text
// is parsed again with each such word renamed to carry its offset: {now: now}
// becomes {now_at_1: now_at_6}, and only the second turns out to be a call.
func locate(source, used string) string {
	name, arity, _ := strings.Cut(used, "/")
	var marked strings.Builder
	done := 0
	for _, word := range regexp.MustCompile(`\$?\w+`).FindAllStringIndex(source, -1) {
		if source[word[0]:word[1]] == name {
			marked.WriteString(source[done:word[1]] + "_at_" + strconv.Itoa(word[0]))
			done = word[1]
		}
	}
	query, err := gojq.Parse(marked.String() + source[done:])
	if err != nil {
		return ""
	}
	for _, use := range uses(query) {
		mark, ok := strings.CutPrefix(use.Name, name+"_at_")
		if offset, err := strconv.Atoi(mark); ok && err == nil && cmp.Or(arity, "0") == strconv.Itoa(len(use.Args)) {
			return " at " + fault.Position(source, offset)
		}
	}
	return ""
}

// rankFields numbers the keys of object constructions, outer objects first, as
// those name the fields of the result: {b: {c: 1}, a: 1} ranks b, a, c.
func rankFields(query *gojq.Query) map[string]int {
	ranks := map[string]int{}
	for level := []*gojq.Query{query}; len(level) > 0; {
		var values []*gojq.Query
		for _, query := range level {
			inspect(query, func(member *gojq.ObjectKeyVal) bool {
				if name, ok := memberName(member); ok && ranks[name] == 0 {
					ranks[name] = len(ranks) + 1
				}
				values = append(values, member.Val)
				return false
			})
		}
		level = values
	}
	return ranks
}

// FieldOrder sorts the names of result fields into the order in which the
// program's object constructions spell them. Other names follow, by name.
func (p *Program) FieldOrder(names []string) {
	rank := func(name string) int { return cmp.Or(p.ranks[name], len(p.ranks)+1) }
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
	})
}
