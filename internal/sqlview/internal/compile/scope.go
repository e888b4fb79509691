package compile

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"asof/internal/fault"
	"asof/internal/sqlview/internal/function"
)

// scope has the names that one SELECT, or one WITH, adds to those around it.
type scope struct {
	parent *scope
	ctes   []*cte
	// runsOnce says that the rows are read a single time, and not as part of a join.
	runsOnce bool

	items   []*item   // the tables after FROM, in order
	visible []*column // what * and a name without a table stand for
	aliases []result  // once the results have been compiled
	earlier []result  // while they are being compiled
	// keepsUnmatched says that a RIGHT or FULL join, or one in parentheses, keeps conditions from being pushed down.
	keepsUnmatched bool
	summarized     *item
}

// column is a column of an item, or two that USING has made one.
type column struct {
	name      string
	kind      Kind
	collation string
	isHidden  bool // from *

	item    *item
	index   int       // in the table of the item's scan, or -1
	sqlName string    // within the item
	origin  *column   // the column of a scan that a subquery passes on
	either  []*column // of which the first that is not NULL counts
}

func (col *column) isScanned() bool { return col.item != nil && col.item.scan != nil && col.index >= 0 }

func (col *column) spec() *Column { return &col.item.scan.Table.Columns[col.index] }

func (col *column) isID() bool { return col.isScanned() && col.spec().Role == ID }

// read returns the term for a column, and notes that the query needs it.
func (c *compiler) read(col *column) term {
	if col.either != nil {
		parts := each(col.either, c.read)
		return term{sql: call("coalesce", sqlOf(parts)...), kind: kindOfAll(parts), name: col.name}
	}
	c.reads = append(c.reads, col)
	t := term{sql: col.item.alias + "." + col.sqlName, kind: col.kind, collation: col.collation, column: col, origin: col.origin, name: col.name}
	if col.isScanned() {
		col.item.scan.need(Values, col.index)
		t.origin = col
	}
	return t
}

// mention is read for a column that the query names, where * only passes one on.
func (c *compiler) mention(col *column) term {
	t := c.read(col)
	if t.origin != nil {
		t.origin.item.scan.noteRole(t.origin.spec().Role)
	}
	return t
}

func named(columns []*column, name string) (found []*column) {
	for _, col := range columns {
		if strings.EqualFold(col.name, name) {
			found = append(found, col)
		}
	}
	return found
}

// columnsNamed returns the columns that a name may stand for in this scope alone. Each part may be nil.
func (s *scope) columnsNamed(table, name *ast.Ident) (found []*column) {
	if name == nil {
		return nil
	}
	if table == nil {
		return named(s.visible, name.Name)
	}
	for _, it := range s.items {
		if strings.EqualFold(it.name, table.Name) {
			found = append(found, named(it.columns, name.Name)...)
		}
	}
	return found
}

// alias returns the index of the result that has a name by AS, or -1.
func alias(results []result, name *ast.Ident) int {
	return slices.IndexFunc(results, func(r result) bool { return r.isAliased && strings.EqualFold(r.name, name.Name) })
}

// reference resolves a name as SQLite does: a column, then an alias, then the same further out.
func (c *compiler) reference(n ast.Expr, innermost *scope) term {
	table, name := columnName(n)
	for s := innermost; s != nil; s = s.parent {
		found := s.columnsNamed(table, name)
		switch {
		case len(found) == 1:
			return c.mention(found[0])
		case len(found) > 1:
			return c.fail(invalid("ambiguous column name: %s", name.Name).Hint("put the name of its table before it, as in t.%s", name.Raw))
		}
		if i := alias(s.aliases, name); i >= 0 && table == nil {
			c.reads = append(c.reads, &column{}) // of no item, so that nothing is pushed down
			return s.aliases[i].byName()
		}
	}
	if table == nil && isTruthWord(name) {
		return term{sql: name.Name, kind: Boolean}
	}
	return c.fail(c.noSuchColumn(table, name, innermost))
}

func isTruthWord(name *ast.Ident) bool {
	return name.Quote == ast.QuoteNone && (strings.EqualFold(name.Name, "true") || strings.EqualFold(name.Name, "false"))
}

func (c *compiler) noSuchColumn(table, name *ast.Ident, innermost *scope) error {
	written := name.Name
	if table != nil {
		written = table.Name + "." + written
	}
	err := invalid("no such column: %s", written)
	if table == nil && alias(innermost.earlier, name) >= 0 {
		return err.Hint("a column of a SELECT cannot use the alias of another; repeat its expression, or name it in a subquery")
	}
	if hint := equivalentOf(c.source, c.tokens, tokenAt(c.tokens, name.Pos())); hint != "" { // date '2024-03-01' is a column with an alias
		return err.Hint("%s", hint)
	}
	var tables, columns []string
	for s := innermost; s != nil; s = s.parent {
		for _, it := range s.items {
			tables = append(tables, it.name)
			if table != nil && !strings.EqualFold(it.name, table.Name) {
				continue
			}
			if it.scan != nil && it.scan.Table.Lacks[strings.ToLower(name.Name)] != "" {
				return err.Hint("%s", it.scan.Table.Lacks[strings.ToLower(name.Name)])
			}
			columns = append(columns, each(it.columns, func(col *column) string { return col.name })...)
		}
	}
	switch {
	case table != nil && len(columns) == 0:
		return err.Hint("the tables that can be named here are %s", fault.List(tables)).
			Hint("the arguments of a table can name only the tables on its left")
	case name.Quote == ast.QuoteDouble:
		return err.Suggest(name.Name, columns).Hint("text goes in single quotes")
	}
	return err.Suggest(name.Name, columns)
}

// spelling returns a term with all the digits that the register has, which a float may lack.
func spelling(t term) string {
	if t.column == nil || !t.column.isScanned() || t.kind == Boolean || t.column.spec().IsInteger {
		return t.sql
	}
	return t.column.item.alias + "." + t.column.item.scan.need(Spelling, t.column.index)
}

// number returns a term as an operand that has to be a number.
func (c *compiler) number(t term) string { return c.converted(function.Number, t) }

func (c *compiler) converted(conversion string, t term) string {
	switch {
	case t.kind == Time || t.kind == Date:
		c.fail(invalid("a time is no number, so it cannot be added, subtracted or cast to one").
			Hint("%s", function.TimeArithmetic))
	case t.kind == Null || t.kind == Boolean || t.kind == Number && conversion != function.Integer:
		return t.sql
	}
	return t.asItsNumbers(call(conversion, t.sql))
}

// asItsNumbers keeps price / 2 from dropping the fraction once a word has come among the prices, which are then no REAL column.
func (t term) asItsNumbers(number string) string {
	if t.kind == Mixed && t.origin != nil && t.origin.spec().IsReal {
		return "CAST(" + number + " AS REAL)"
	}
	return number
}

// columnName returns the parts of an expression that is only a name, as in t.x or x, and else nil for both.
func columnName(n ast.Expr) (table, name *ast.Ident) {
	if qualified, ok := n.(*ast.QualifiedRef); ok {
		return qualified.Parts[len(qualified.Parts)-2], qualified.Parts[len(qualified.Parts)-1]
	}
	name, _ = n.(*ast.Ident)
	return nil, name
}
