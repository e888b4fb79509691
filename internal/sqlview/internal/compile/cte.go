package compile

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// cte is a table that WITH defines. It is compiled when it is first used.
type cte struct {
	node    *ast.CTE
	scope   *scope // of its WITH
	sqlName string

	relation
	isOpen      bool // it is being compiled
	isRecursive bool
}

func (c *compiler) with(n *ast.With, outer *scope) *scope {
	s := &scope{parent: outer, runsOnce: outer.runsOnce}
	for _, node := range n.CTEs {
		if slices.ContainsFunc(s.ctes, func(w *cte) bool { return w.isNamed(node.Name.Name) }) {
			c.fail(invalid("WITH has two tables with the name %s", node.Name.Name))
		}
		s.ctes = append(s.ctes, &cte{node: node, scope: s, sqlName: c.newName("w")})
	}
	return s
}

func (w *cte) isNamed(name string) bool { return strings.EqualFold(w.node.Name.Name, name) }

func (s *scope) cte(name string) *cte {
	for ; s != nil; s = s.parent {
		if i := slices.IndexFunc(s.ctes, func(w *cte) bool { return w.isNamed(name) }); i >= 0 {
			return s.ctes[i]
		}
	}
	return nil
}

// useCTE returns the columns of a CTE.
func (c *compiler) useCTE(w *cte) []result {
	switch {
	case w.isOpen && w.results == nil:
		c.fail(invalid("circular reference: %s", w.node.Name.Name).Hint("give the table of the WITH a name of its own"))
	case w.isOpen:
		w.isRecursive = true
	case w.sql == "":
		c.compileCTE(w)
	}
	results := slices.Clone(w.results)
	if names := w.node.Columns; names != nil && len(names) != len(results) {
		c.fail(invalid("%s names %d columns, and its SELECT has %d", w.node.Name.Name, len(names), len(results)))
		return results
	}
	for i, name := range w.node.Columns {
		results[i].innerName = name.Name
	}
	return results
}

// compileCTE starts again while a recursive SELECT gives a column a wider kind than it took it to have.
func (c *compiler) compileCTE(w *cte) {
	w.isOpen = true
	defer func() { w.isOpen = false }()
	for {
		compiled := c.statement(w.node.Select, &scope{parent: w.scope}, w)
		isSettled := true
		for i := range min(len(w.results), len(compiled.results)) {
			kind := w.results[i].kind.or(compiled.results[i].kind)
			isSettled = isSettled && kind == w.results[i].kind
			compiled.results[i].kind = kind
		}
		w.relation = compiled
		if isSettled || !w.isRecursive || c.err != nil {
			return
		}
	}
}

// cteColumn returns the name of a CTE's column, which stays the same when it is compiled again.
func cteColumn(i int) string { return Output{Column: i}.Name() }

func withClause(ctes []*cte) string {
	var definitions []string
	for _, w := range ctes {
		if w.sql == "" {
			continue
		}
		columns := make([]string, len(w.results))
		for i := range columns {
			columns[i] = cteColumn(i)
		}
		hint := map[ast.Materialized]string{ast.MaterializedYes: "MATERIALIZED ", ast.MaterializedNo: "NOT MATERIALIZED "}[w.node.Materialized]
		definitions = append(definitions, call(w.sqlName, columns...)+" AS "+hint+"("+w.sql+")")
	}
	return clause("WITH RECURSIVE", definitions...) + " "
}
