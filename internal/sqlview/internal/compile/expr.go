package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"asof/internal/sqlview/internal/function"
)

// term is a compiled expression. Its SQL can stand as an operand.
type term struct {
	sql       string
	kind      Kind
	collation string    // as the user chose it, with its keyword
	reads     []*column // what its value depends on

	// These are set where the expression is no more than that.
	name    string
	column  *column
	origin  *column // of a scan, perhaps by way of subqueries
	literal *Literal
	// isComputed marks arithmetic, which is never a year.
	isComputed bool
}

func sqlOf(terms []term) []string { return each(terms, func(t term) string { return t.sql }) }

func boolean(sql string) term { return term{sql: "(" + sql + ")", kind: Boolean} }

func negated(not bool, t term) term {
	if not {
		return boolean("NOT " + t.sql)
	}
	return t
}

func (c *compiler) exprs(list []ast.Expr, s *scope) []term {
	return each(list, func(n ast.Expr) term { return c.expr(n, s) })
}

// maxSize bounds a compiled expression, in bytes. An operand that is written twice doubles it at each level.
const maxSize = 64 << 20

func (c *compiler) expr(n ast.Expr, s *scope) term {
	start := len(c.reads)
	t := c.node(n, s)
	if len(t.sql) > maxSize {
		return c.fail(invalid("the query nests BETWEEN, CASE, IN, nullif or max too deeply").Hint("give the inner ones names, in a subquery"))
	}
	t.reads = c.reads[start:len(c.reads):len(c.reads)]
	return t
}

func (c *compiler) node(n ast.Expr, s *scope) term {
	switch n := n.(type) {
	case *ast.Literal:
		return c.literal(n)
	case *ast.Ident, *ast.QualifiedRef:
		return c.reference(n, s)
	case *ast.ParenExpr:
		return c.expr(n.X, s)
	case *ast.CollateExpr:
		t, collation := c.expr(n.X, s), " COLLATE "+quoteName(n.Name.Name)
		return term{sql: "(" + t.sql + collation + ")", kind: t.kind, collation: collation}
	case *ast.UnaryExpr:
		return c.unary(n, s)
	case *ast.BinaryExpr:
		return c.binary(n, s)
	case *ast.IsExpr:
		return negated(n.Not != n.Distinct, c.is(n, s))
	case *ast.NullCheckExpr:
		return negated(n.Test != ast.TestIsNull, boolean(c.expr(n.X, s).sql+" IS NULL"))
	case *ast.BetweenExpr:
		x := c.row(n.X, s)
		return negated(n.Not, boolean(c.compareRows(x, ">=", c.row(n.Lo, s)).sql+" AND "+c.compareRows(x, "<=", c.row(n.Hi, s)).sql))
	case *ast.InExpr:
		return negated(n.Not, c.in(n, s))
	case *ast.LikeExpr:
		sql := c.expr(n.X, s).sql + " " + n.Op.Name + " " + c.expr(n.Y, s).sql
		if n.Escape != nil {
			sql += " ESCAPE " + c.expr(n.Escape, s).sql
		}
		return negated(n.Not, boolean(sql))
	case *ast.CaseExpr:
		return c.cases(n, s)
	case *ast.CastExpr:
		return c.cast(n, s)
	case *ast.FuncCall:
		return c.call(n, s)
	case *ast.ExistsExpr:
		return boolean("EXISTS (" + c.subquery(n.Select, s).sql + ")")
	case *ast.SubqueryExpr:
		inner := c.subquery(n.Select, s)
		if len(inner.results) != 1 {
			return c.fail(invalid("a subquery that stands for a value has one column, and not %d", len(inner.results)))
		}
		return term{sql: "(" + inner.sql + ")", kind: inner.results[0].kind}
	}
	return c.fail(invalid("%s cannot stand for a value here", c.text(n)))
}

func (c *compiler) subquery(n *ast.SelectStmt, s *scope) relation {
	c.reads = append(c.reads, &column{}) // of no item, so that it is never taken for a constant
	return c.statement(n, &scope{parent: s}, nil)
}

func (c *compiler) literal(n *ast.Literal) term {
	switch n.Kind {
	case ast.LitNull:
		return term{sql: "NULL"}
	case ast.LitString:
		return term{sql: n.Raw, kind: Text, literal: &Literal{Text: n.Value}}
	case ast.LitBlob:
		return term{sql: n.Raw, kind: Unknown}
	case ast.LitInteger, ast.LitFloat:
		t := term{sql: n.Raw, kind: Number}
		if function.NumberOf(n.Raw) != nil {
			t.literal = &Literal{Text: n.Raw, IsNumber: true}
		}
		return t
	}
	return c.fail(function.ClockError())
}

// isLongInteger reports whether a term is an integer that SQLite would round to a float.
func (t term) isLongInteger() bool {
	if t.literal == nil || !t.literal.IsNumber || strings.ContainsAny(t.literal.Text, ".eE") {
		return false
	}
	_, err := strconv.ParseInt(t.literal.Text, 10, 64)
	return err != nil
}

// condition compiles an expression that is to be true or false.
func (c *compiler) condition(n ast.Expr, s *scope) string {
	return c.converted(function.Condition, c.expr(n, s))
}

