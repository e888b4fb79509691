package rules

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"asof/internal/doc"
	"asof/internal/fault"
)

// maxSource bounds the recursion of gojq's compiler, which has no limit of its own.
const maxSource = 64 << 10

// Program is a compiled jq program. It is safe for concurrent use.
type Program struct {
	source string
	ranks  map[string]int // of field names, counted from 1 in the order of spelling
	worker *worker
}

// Compile returns the program for a jq text. It refuses one that does not
// compile, or that names the clock, the time zone, the environment or a file.
func Compile(source string) (*Program, error) {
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
	if _, err := gojq.Compile(query); err != nil {
		return nil, badProgram(source, err)
	}
	return &Program{source: source, ranks: rankFields(query), worker: sharedWorker()}, nil
}

// badProgram adds the place to an error of gojq's parser or compiler.
func badProgram(source string, err error) error {
	var at string
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		at = " at " + place(source, syntax.Offset-len(syntax.Token))
	} else if _, missing, ok := strings.Cut(err.Error(), " not defined: "); ok {
		at = locate(source, missing)
	}
	return fault.New(fault.Invalid, "bad jq program%s: %s", at, excerpt(err.Error()))
}

// locate returns " at line…" for the first use of a function ("name/arity"),
// variable or label, or nothing. The syntax tree has no positions, so the text
// is parsed again with each such word renamed to carry its offset.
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
			return " at " + place(source, offset)
		}
	}
	return ""
}

// rankFields numbers the keys of object constructions. Those of an object that
// is the value of a member come last, as they seldom name a field of the result.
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

// Runner runs a program on one state after another, on one goroutine.
type Runner struct {
	program *Program
	trial   *trial // made at first use
}

// NewRunner returns a runner. Several may be in use at once.
func (p *Program) NewRunner() *Runner { return &Runner{program: p} }

// Project maps a state to an object, or to the zero Object if the program gives
// null or no value. It returns a [fault.Invalid] if the program fails, passes a
// limit, or gives anything else that cannot be a state.
func (r *Runner) Project(ctx context.Context, state doc.Object) (doc.Object, error) {
	if ctx.Err() != nil {
		return doc.Object{}, context.Cause(ctx)
	}
	if r.trial == nil {
		var err error
		if r.trial, err = newTrial(r.program.source); err != nil {
			return doc.Object{}, err
		}
	}
	result, err := r.trial.project(state)
	if errors.Is(err, errCostly) {
		return r.program.worker.project(ctx, r.program.source, state)
	}
	return result, err
}
