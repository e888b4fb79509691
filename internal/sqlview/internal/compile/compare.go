package compile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/sqlview/internal/function"
)

// comparison says how to compare two terms: each side may first go through a
// function, and a third may take the place of SQLite's own comparison.
type comparison struct{ left, right, by string }

func (how comparison) flipped() comparison { return comparison{how.right, how.left, how.by} }

func isEquality(op string) bool { return op == "=" || op == "<>" || op == "IS" }

// comparisonOf is the one rule for all that compares: operators, IN, BETWEEN, CASE, nullif and USING.
func (c *compiler) comparisonOf(a term, op string, b term) comparison {
	switch {
	case a.kind == Null || b.kind == Null || a.kind.isNumeric() && b.kind.isNumeric():
		return comparison{}
	case a.kind == Time && b.kind == Time && isEquality(op):
		return comparison{}
	case a.kind.isTime() || b.kind.isTime():
		c.checkTimeOperand(a)
		c.checkTimeOperand(b)
		return comparison{left: function.Instant, right: function.Instant}
	case a.kind.isNumeric():
		return c.withNumber(b, op, a).flipped()
	case b.kind.isNumeric():
		return c.withNumber(a, op, b)
	case a.literal != nil:
		return betweenTexts(b, op, a).flipped()
	}
	return betweenTexts(a, op, b)
}

// checkTimeOperand refuses 2024-1-31 without its quotes, which would be the year 1992.
func (c *compiler) checkTimeOperand(t term) {
	if t.isComputed {
		c.fail(invalid("the query takes the result of arithmetic as a time").Hint("a time goes in quotes, as in '2024-03-01'"))
	}
}

// withNumber compares what may be text with a number. A word is unequal to every number, and neither less nor greater.
func (c *compiler) withNumber(text term, op string, number term) comparison {
	switch {
	case isEquality(op) && number.kind == Boolean:
		return comparison{left: function.Truth}
	case isEquality(op):
		return comparison{left: function.Key}
	case text.literal != nil && !text.spellsNumber():
		c.fail(invalid("the query compares a number with %s, which is no number", fault.Quote(text.literal.Text)))
	}
	return comparison{by: function.Compare}
}

func (t term) spellsNumber() bool { return function.NumberOf(t.literal.Text) != nil }

// spellsDay reports whether a term is a literal such as '2024-03-01', with which dates in the data compare as times.
func (t term) spellsDay() bool {
	return t.literal != nil && function.IsDay(t.literal.Text)
}

// spellsClock reports whether a term is a literal such as '9:00', with which times of day compare as such.
func (t term) spellsClock() bool {
	return t.literal != nil && function.IsClock(t.literal.Text)
}

// refusingDates returns a term that refuses its dates if it is compared with a literal such as 'now' or '2024/03/01'.
func (t term) refusingDates(others ...term) term {
	if t.kind != Text && !t.kind.isLoose() || t.collation != "" {
		return t
	}
	i := slices.IndexFunc(others, func(other term) bool {
		return other.literal != nil && other.kind == Text && function.IsMisspeltTime(other.literal.Text)
	})
	if i >= 0 && !t.isID() {
		t.sql, t.column = call(function.Undated, t.sql, others[i].sql), nil
	}
	return t
}

func (t term) isID() bool { return t.origin != nil && t.origin.isID() }

