package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// item is a table after FROM: a scan, a subquery, a CTE or json_each.
type item struct {
	name    string // by which the query refers to it
	alias   string // by which the compiled query does
	columns []*column

	scan      *Scan
	arguments []term  // of a scan that is read where it stands
	inputs    []*item // that its arguments come from, with nil for a subquery

	source   string // of what is no scan
	keys     []Key  // added to it
	takesKey bool

	// comesLater says that SQLite must read it inside the loop over the tables before it.
	comesLater bool
}

// join is an item, or a list of them in parentheses, and how it is joined to those before it.
type join struct {
	node   *ast.TableRef
	item   *item
	nested []*join
	using  [][2]*column
	on     string
}

func (j *join) is(t ast.JoinType) bool { return j.node.Join != nil && j.node.Join.Type&t != 0 }

// from adds some tables to a scope.
func (c *compiler) from(tables []*ast.TableRef, s *scope) []*join {
	start := len(s.visible)
	return each(tables, func(n *ast.TableRef) *join {
		c.checkJoin(n)
		j, border := &join{node: n}, len(s.visible)
		s.keepsUnmatched = s.keepsUnmatched || j.is(ast.JoinRight) || n.List != nil
		if n.List != nil && n.Alias == nil {
			j.nested = c.from(n.List, s)
		} else {
			j.item = c.item(n, s)
			if j.is(ast.JoinRight) && slices.ContainsFunc(j.item.inputs, func(it *item) bool { return slices.Contains(s.items, it) }) {
				c.fail(invalid("%s takes its arguments from the tables on its left, so it has no rows of its own for a RIGHT or FULL JOIN to keep", j.item.name))
			}
			j.item.comesLater = j.is(ast.JoinLeft | ast.JoinCross)
			s.items, s.visible = append(s.items, j.item), append(s.visible, j.item.columns...)
		}
		left, right := s.visible[start:border], slices.Clone(s.visible[border:])
		right = c.merge(j, left, right)
		s.visible = append(s.visible[:border], right...)
		return j
	})
}

// merge pairs the columns of USING or NATURAL, changes those on the left to what their names now stand for, and returns the rest of the right.
func (c *compiler) merge(j *join, left, right []*column) []*column {
	names := each(j.node.Using, func(n *ast.Ident) string { return n.Name })
	if j.is(ast.JoinNatural) {
		for _, col := range right {
			if !col.isHidden && len(named(left, col.name)) > 0 {
				names = append(names, col.name)
			}
		}
	}
	for _, name := range names {
		before, after := named(left, name), named(right, name)
		if len(before) == 0 || len(after) == 0 {
			c.fail(invalid("cannot join using %s, as that column is not on both sides", name))
			continue
		}
		j.using = append(j.using, [2]*column{before[0], after[0]})
		right = slices.DeleteFunc(right, func(col *column) bool { return col == after[0] })
		if j.is(ast.JoinRight) {
			left[slices.Index(left, before[0])] = &column{name: before[0].name, either: []*column{before[0], after[0]}}
		}
	}
	return right
}

func (c *compiler) item(n *ast.TableRef, s *scope) *item {
	it := &item{alias: c.newName("t")}
	if n.Name != nil {
		it.name = n.Name.Name.Name
	}
	statement := n.Select
	if n.List != nil { // with an alias, joined tables are one
		statement = &ast.SelectStmt{Cores: []ast.SelectCore{&ast.SelectQuery{Columns: []*ast.ResultColumn{{Expr: &ast.Star{}}}, From: n.List}}}
	}
	w := s.cte(it.name)
	switch {
	case statement != nil:
		// A subquery sees the queries around this one, but not the tables beside it.
		inner := c.statement(statement, &scope{parent: s.parent, runsOnce: s.runsOnce}, nil)
		it.source, it.takesKey = "("+inner.sql+")", true
		it.setResults(inner.results, func(i int) string { return inner.results[i].sqlName })
	case n.Name.Schema != nil && !strings.EqualFold(n.Name.Schema.Name, "main"):
		c.fail(invalid("no such table: %s", c.text(n.Name)).Hint("a name with a dot needs double quotes"))
	case w != nil && !n.HasArgs && n.Name.Schema == nil:
		it.source, it.takesKey = w.sqlName, !w.isOpen
		it.setResults(c.useCTE(w), cteColumn)
	case n.HasArgs && slices.Contains([]string{"json_each", "json_tree", "jsonb_each", "jsonb_tree"}, strings.ToLower(it.name)):
		it.source = call(it.name, sqlOf(c.arguments(it, n.Args, s))...)
		it.setJSONColumns()
	default:
		c.scan(it, n, s)
	}
	if n.Alias != nil {
		it.name = n.Alias.Name
	}
	return it
}

// setResults names the columns of a subquery as SQLite does, where a second x is x:1.
func (it *item) setResults(results []result, sqlName func(int) string) {
	taken := map[string]bool{}
	for i, r := range results {
		name := r.innerName
		for n := 1; taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprint(r.innerName, ":", n)
		}
		taken[strings.ToLower(name)] = true
		it.columns = append(it.columns, &column{name: name, kind: r.kind, collation: r.collation, item: it, sqlName: sqlName(i), origin: r.origin})
	}
}

