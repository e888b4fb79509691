package compile

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"asof/internal/sqlview/internal/function"
)

// result is a column of a SELECT.
type result struct {
	term             // whose name is that of the column in an answer
	innerName string // its name where the SELECT is a subquery
	sqlName   string
	isAliased bool
}

// byName returns the term by which the rest of a SELECT refers to a result.
func (r result) byName() term {
	return term{sql: r.sqlName, kind: r.kind, collation: r.collation, origin: r.origin, name: r.name}
}

// relation is a compiled statement.
type relation struct {
	sql     string
	results []result
}

// core is one SELECT or VALUES of a statement. Its results are written last, as the others may call for a conversion.
type core struct {
	head, tail string
	results    []result
	scope      *scope
	isValues   bool // so that the head is all of it
}

func (k *core) sql() string {
	if k.isValues {
		return k.head
	}
	return k.head + strings.Join(each(k.results, func(r result) string { return r.sql + " AS " + r.sqlName }), ", ") + k.tail
}

// statement compiles a SELECT. If it is that of a CTE, which may refer to itself, that is self.
func (c *compiler) statement(n *ast.SelectStmt, outer *scope, self *cte) relation {
	s := outer
	if n.With != nil {
		s = c.with(n.With, outer)
	}
	cores := make([]*core, len(n.Cores))
	for i, arm := range n.Cores {
		switch arm := arm.(type) {
		case *ast.SelectQuery:
			if i < len(cores)-1 && (arm.OrderBy != nil || arm.Limit != nil) {
				c.fail(invalid("ORDER BY and LIMIT come after the last %s, and not before it", n.Ops[i].Op))
			}
			cores[i] = c.core(arm, s, len(cores) == 1)
		case *ast.ValuesClause:
			cores[i] = c.values(arm, s)
		}
		if len(cores[i].results) != len(cores[0].results) {
			c.fail(invalid("the SELECTs on either side of %s do not have the same number of columns", n.Ops[i-1].Op))
			return relation{"", cores[0].results}
		}
		if i == 0 && self != nil && self.results == nil {
			self.results = cores[0].results
		}
	}
	results := combinedResults(cores)
	var tail string
	if last, ok := n.Cores[len(cores)-1].(*ast.SelectQuery); ok {
		if len(cores) > 1 {
			tail = clause("ORDER BY", each(last.OrderBy, func(o *ast.OrderingTerm) string { return c.compoundOrder(o, cores, results) })...)
		}
		tail += c.limit(last.Limit, s)
	}
	alignSets(cores, n.Ops, results)
	sql := cores[0].sql()
	for i, op := range n.Ops {
		sql += " " + op.Op
		if op.All {
			sql += " ALL"
		}
		sql += " " + cores[i+1].sql()
	}
	if n.With != nil {
		sql = withClause(s.ctes) + sql
	}
	return relation{sql + tail, results}
}

func combinedResults(cores []*core) []result {
	results := slices.Clone(cores[0].results)
	for _, k := range cores[1:] {
		for i, r := range k.results {
			results[i].kind = results[i].kind.or(r.kind)
			if results[i].origin == nil {
				results[i].origin = r.origin
			}
		}
	}
	return results
}

// alignSets makes equal values the same, as UNION, EXCEPT and INTERSECT need.
// Where the first SELECT has text, numbers become text, and otherwise the other way round.
func alignSets(cores []*core, ops []ast.CompoundOp, results []result) {
	if !slices.ContainsFunc(ops, func(op ast.CompoundOp) bool { return !op.All }) {
		return
	}
	subtracts := slices.ContainsFunc(ops, func(op ast.CompoundOp) bool { return op.Op != "UNION" })
	for i, combined := range results {
		first := cores[0].results[i].kind
		hasNumbers := slices.ContainsFunc(cores, func(k *core) bool { return k.results[i].kind.isNumeric() })
		for _, k := range cores {
			r := k.results[i].term
			if subtracts && hasNumbers && combined.kind.isLoose() && !r.kind.isNumeric() {
				r.sql = call(function.OneWay, r.sql)
			}
			switch {
			case combined.kind == TimeLike:
				r.sql += byTime
			case !combined.kind.isLoose():
			case first == Text && r.kind != Text:
				r.sql = call(function.Text, r.sql)
			case first != Text && !r.kind.isNumeric() && (combined.kind != Unknown || hasNumbers):
				r.sql = call(function.Plain, r.sql)
			}
			k.replace(i, r)
		}
	}
}

// replace puts a term in the place of a result.
func (k *core) replace(i int, t term) {
	if k.isValues && t.sql != k.results[i].sql {
		k.head, k.tail, k.isValues = "SELECT ", " FROM ("+k.head+")", false
	}
	k.results[i].term = t
}

