// Package compile turns a user's query into one that SQLite cannot get silently wrong.
//
// It resolves every name, works out the [Kind] of every expression, and writes the
// query anew, with a function wherever SQLite would convert a value by itself: for a
// field of text, amount > 1000 becomes try_number(amount) > 1000. Nothing of the user's
// text reaches SQLite unread, and what the compiler does not know it refuses.
//
// Each mention of a table becomes a [Scan], which says what is needed of that table.
package compile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/lexer"
	"github.com/sqlc-dev/meyer/parser"
	"github.com/sqlc-dev/meyer/token"

	"asof/internal/fault"
)

// Catalog has the tables that a query may read.
type Catalog interface {
	// Table returns the table with a name, in any letter case, that is used with or without arguments.
	Table(name string, hasArguments bool) (*Table, error)
	// Hint says which tables there are.
	Hint() string
}

// Query is a compiled query.
type Query struct {
	SQL     string
	Columns []ResultColumn
	Scans   []*Scan
}

// ResultColumn is a column of the answer, with the name that SQLite would have given it.
type ResultColumn struct {
	Name string
	Kind Kind
}

type compiler struct {
	catalog  Catalog
	source   string
	tokens   []token.Token
	mentions map[string]bool // the names in the query, in lower case

	scans []*Scan
	reads []*column // the columns that expressions have read, in order
	names int       // how many have been made up
	// err is the first refusal. The compiler goes on after it, with NULL for what it could not make.
	err error
}

// Compile compiles one SELECT.
func Compile(source string, catalog Catalog) (*Query, error) {
	statement, err := parse(source, catalog)
	if err != nil {
		return nil, err
	}
	c := &compiler{catalog: catalog, source: source, tokens: lexer.Lex(source), mentions: map[string]bool{}}
	ast.Walk(statement, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			c.mentions[strings.ToLower(name.Name)] = true
		}
		return true
	})
	answer := c.statement(statement, &scope{runsOnce: true}, nil)
	if c.err != nil {
		return nil, c.err
	}
	q := &Query{SQL: answer.sql, Scans: c.scans}
	for _, r := range answer.results {
		q.Columns = append(q.Columns, ResultColumn{r.name, r.kind})
		if r.origin != nil && r.origin.spec().Role == Ended {
			r.origin.item.scan.mindsEnds = true // whoever reads the answer sees them
		}
	}
	finishScans(c.scans)
	return q, nil
}

func parse(source string, catalog Catalog) (*ast.SelectStmt, error) {
	if strings.ContainsRune(source, 0) {
		return nil, fault.New(fault.Invalid, "the query has a NUL character")
	}
	statements, err := parser.ParseString(source)
	if syntax, ok := errors.AsType[*parser.Error](err); ok {
		return nil, fault.New(fault.Invalid, "%s, at %s", fault.Excerpt(syntax.Message), fault.Position(source, syntax.Offset)).
			Hint("%s", cmp.Or(equivalentNear(source, syntax.Offset), catalog.Hint()))
	}
	switch {
	case err != nil:
		return nil, err
	case len(statements) == 0:
		return nil, fault.New(fault.Invalid, "there is no query")
	case len(statements) > 1:
		return nil, fault.New(fault.Invalid, "sql runs one statement, and this has more")
	}
	statement, ok := statements[0].(*ast.SelectStmt)
	if !ok {
		return nil, NotAllowed()
	}
	return statement, nil
}

// NotAllowed is the refusal of a query that would write, reach outside, or not repeat.
func NotAllowed() error {
	return fault.New(fault.Invalid, "the query is not allowed: sql runs a single SELECT over the register, without the clock or random numbers")
}

// fail notes a refusal, and returns a term to go on with.
func (c *compiler) fail(err error) term {
	if c.err == nil {
		c.err = err
	}
	return term{sql: "NULL"}
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, format, args...)
}

// newName returns a name that nothing else in the compiled query has.
func (c *compiler) newName(prefix string) string {
	c.names++
	return fmt.Sprint(prefix, c.names)
}

func (c *compiler) text(n ast.Node) string { return c.source[n.Pos():n.End()] }

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// call returns the call of a function, or its argument alone if there is no function.
func call(function string, args ...string) string {
	if function == "" {
		return args[0]
	}
	return function + "(" + strings.Join(args, ", ") + ")"
}

// clause returns some parts after their keywords, or nothing if there are no parts.
func clause(keywords string, parts ...string) string {
	if len(parts) == 0 || parts[0] == "" {
		return ""
	}
	return " " + keywords + " " + strings.Join(parts, ", ")
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
