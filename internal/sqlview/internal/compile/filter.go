package compile

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"asof/internal/sqlview/internal/function"
)

// filter compiles a WHERE or an ON, which drops rows of some items, and tells their
// scans what they need not read. The condition itself always stays in the query.
func (c *compiler) filter(n ast.Expr, s *scope, filtered []*item) string {
	switch n := withoutParentheses(n).(type) {
	case nil:
		return ""
	case *ast.BinaryExpr:
		if n.Op == ast.OpAnd {
			return "(" + c.filter(n.X, s, filtered) + " AND " + c.filter(n.Y, s, filtered) + ")"
		}
		if n.Op == ast.OpEq {
			a, b := c.row(n.X, s), c.row(n.Y, s)
			if len(a.terms) == 1 && len(b.terms) == 1 {
				return c.equate(a.terms[0], b.terms[0], s, filtered)
			}
			return c.compareRows(a, "=", b).sql
		}
	case *ast.InExpr:
		isComputed := func(e ast.Expr) bool { _, isLiteral := e.(*ast.Literal); return !isLiteral }
		_, name := columnName(n.X)
		if !n.Not && n.List != nil && name != nil && !slices.ContainsFunc(n.List, isComputed) {
			if x := c.expr(n.X, s); c.narrows(x, s, filtered) {
				limitIDs(x, c.exprs(n.List, s))
			}
		}
	}
	return c.condition(n, s)
}

// narrows reports whether a term is a column of a scan that may leave out the rows which fail a condition on it.
func (c *compiler) narrows(t term, s *scope, filtered []*item) bool {
	return t.column != nil && t.column.isScanned() && slices.Contains(filtered, t.column.item) && !s.keepsUnmatched && !c.mentions[rowid]
}

func limitIDs(x term, values []term) {
	if !x.column.isID() || slices.ContainsFunc(values, func(t term) bool { return t.literal == nil }) {
		return
	}
	x.column.item.scan.IDs = each(values, func(t term) Literal { return *t.literal })
}

// equate compiles a = b where all rows must meet it, so that a join on it need not try every pair.
func (c *compiler) equate(a, b term, s *scope, filtered []*item) string {
	whole := c.compare(a, "=", b).sql
	how := c.comparisonOf(a, "=", b)
	if a.collation != "" || b.collation != "" || how.by == function.CompareText {
		return whole
	}
	a, b = a.refusingDates(b), b.refusingDates(a) // so that no scan leaves out the rows to refuse
	if c.narrows(a, s, filtered) {
		narrow(a, b, s)
	}
	if c.narrows(b, s, filtered) {
		narrow(b, a, s)
	}
	if len(a.reads) == 0 || len(b.reads) == 0 {
		return whole
	}
	if how.by == function.Equal { // equal values have equal keys, but '3' and '03' have too
		return "(" + c.joinKey(a, function.Key, b, s) + " = " + c.joinKey(b, function.Key, a, s) + " AND " + whole + ")"
	}
	return "(" + c.joinKey(a, how.left, b, s) + " = " + c.joinKey(b, how.right, a, s) + ")"
}

// narrow tells the scan of a column that only the rows matter in which that equals another term.
func narrow(x, other term, s *scope) {
	it, scan := x.column.item, x.column.item.scan
	limitIDs(x, []term{other})
	if x.column.isID() && other.column != nil && other.column.isID() {
		scan.sameIDs = append(scan.sameIDs, other.column.item.scan)
	}
	isKnownBefore := !slices.ContainsFunc(other.reads, func(col *column) bool {
		return col.item == nil || slices.Index(s.items, col.item) >= slices.Index(s.items, it)
	})
	isByKey := !x.kind.isTime() && !other.kind.isTime() && x.kind != Boolean && other.kind != Boolean
	if it.inputs == nil || scan.Table.Columns[0].Role != ID || !isKnownBefore || !isByKey || scan.IsLookup && !x.column.isID() {
		return
	}
	if scan.IsLookup {
		it.arguments = it.arguments[:len(it.arguments)-1]
	}
	it.arguments = append(it.arguments, other)
	scan.IsLookup, scan.LookupColumn = true, x.column.index
	scan.Asker, scan.Operands = askerOf(it.arguments)
}

// askerOf returns the one plain table whose columns, beside literals, make up some arguments, or nil.
func askerOf(arguments []term) (asker *Scan, operands []Operand) {
	for _, t := range arguments {
		if t.literal != nil {
			operands = append(operands, Operand{Literal: t.literal})
			continue
		}
		if t.column == nil || !t.column.isScanned() {
			return nil, nil
		}
		scan := t.column.item.scan
		if scan.Table.MaxArguments > 0 || asker != nil && asker != scan {
			return nil, nil
		}
		asker, operands = scan, append(operands, Operand{Column: t.column.index})
	}
	return asker, operands
}

// joinKey returns one side of an equality between rows, after its conversion. SQLite indexes
// only plain columns, so where it may have to search that side, the result becomes a column.
func (c *compiler) joinKey(x term, conversion string, other term, s *scope) string {
	inline := call(conversion, x.sql)
	if x.column == nil || !slices.Contains(s.items, x.column.item) {
		return inline
	}
	it := x.column.item
	isOuter := func(col *column) bool {
		return col.item != nil && !slices.Contains(s.items, col.item) && col.item.isAround(s)
	}
	isCorrelated := slices.ContainsFunc(other.reads, isOuter) // for which SQLite makes no index by itself
	if conversion == "" {
		if isCorrelated && x.origin != nil {
			x.origin.item.scan.index(x.origin.sqlName)
		}
		return inline
	}
	mustBeSearched := isCorrelated || it.comesLater
	isSameRow := !slices.ContainsFunc(other.reads, func(col *column) bool { return col.item != it })
	if isSameRow || !mustBeSearched && other.column != nil && other.kind.isNumeric() {
		return inline // SQLite can search the other side
	}
	key := Key{c.newName("k"), call(conversion, x.column.sqlName)}
	switch {
	case it.scan != nil && it.scan.Copy != "":
		it.scan.Keys = append(it.scan.Keys, key)
		if mustBeSearched {
			it.scan.index(key.Name)
		}
	case it.takesKey:
		it.keys = append(it.keys, key)
	default:
		return inline
	}
	return it.alias + "." + key.Name
}

// isAround reports whether an item belongs to a query around a scope.
func (it *item) isAround(s *scope) bool {
	for s = s.parent; s != nil; s = s.parent {
		if slices.Contains(s.items, it) {
			return true
		}
	}
	return false
}
