package compile

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// SQLite groups rows by sorting all of them. So where a SELECT only counts rows and adds
// up integers, a scan does most of that on the way: for SELECT city, sum(value), it gives
// a row for each city in each batch, and SQLite adds up those sums. Rows that are merged
// agree in all that the rest of the query reads, so its joins and conditions stay as they are.

// summarize chooses the item of a SELECT, if there is one, that may give a summary.
func (c *compiler) summarize(n *ast.SelectQuery, s *scope) {
	calls, ok := aggregatesOf(n)
	if !ok || len(calls) == 0 || len(s.items) == 0 || c.mentions[rowid] {
		return
	}
	var chosen *item
	for _, f := range calls {
		name := strings.ToLower(f.Name.Name)
		if name == "min" || name == "max" || name == "count" && (f.Distinct || len(f.Args) == 0) {
			continue
		}
		col := summedColumn(f, s)
		if col == nil || chosen != nil && col.item != chosen {
			return
		}
		chosen = col.item
	}
	if chosen == nil {
		chosen = s.items[len(s.items)-1]
	}
	if chosen.scan != nil {
		s.summarized, chosen.scan.IsSummary = chosen, true
	}
}

// aggregatesOf returns the aggregates of a SELECT, unless a window or a subquery may have a share in them.
func aggregatesOf(n *ast.SelectQuery) (calls []*ast.FuncCall, ok bool) {
	ok = true
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectStmt:
			ok = false
		case *ast.FuncCall:
			ok = ok && node.Over == nil
			if isAggregate(node) {
				calls = append(calls, node)
			}
		}
		return ok
	}
	for _, column := range n.Columns {
		ast.Walk(column, visit)
	}
	for _, order := range n.OrderBy {
		ast.Walk(order, visit)
	}
	ast.Walk(n.Having, visit)
	return calls, ok
}

// summedColumn returns the column that an aggregate counts or adds up, if a scan can do that for it.
func summedColumn(f *ast.FuncCall, s *scope) *column {
	name := strings.ToLower(f.Name.Name)
	if !slices.Contains([]string{"count", "sum", "total", "avg"}, name) || f.Distinct || len(f.Args) != 1 || f.OrderBy != nil {
		return nil
	}
	found := s.columnsNamed(columnName(f.Args[0]))
	if len(found) != 1 || !found[0].isScanned() || name != "count" && !found[0].spec().IsInteger {
		return nil
	}
	return found[0]
}

// overSummary compiles an aggregate whose rows stand for several, if that makes a difference to it.
func (c *compiler) overSummary(f *ast.FuncCall, s *scope) (term, bool) {
	it, name := s.summarized, strings.ToLower(f.Name.Name)
	if it == nil {
		return term{}, false
	}
	col := summedColumn(f, s)
	if col == nil && (name != "count" || len(f.Args) > 0) {
		return term{}, false
	}
	suffix := c.filterAndWindow(f, s)
	output := func(form Form, column int) string { return it.alias + "." + it.scan.need(form, column) }
	if col == nil { // a row that a left join made up counts once
		return term{sql: "coalesce(sum(coalesce(" + output(Rows, 0) + ", 1))" + suffix + ", 0)", kind: Number}, true
	}
	it.scan.noteRole(col.spec().Role)
	var sql string
	switch name {
	case "count":
		sql = "coalesce(sum(" + output(Count, col.index) + ")" + suffix + ", 0)"
	case "avg":
		sql = "(total(" + output(Sum, col.index) + ")" + suffix + " / sum(" + output(Count, col.index) + ")" + suffix + ")"
	default:
		sql = call(name, output(Sum, col.index)) + suffix
	}
	return term{sql: sql, kind: Number}, true
}