func (c *compiler) values(n *ast.ValuesClause, s *scope) *core {
	k := &core{scope: &scope{parent: s}, isValues: true}
	for i := range n.Rows[0] {
		name := "column" + strconv.Itoa(i+1)
		k.results = append(k.results, result{term: term{sql: name, name: name}, innerName: name, sqlName: name})
	}
	rows := each(n.Rows, func(row []ast.Expr) string {
		terms := c.exprs(row, k.scope)
		for i := range min(len(terms), len(k.results)) {
			k.results[i].kind = k.results[i].kind.or(terms[i].kind)
		}
		return "(" + strings.Join(sqlOf(terms), ", ") + ")"
	})
	k.head = "VALUES " + strings.Join(rows, ", ")
	return k
}

// core compiles a SELECT without its LIMIT, and with its ORDER BY only if it stands alone.
func (c *compiler) core(n *ast.SelectQuery, outer *scope, isAlone bool) *core {
	s := &scope{parent: outer, runsOnce: outer.runsOnce && len(n.From) == 1 && n.From[0].List == nil}
	from := c.from(n.From, s)
	c.chooseCopies(s, outer.runsOnce)
	c.summarize(n, s)
	k := &core{head: "SELECT ", scope: s}
	for _, column := range n.Columns {
		k.results = append(k.results, c.results(column, s)...)
		s.earlier = k.results
	}
	if n.Distinct == ast.DistinctDistinct {
		k.head = "SELECT DISTINCT "
		for i := range k.results {
			k.results[i].sql = k.results[i].grouped()
		}
	}
	s.aliases = slices.Clone(k.results)
	c.joinConditions(from, s)
	tail := clause("WHERE", c.filter(n.Where, s, s.items))
	tail += clause("GROUP BY", each(n.GroupBy, func(e ast.Expr) string { return c.resultOrExpr(e, s, c.ordinal).grouped() })...)
	if n.Having != nil {
		tail += clause("HAVING", c.condition(n.Having, s))
	}
	tail += clause("WINDOW", each(n.Windows, func(w *ast.WindowDef) string { return quoteName(w.Name.Name) + " AS " + c.window(w, s) })...)
	if isAlone {
		tail += clause("ORDER BY", each(n.OrderBy, func(o *ast.OrderingTerm) string {
			return c.resultOrExpr(o.Expr, s, c.resultFor).sorted() + direction(o)
		})...)
	}
	k.tail = clause("FROM", fromSQL(from)) + tail // last, as all the rest says what it needs of the tables
	return k
}

func (c *compiler) results(n *ast.ResultColumn, s *scope) []result {
	star, isStar := n.Expr.(*ast.Star)
	if isStar {
		return each(c.starColumns(star, s), func(col *column) result {
			return result{term: c.read(col), innerName: col.name, sqlName: c.newName("r")}
		})
	}
	r := result{term: c.expr(n.Expr, s), sqlName: c.newName("r"), innerName: c.writtenName(n.Expr)}
	bare, _ := withoutCollation(n.Expr)
	if _, name := columnName(bare); name != nil {
		r.innerName = name.Name
	}
	switch {
	case n.Alias != nil:
		r.name, r.innerName, r.isAliased = n.Alias.Name, n.Alias.Name, true
	case r.name == "":
		r.name = c.writtenName(n.Expr)
	}
	return []result{r}
}

// writtenName returns the name that SQLite gives an expression: its text, up to the next word.
func (c *compiler) writtenName(n ast.Expr) string {
	next, end := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].Pos >= n.End() }), len(c.source)
	if next < len(c.tokens) {
		end = c.tokens[next].Pos
	}
	return strings.TrimSpace(c.source[n.Pos():end])
}

func (c *compiler) starColumns(star *ast.Star, s *scope) []*column {
	columns := s.visible
	if star.Table != nil {
		columns = nil
		for _, it := range s.items {
			if strings.EqualFold(it.name, star.Table.Name) {
				columns = append(columns, it.columns...)
			}
		}
	}
	if len(columns) == 0 {
		c.fail(invalid("there is no table after FROM for %s", c.text(star)))
	}
	return slices.DeleteFunc(slices.Clone(columns), func(col *column) bool { return col.isHidden })
}

func (c *compiler) limit(n *ast.Limit, s *scope) string {
	if n == nil {
		return ""
	}
	sql := " LIMIT " + c.expr(n.Count, s).sql
	if n.Offset != nil {
		sql += " OFFSET " + c.expr(n.Offset, s).sql
	}
	return sql
}
