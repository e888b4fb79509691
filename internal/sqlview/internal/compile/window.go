package compile

import "github.com/sqlc-dev/meyer/ast"

// window compiles what follows OVER, or AS in a WINDOW clause.
func (c *compiler) window(n *ast.WindowDef, s *scope) string {
	var sql string
	if n.Base != nil {
		sql = quoteName(n.Base.Name)
	}
	if n.NameOnly {
		return sql
	}
	sql += clause("PARTITION BY", each(c.exprs(n.Partition, s), term.grouped)...)
	order := c.sortTerms(n.OrderBy, s)
	hasOffset := n.StartBound != nil && n.StartBound.Expr != nil || n.EndBound != nil && n.EndBound.Expr != nil
	if n.Frame == ast.FrameRange && hasOffset { // which is added to the term that orders
		if len(n.OrderBy) != 1 {
			c.fail(invalid("RANGE with an offset needs one ORDER BY term of its own"))
		}
		order = each(n.OrderBy, func(o *ast.OrderingTerm) string { return c.number(c.expr(o.Expr, s)) + direction(o) })
	}
	return "(" + sql + clause("ORDER BY", order...) + c.frame(n, s) + ")"
}

func (c *compiler) frame(n *ast.WindowDef, s *scope) string {
	if n.Frame == ast.FrameNone {
		return ""
	}
	bound := func(b *ast.FrameBound) string {
		switch {
		case b == nil:
			return ast.BoundCurrentRow.String()
		case b.Expr == nil:
			return b.Type.String()
		}
		return c.expr(b.Expr, s).sql + " " + b.Type.String()
	}
	excluded := map[ast.FrameExclude]string{ast.ExcludeCurrentRow: "CURRENT ROW", ast.ExcludeGroup: "GROUP", ast.ExcludeTies: "TIES"}[n.Exclude]
	return " " + n.Frame.String() + " BETWEEN " + bound(n.StartBound) + " AND " + bound(n.EndBound) + clause("EXCLUDE", excluded)
}

func (c *compiler) filterAndWindow(f *ast.FuncCall, s *scope) (sql string) {
	if f.Filter != nil {
		sql = " FILTER (WHERE " + c.condition(f.Filter, s) + ")"
	}
	if f.Over != nil {
		sql += " OVER " + c.window(f.Over, s)
	}
	return sql
}