func (c *compiler) unary(n *ast.UnaryExpr, s *scope) term {
	if n.Op == ast.OpNot {
		return boolean("NOT " + c.condition(n.X, s))
	}
	x := c.expr(n.X, s)
	switch n.Op {
	case ast.OpPlus:
		return term{sql: "(+" + x.sql + ")", kind: x.kind, collation: x.collation}
	case ast.OpMinus:
		return term{sql: "(-" + c.number(x) + ")", kind: Number}
	default:
		return term{sql: "(~" + c.integer(x) + ")", kind: Number}
	}
}

func (c *compiler) integer(t term) string {
	if t.origin != nil && t.column == t.origin && t.origin.spec().IsInteger {
		return t.sql
	}
	return c.converted(function.Integer, t)
}

func (c *compiler) binary(n *ast.BinaryExpr, s *scope) term {
	op := " " + n.Op.String() + " "
	switch n.Op {
	case ast.OpAnd, ast.OpOr:
		return boolean(c.condition(n.X, s) + op + c.condition(n.Y, s))
	case ast.OpEq, ast.OpNe, ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe:
		return c.compareRows(c.row(n.X, s), n.Op.String(), c.row(n.Y, s))
	}
	if n.Op == ast.OpSub && function.IsDay(c.text(n)) {
		return c.fail(invalid("%s without quotes is a subtraction", c.text(n)).Hint("a time goes in quotes, as in '%s'", c.text(n)))
	}
	x, y := c.expr(n.X, s), c.expr(n.Y, s)
	switch n.Op {
	case ast.OpConcat:
		return term{sql: "(" + x.sql + op + y.sql + ")", kind: Text}
	case ast.OpPtr, ast.OpPtr2:
		return term{sql: "(" + x.sql + op + y.sql + ")", kind: Unknown}
	case ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv:
		return term{sql: "(" + c.number(x) + op + c.number(y) + ")", kind: Number, isComputed: true}
	default:
		return term{sql: "(" + c.integer(x) + op + c.integer(y) + ")", kind: Number, isComputed: true}
	}
}

func (c *compiler) is(n *ast.IsExpr, s *scope) term {
	if word, ok := withoutParentheses(n.Y).(*ast.Ident); ok && isTruthWord(word) {
		if y := c.expr(word, s); y.name == "" { // and so no column
			return boolean(c.condition(n.X, s) + " IS " + y.sql)
		}
	}
	return c.compareRows(c.row(n.X, s), "IS", c.row(n.Y, s))
}

func (c *compiler) cases(n *ast.CaseExpr, s *scope) term {
	var operand row
	if n.Operand != nil {
		operand = c.row(n.Operand, s)
	}
	var branches []term
	var sql strings.Builder
	branch := func(keywords string, value ast.Expr) {
		t := c.expr(value, s)
		branches = append(branches, t)
		sql.WriteString(keywords + t.sql)
	}
	for _, when := range n.Whens {
		if n.Operand != nil {
			branch(" WHEN "+c.compareRows(operand, "=", c.row(when.When, s)).sql+" THEN ", when.Then)
		} else {
			branch(" WHEN "+c.condition(when.When, s)+" THEN ", when.Then)
		}
	}
	if n.Else != nil {
		branch(" ELSE ", n.Else)
	}
	return term{sql: "CASE" + sql.String() + " END", kind: kindOfAll(branches)}
}

// cast goes by the same parts of a type's name as SQLite does, for which all that it does not know are numbers.
func (c *compiler) cast(n *ast.CastExpr, s *scope) term {
	x, name := c.expr(n.X, s), ""
	if n.Type != nil {
		name = strings.ToUpper(n.Type.Name)
	}
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	as := func(operand, sqlType string, kind Kind) term {
		return term{sql: "CAST(" + operand + " AS " + sqlType + ")", kind: kind, collation: x.collation}
	}
	switch {
	case has("DATE", "TIME", "INTERVAL"):
		return c.fail(invalid("SQLite has no type %s, and would make the number 2024 of '2024-03-01'", name).
			Hint("text compares with a time as a time; date(x), datetime(x) and try_time(x) spell one"))
	case has("INT"):
		return as(c.number(x), "INTEGER", Number)
	case has("CHAR", "CLOB", "TEXT", "STRING") && x.kind.isTime():
		return as(x.sql, "TEXT", x.kind)
	case has("CHAR", "CLOB", "TEXT", "STRING"):
		return as(x.sql, "TEXT", Text)
	case has("BLOB"):
		return as(x.sql, "BLOB", Unknown)
	case has("REAL", "FLOA", "DOUBLE"), has("DEC") && len(n.Type.Args) == 0:
		return as(c.number(x), "REAL", Number)
	case has("BOOL"):
		return boolean(c.converted(function.Condition, x) + " <> 0")
	case n.Type != nil && len(n.Type.Args) > 0: // a precision, and a scale that is 0 unless given
		scale := "0"
		if len(n.Type.Args) > 1 {
			scale = n.Type.Args[1]
		}
		return term{sql: call(function.Round, c.number(x), scale), kind: Number}
	}
	return as(c.number(x), "NUMERIC", Number)
}

func withoutParentheses(n ast.Expr) ast.Expr {
	for {
		inner, ok := n.(*ast.ParenExpr)
		if !ok {
			return n
		}
		n = inner.X
	}
}

// withoutCollation takes x COLLATE nocase apart.
func withoutCollation(n ast.Expr) (bare ast.Expr, collation string) {
	n = withoutParentheses(n)
	if collate, ok := n.(*ast.CollateExpr); ok {
		bare, _ = withoutCollation(collate.X)
		return bare, " COLLATE " + quoteName(collate.Name.Name)
	}
	return n, ""
}
