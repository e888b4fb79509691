package rules

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// The guards of a trial. All but the first pass their input on.
const (
	giveUp        = "_%giveup"
	chargeOperand = "_%operand"
	chargeSubject = "_%subject"
	chargeFactor  = "_%factor"
)

// The builtins that a trial may call. Leaving one out only makes it slower.
const (
	// These never look inside a value, except by instructions that are counted.
	shallowBuiltins = " all any arrays booleans empty first has isempty iterables last length map not nulls" +
		" numbers objects path recurse scalars select strings type until values while "

	// These take no more time or memory than the square of their operands.
	boundedBuiltins = " IN abs add ascii_downcase ascii_upcase ceil contains del endswith error exp exp10 explode" +
		" fabs flatten floor from_entries fromdate fromdateiso8601 fromjson getpath gmtime group_by implode in" +
		" index indices infinite inside isinfinite isnan join keys limit log log10 log2 ltrim ltrimstr map_values" +
		" max max_by min min_by mktime nan nth pow range reverse rindex round rtrim rtrimstr sort sort_by split" +
		" sqrt startswith strftime strptime to_entries toboolean todate todateiso8601 tojson tonumber tostring" +
		" trim trimstr trunc unique unique_by utf8bytelength walk with_entries "

	// These take a regular expression, as split does when it has two arguments.
	searchingBuiltins = " capture gsub match scan splits sub test "
)

// largestPattern bounds the instructions of a regular expression in a trial.
const largestPattern = 128

// guardCosts rewrites a query to pay for each operand before it is used, and to
// give up before anything whose cost the operands do not bound.
func guardCosts(query *gojq.Query) *gojq.Query {
	guarded := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: query}}

	// All nodes are found first, so that the guards are not themselves guarded.
	var (
		queries  = nodes[gojq.Query](query)
		terms    = nodes[gojq.Term](query)
		texts    = nodes[gojq.String](query)
		indexes  = nodes[gojq.Index](query)
		patterns = nodes[gojq.PatternObject](query)
	)
	for _, q := range queries {
		guardOperator(q)
	}
	for _, term := range terms {
		switch {
		case term.Type == gojq.TermTypeFormat && term.Str == nil:
			guardInput(term, chargeOperand)
		case term.Type == gojq.TermTypeFunc && !strings.HasPrefix(term.Func.Name, "$") && !guardCall(term):
			// Shadowing leaves it to gojq to tell a builtin from the program's own function.
			guarded.FuncDefs = append(guarded.FuncDefs, &gojq.FuncDef{
				Name: term.Func.Name,
				Args: slices.Repeat([]string{"f"}, len(term.Func.Args)),
				Body: call(giveUp),
			})
		}
	}
	for _, text := range texts {
		for _, part := range text.Queries {
			part.Term.Query = charged(part.Term.Query, chargeOperand)
		}
	}
	// An array as an index is searched for, element by element.
	for _, index := range indexes {
		index.Start = charged(index.Start, chargeOperand)
	}
	for _, pattern := range patterns {
		pattern.KeyQuery = charged(pattern.KeyQuery, chargeOperand)
	}
	return guarded
}

func guardOperator(q *gojq.Query) {
	switch q.Op {
	case 0, gojq.OpPipe, gojq.OpComma, gojq.OpAnd, gojq.OpOr, gojq.OpAlt:
	case gojq.OpMul:
		q.Left, q.Right = charged(q.Left, chargeFactor), charged(q.Right, chargeFactor)
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		guard := chargeOperand
		if !isNamedPath(q.Left) {
			guard = giveUp
		}
		update := *q
		update.Right = charged(q.Right, chargeOperand)
		*q = *pipe(call(guard), &update)
	case gojq.OpUpdateMul:
		*q = *call(giveUp)
	default:
		q.Left, q.Right = charged(q.Left, chargeOperand), charged(q.Right, chargeOperand)
	}
}

// guardCall guards the call of a function, if a trial allows a builtin of that name.
func guardCall(term *gojq.Term) (isAllowed bool) {
	f, guard := term.Func, chargeOperand
	switch {
	case isListed(shallowBuiltins, f.Name):
		return true
	case isListed(searchingBuiltins, f.Name) && len(f.Args) > 0, signature(f) == "split/2":
		if guard = chargeSubject; !isSmallSearch(f) {
			guard = giveUp
		}
	case signature(f) == "pick/1":
		if !isNamedPath(f.Args[0]) {
			guard = giveUp
		}
	case !isListed(boundedBuiltins, f.Name):
		return false
	}
	for i, arg := range f.Args {
		f.Args[i] = charged(arg, chargeOperand)
	}
	guardInput(term, guard)
	return true
}

// guardInput passes the input of a term through a guard.
func guardInput(term *gojq.Term, guard string) {
	inner := *term
	inner.SuffixList = nil
	*term = gojq.Term{Type: gojq.TermTypeQuery, Query: pipe(call(guard), &gojq.Query{Term: &inner}), SuffixList: term.SuffixList}
}

// charged passes the results of a query, if there is one, through a guard.
func charged(q *gojq.Query, guard string) *gojq.Query {
	if q == nil {
		return nil
	}
	return pipe(q, call(guard))
}

// isNamedPath reports whether a path is made of names and iteration alone.
// Setting one with an index can make an array of any length.
func isNamedPath(path *gojq.Query) bool {
	for _, q := range nodes[gojq.Query](path) {
		if q.Term == nil && (q.Op != gojq.OpPipe && q.Op != gojq.OpComma || len(q.Patterns) > 0) {
			return false
		}
		if q.Term != nil && q.Term.Type != gojq.TermTypeIdentity && q.Term.Type != gojq.TermTypeIndex && q.Term.Type != gojq.TermTypeQuery {
			return false
		}
	}
	return !slices.ContainsFunc(nodes[gojq.Index](path), func(index *gojq.Index) bool { return index.Start != nil || index.IsSlice })
}

// isSmallSearch reports whether a call spells out a small regular expression
// and its flags. gojq keeps every pair of those that it has ever compiled.
func isSmallSearch(f *gojq.Func) bool {
	for i, arg := range f.Args {
		isReplacement := i == 1 && strings.HasSuffix(f.Name, "sub")
		if _, ok := literalText(arg); !ok && !isReplacement {
			return false
		}
	}
	pattern, _ := literalText(f.Args[0])
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || len(pattern) > largestPattern {
		return false
	}
	compiled, err := syntax.Compile(parsed.Simplify())
	return err == nil && len(compiled.Inst) <= largestPattern
}
