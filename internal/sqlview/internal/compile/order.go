package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// ordinal returns the index of the result that a number such as the 2 in ORDER BY 2 stands for, or -1.
func (c *compiler) ordinal(n ast.Expr, results []result) int {
	literal, ok := n.(*ast.Literal)
	if !ok || literal.Kind != ast.LitInteger {
		return -1
	}
	number, err := strconv.Atoi(literal.Raw)
	if err != nil || number < 1 || number > len(results) {
		c.fail(invalid("there is no column number %s to group or order by; the SELECT has %d", literal.Raw, len(results)))
		return -1
	}
	return number - 1
}

// resultFor returns the index of the result that a term of ORDER BY names or numbers, or -1. An alias comes first.
func (c *compiler) resultFor(n ast.Expr, results []result) int {
	name, ok := n.(*ast.Ident)
	if !ok {
		return c.ordinal(n, results)
	}
	if i := alias(results, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(results, func(r result) bool { return strings.EqualFold(r.name, name.Name) })
}

// resultOrExpr compiles a term of GROUP BY or ORDER BY, in which find looks for a result.
func (c *compiler) resultOrExpr(n ast.Expr, s *scope, find func(ast.Expr, []result) int) term {
	bare, collation := withoutCollation(n)
	i := find(bare, s.aliases)
	if i < 0 {
		return c.expr(n, s)
	}
	t := s.aliases[i].byName()
	if collation != "" {
		t.sql, t.collation = t.sql+collation, collation
	}
	return t
}

// sortTerms compiles the ORDER BY of a window or an aggregate, which knows no results.
func (c *compiler) sortTerms(terms []*ast.OrderingTerm, s *scope) []string {
	return each(terms, func(n *ast.OrderingTerm) string { return c.expr(n.Expr, s).sorted() + direction(n) })
}

// compoundOrder compiles a term of the ORDER BY after a UNION or the like, which can only be one of the results.
func (c *compiler) compoundOrder(n *ast.OrderingTerm, cores []*core, results []result) string {
	bare, collation := withoutCollation(n.Expr)
	for _, k := range cores {
		i := c.resultFor(bare, k.results)
		if i < 0 {
			earlier := c.err
			sql := c.expr(bare, k.scope).sql
			i, c.err = slices.IndexFunc(k.results, func(r result) bool { return r.sql == sql }), earlier
		}
		if i < 0 {
			continue
		}
		switch r := results[i]; {
		case collation != "":
		case r.kind == Time || r.kind == TimeLike:
			collation = byTime
		case r.mayHoldDates():
			collation = byText
		}
		return strconv.Itoa(i+1) + collation + direction(n)
	}
	return c.fail(invalid("ORDER BY %s does not match any column of the answer", c.text(n.Expr))).sql
}

func direction(n *ast.OrderingTerm) (sql string) {
	if n.Order == ast.SortDesc {
		sql = " DESC"
	}
	return sql + map[ast.NullsOrder]string{ast.NullsFirst: " NULLS FIRST", ast.NullsLast: " NULLS LAST"}[n.Nulls]
}