// betweenTexts compares two terms that may both be text. If only one is a literal, that is b.
func betweenTexts(a term, op string, b term) comparison {
	mayBeNumbers := (a.kind.isLoose() || b.kind.isLoose()) && (b.literal == nil || b.spellsNumber())
	collated := a.collation != "" || b.collation != ""
	switch {
	case collated && (a.kind.isLoose() || b.kind.isLoose()):
		return comparison{left: function.Text, right: function.Text}
	case mayBeNumbers && isEquality(op):
		return comparison{by: function.Equal}
	case mayBeNumbers && a.kind == Mixed && b.literal != nil && b.kind == Text: // so that a word is not greater than '1000'
		return comparison{right: function.Key, by: function.Compare}
	case mayBeNumbers:
		return comparison{by: function.Compare}
	case collated || a.isID() || b.isID():
		return comparison{}
	case b.spellsClock() && isEquality(op):
		return comparison{left: function.Clock, right: function.Clock, by: function.CompareText}
	case b.spellsClock():
		return comparison{left: function.Clock, right: function.Clock, by: function.Compare}
	case b.spellsDay() && isEquality(op):
		return comparison{by: function.CompareText}
	case b.spellsDay():
		return comparison{left: function.Dated, right: function.Dated, by: function.CompareText}
	case isEquality(op):
		return comparison{}
	case a.kind.isLoose():
		return comparison{by: function.Compare}
	case b.literal == nil || instant.StartsWithYear(b.literal.Text) || instant.IsForeignDate(b.literal.Text):
		return comparison{by: function.CompareText}
	}
	return comparison{}
}

func (c *compiler) compare(a term, op string, b term) term {
	a, b = a.keepingDigits(b), b.keepingDigits(a)
	a, b = a.refusingDates(b), b.refusingDates(a)
	how := c.comparisonOf(a, op, b)
	left, right := call(how.left, a.sql), call(how.right, b.sql)
	if how.by == "" {
		if how.left == function.Text {
			left += cmp.Or(a.collation, b.collation) // which a function's result has lost
		}
		return boolean(left + " " + op + " " + right)
	}
	order := call(how.by, left, right)
	if how.by == function.Equal {
		order = "(NOT " + order + ")"
	}
	if op == "IS" {
		return boolean(call("coalesce", order+" = 0", a.sql+" IS "+b.sql))
	}
	return boolean(order + " " + op + " 0")
}

// keepingDigits makes text of a long integer that is compared with what may be another, as those are text in a table too.
func (t term) keepingDigits(other term) term {
	if !t.isLongInteger() || other.kind.isNumeric() {
		return t
	}
	return term{sql: "'" + t.sql + "'", kind: Decimal, literal: &Literal{Text: t.sql}}
}

// row is an operand of a comparison: one value, or several as in (a, b) < (1, 2).
type row struct {
	terms []term
	from  string // the subquery whose columns those are, if any
}

func (c *compiler) row(n ast.Expr, s *scope) row {
	switch n := withoutParentheses(n).(type) {
	case *ast.VectorExpr:
		return row{terms: c.exprs(n.List, s)}
	case *ast.SubqueryExpr:
		start := len(c.reads)
		inner := c.subquery(n.Select, s)
		if len(inner.results) == 1 {
			return row{terms: []term{{sql: "(" + inner.sql + ")", kind: inner.results[0].kind, reads: c.reads[start:]}}}
		}
		return inner.row()
	}
	return row{terms: []term{c.expr(n, s)}}
}

func (r relation) row() row { return row{each(r.results, result.byName), r.sql} }

// through returns a row in parentheses, with a function around each of its values.
func (r row) through(functions ...string) string {
	values := make([]string, len(r.terms))
	for i, t := range r.terms {
		values[i] = call(functions[i], t.sql)
	}
	switch {
	case r.from == "":
		return "(" + strings.Join(values, ", ") + ")"
	case strings.Join(functions, "") == "":
		return "(" + r.from + ")"
	}
	return "(SELECT " + strings.Join(values, ", ") + " FROM (" + r.from + "))"
}

func (c *compiler) compareRows(a row, op string, b row) term {
	if len(a.terms) == 1 && len(b.terms) == 1 {
		return c.compare(a.terms[0], op, b.terms[0])
	}
	if a.from != "" || b.from != "" || len(a.terms) != len(b.terms) {
		return c.compareSeveral(a, op, b, op)
	}
	x, y := a.terms[0], b.terms[0]
	rest := c.compareRows(row{terms: a.terms[1:]}, op, row{terms: b.terms[1:]}).sql
	switch op {
	case "=", "IS":
		return boolean(c.compare(x, op, y).sql + " AND " + rest)
	case "<>":
		return boolean(c.compare(x, op, y).sql + " OR " + rest)
	}
	return boolean("CASE WHEN " + c.compare(x, "=", y).sql + " THEN " + rest + " ELSE " + c.compare(x, op, y).sql + " END")
}