func (it *item) setJSONColumns() {
	for _, col := range []column{
		{name: "key", kind: Unknown}, {name: "value", kind: Unknown}, {name: "type", kind: Text}, {name: "atom", kind: Unknown},
		{name: "id", kind: Number}, {name: "parent", kind: Number}, {name: "fullkey", kind: Text}, {name: "path", kind: Text},
		{name: "json", kind: Unknown, isHidden: true}, {name: "root", kind: Text, isHidden: true},
	} {
		col.item, col.sqlName = it, quoteName(col.name)
		it.columns = append(it.columns, &col)
	}
}

const rowid = "rowid"

func (c *compiler) scan(it *item, n *ast.TableRef, s *scope) {
	table, err := c.catalog.Table(it.name, n.HasArgs)
	if err != nil {
		c.fail(err)
		return
	}
	if len(n.Args) < table.MinArguments || len(n.Args) > table.MaxArguments {
		c.fail(invalid("%s is used as %s", it.name, table.Usage))
	}
	it.arguments = c.arguments(it, n.Args, s)
	for _, t := range it.arguments {
		c.checkTimeOperand(t)
	}
	it.scan = &Scan{Table: table, Name: c.newName("v")}
	it.scan.Repeats = it.inputs != nil && !slices.Contains(it.inputs, nil)
	c.scans = append(c.scans, it.scan)
	for i, spec := range table.Columns {
		if !spec.OnlyByName || c.mentions[strings.ToLower(spec.Name)] {
			it.columns = append(it.columns, &column{name: spec.Name, kind: spec.Kind, item: it, index: i, sqlName: Output{Values, i}.Name()})
		}
	}
	if c.mentions[rowid] && len(named(it.columns, rowid)) == 0 {
		it.columns = append(it.columns, &column{name: rowid, kind: Number, isHidden: true, item: it, index: -1, sqlName: rowid})
	}
}

// chooseCopies has a scan copied if SQLite may read it more than once, and its rows are the same each time.
// The first table is read once if all the others take their arguments from it, as in a point-in-time join.
func (c *compiler) chooseCopies(s *scope, runsOnce bool) {
	for i, it := range s.items {
		isIndependent := func(other *item) bool { return !slices.Contains(other.inputs, it) }
		drives := i == 0 && runsOnce && !s.keepsUnmatched && !slices.ContainsFunc(s.items[1:], isIndependent)
		if it.scan != nil && it.inputs == nil && !drives {
			it.scan.Copy, it.scan.Arguments = c.newName("s"), sqlOf(it.arguments)
		}
	}
}

// arguments compiles those of a table, and notes where they come from.
func (c *compiler) arguments(it *item, args []ast.Expr, s *scope) []term {
	start := len(c.reads)
	terms := c.exprs(args, s)
	for _, col := range c.reads[start:] {
		it.inputs = append(it.inputs, col.item)
	}
	return terms
}

// joinConditions compiles what the joins have after ON and USING.
func (c *compiler) joinConditions(joins []*join, s *scope) {
	for _, j := range joins {
		c.joinConditions(j.nested, s)
		// A condition drops rows of all the tables up to an inner join, and only of the last in a left join.
		place := slices.Index(s.items, j.item)
		filtered := s.items[:place+1]
		if j.is(ast.JoinLeft) {
			filtered = filtered[max(place, 0):]
		}
		conditions := each(j.using, func(pair [2]*column) string {
			left, right := c.mention(pair[0]), c.mention(pair[1])
			left.reads, right.reads = pair[:1], pair[1:]
			return c.equate(left, right, s, filtered)
		})
		if j.node.On != nil {
			conditions = append(conditions, c.filter(j.node.On, s, filtered))
		}
		j.on = strings.Join(conditions, " AND ")
	}
}

func fromSQL(joins []*join) (sql string) {
	for i, j := range joins {
		switch {
		case i == 0:
		case j.is(ast.JoinLeft) && j.is(ast.JoinRight):
			sql += " FULL JOIN "
		case j.is(ast.JoinLeft):
			sql += " LEFT JOIN "
		case j.is(ast.JoinRight):
			sql += " RIGHT JOIN "
		case j.is(ast.JoinCross):
			sql += " CROSS JOIN "
		default:
			sql += " JOIN "
		}
		if j.item == nil {
			sql += "(" + fromSQL(j.nested) + ")"
		} else {
			sql += j.item.sql() + " AS " + j.item.alias
		}
		sql += clause("ON", j.on)
	}
	return sql
}

func (it *item) sql() string {
	switch {
	case it.scan != nil && it.scan.Copy != "":
		return it.scan.Copy
	case it.scan != nil && len(it.arguments) > 0:
		return call(it.scan.Name, sqlOf(it.arguments)...)
	case it.scan != nil:
		return it.scan.Name
	case it.keys != nil:
		// The offset keeps SQLite from merging this into the outer query, where it could not index the keys.
		keys := each(it.keys, func(k Key) string { return k.SQL + " AS " + k.Name })
		return "(SELECT *, " + strings.Join(keys, ", ") + " FROM " + it.source + " LIMIT -1 OFFSET 0)"
	}
	return it.source
}