// compareSeveral has SQLite compare the rows of a subquery, so that only their values can be converted.
func (c *compiler) compareSeveral(a row, op string, b row, sqlOperator string) term {
	if len(a.terms) != len(b.terms) {
		return c.fail(invalid("the query compares %s with %d", fault.Count(len(a.terms), "value"), len(b.terms)))
	}
	var left, right []string
	for i := range a.terms {
		how := c.comparisonOf(a.terms[i], op, b.terms[i])
		switch how.by {
		case function.Equal:
			how.left, how.right = function.Exact, function.Exact
		case function.Compare:
			c.fail(invalid("the row of a subquery cannot be ordered where it may have a number on one side and text on the other").
				Hint("compare its columns one by one"))
		}
		left, right = append(left, how.left), append(right, how.right)
	}
	return boolean(a.through(left...) + " " + sqlOperator + " " + b.through(right...))
}

func (c *compiler) in(n *ast.InExpr, s *scope) term {
	x, statement := c.row(n.X, s), n.Select
	if n.Table != nil {
		table := &ast.TableRef{Name: n.Table, Args: n.Args, HasArgs: n.HasArgs}
		statement = &ast.SelectStmt{Cores: []ast.SelectCore{&ast.SelectQuery{Columns: []*ast.ResultColumn{{Expr: &ast.Star{}}}, From: []*ast.TableRef{table}}}}
	}
	if statement != nil {
		set := c.subquery(statement, s).row()
		if len(x.terms) != 1 || len(set.terms) != 1 {
			return c.compareSeveral(x, "=", set, "IN")
		}
		return c.inSet(x.terms[0], set.terms[0], func(f string) string { return set.through(f) })
	}
	list := each(n.List, func(e ast.Expr) row { return c.row(e, s) })
	needsOwnRule := func(r row) bool {
		return len(r.terms) > 1 || r.terms[0].spellsDay() || r.terms[0].spellsClock() || r.terms[0].isLongInteger()
	}
	if len(x.terms) > 1 || slices.ContainsFunc(list, needsOwnRule) {
		return anyOf(each(list, func(r row) term { return c.compareRows(x, "=", r) }))
	}
	return c.inList(x.terms[0], each(list, func(r row) term { return r.terms[0] }))
}

func (c *compiler) inList(x term, list []term) term {
	member := term{kind: kindOfAll(list), isComputed: slices.ContainsFunc(list, func(t term) bool { return t.isComputed })}
	return c.inSet(x.refusingDates(list...), member, func(f string) string {
		return "(" + strings.Join(each(list, func(t term) string { return call(f, t.sql) }), ", ") + ")"
	})
}

// inSet tests whether x is in a set, which gives its members through a function.
func (c *compiler) inSet(x, member term, set func(function string) string) term {
	how := c.comparisonOf(x, "=", member)
	if how.by != function.Equal {
		return boolean(call(how.left, x.sql) + " IN " + set(how.right))
	}
	// A + takes away the affinity by which SQLite would convert the other side.
	tests := []term{boolean(call("+", x.sql) + " IN " + set("+"))}
	if member.kind != Text {
		tests = append(tests, boolean(call(function.Key, x.sql)+" IN "+set("+")))
	}
	if x.kind != Text {
		tests = append(tests, boolean(call("+", x.sql)+" IN "+set(function.Key)))
	}
	return anyOf(tests)
}

// anyOf joins tests with OR, in a balanced tree as SQLite limits the depth.
func anyOf(tests []term) term {
	switch len(tests) {
	case 0:
		return boolean("0")
	case 1:
		return tests[0]
	}
	return boolean(anyOf(tests[:len(tests)/2]).sql + " OR " + anyOf(tests[len(tests)/2:]).sql)
}
