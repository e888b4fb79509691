package sqlview

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"modernc.org/sqlite"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/sqlview/internal/compile"
	"asof/internal/sqlview/internal/function"
	"asof/internal/store"
)

// sandbox is a private temporary database. A user's query never touches the
// register's file: it runs here, on the rows that virtual tables hand over.
type sandbox struct {
	conn      driver.Conn
	functions *function.Library
	phase     phase
}

type phase uint8

const (
	trusted   phase = iota // our own statements
	compiling              // the user's query
	running                // nothing more may be compiled
)

// execute runs a compiled query, and calls emit for each row.
func execute(ctx context.Context, q *compile.Query, tables *catalog, emit func([]doc.Cell) error) error {
	b := &sandbox{functions: function.New(tables.scope.Zone)}
	defer b.functions.Close()
	virtual := module{}
	for _, scan := range q.Scans {
		t, err := newVirtualTable(ctx, scan, tables)
		if err != nil {
			return err
		}
		t.note, virtual[scan.Name] = b.functions.Note, t
	}
	defer clear(virtual) // the driver keeps a module for ever, and would keep the rows of its tables
	if err := b.open(virtual); err != nil {
		return err
	}
	defer func() { _ = b.conn.Close() }() // nothing in it is to be kept
	statement, err := b.prepare(ctx, q, virtual)
	if err != nil {
		return b.explain(ctx, err)
	}
	defer func() { _ = statement.Close() }()
	return b.run(ctx, statement, q.Columns, emit)
}

func (b *sandbox) open(virtual module) (err error) {
	var d sqlite.Driver
	if err := cmp.Or(b.functions.Register(&d), d.RegisterModule(moduleName, virtual)); err != nil {
		return err
	}
	// No name makes a database that spills to an unnamed temporary file.
	if b.conn, err = d.Open("file:?_dqs=0&_journal_mode=OFF&_synchronous=OFF&_pragma=cache_size(-65536)"); err != nil {
		return err
	}
	return b.conn.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(b.authorize)
}

// authorize stands behind the compiler, which lets through nothing but a SELECT either.
func (b *sandbox) authorize(action sqlite.AuthorizerActionCode, _, name, _, _ string) sqlite.AuthorizerReturnCode {
	onlyReads := action == sqlite.AuthSelect || action == sqlite.AuthRead || action == sqlite.AuthRecursive ||
		action == sqlite.AuthFunction && !compile.IsForbidden(name)
	if b.phase == trusted || b.phase == compiling && onlyReads {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

// prepare makes the tables and compiles the query, so that it fails early if it is to fail. Then it fills the copies.
func (b *sandbox) prepare(ctx context.Context, q *compile.Query, virtual module) (driver.Stmt, error) {
	var definitions, fills strings.Builder
	for _, scan := range q.Scans {
		fmt.Fprintf(&definitions, "CREATE VIRTUAL TABLE %s USING %s;", scan.Name, moduleName)
		if scan.Copy == "" {
			continue
		}
		columns, values := virtual[scan.Name].definitions(), []string{"*"}
		for _, key := range scan.Keys {
			columns, values = append(columns, key.Name), append(values, key.SQL)
		}
		fmt.Fprintf(&definitions, "CREATE TABLE %s (%s);", scan.Copy, strings.Join(columns, ", "))
		for _, column := range scan.Indexes {
			fmt.Fprintf(&definitions, "CREATE INDEX %[1]s_%[2]s ON %[1]s (%[2]s);", scan.Copy, column)
		}
		fmt.Fprintf(&fills, "INSERT INTO %s SELECT %s FROM %s(%s);", scan.Copy, strings.Join(values, ", "), scan.Name, strings.Join(scan.Arguments, ", "))
	}
	if err := b.exec(ctx, definitions.String()); err != nil {
		return nil, err
	}
	b.phase = compiling
	statement, err := b.conn.Prepare(q.SQL)
	if err != nil {
		return nil, err
	}
	b.phase = trusted
	if err := b.exec(ctx, "BEGIN;"+fills.String()+"COMMIT"); err != nil {
		return nil, errors.Join(err, statement.Close())
	}
	b.phase = running
	return statement, nil
}

func (b *sandbox) exec(ctx context.Context, statements string) error {
	_, err := b.conn.(driver.ExecerContext).ExecContext(ctx, statements, nil)
	return err
}

func (b *sandbox) run(ctx context.Context, statement driver.Stmt, columns []compile.ResultColumn, emit func([]doc.Cell) error) error {
	rows, err := statement.(driver.StmtQueryContext).QueryContext(ctx, nil)
	if err != nil {
		return b.explain(ctx, err)
	}
	defer func() { _ = rows.Close() }()
	declared := make([]string, len(columns))
	for i := range columns {
		declared[i] = rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
	}
	values, cells := make([]driver.Value, len(columns)), make([]doc.Cell, len(columns))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return b.explain(ctx, err)
		}
		for i, value := range values {
			cells[i] = doc.Cell{Column: i, Value: fromSQL(value, declared[i], columns[i].Kind)}
		}
		if err := emit(cells); err != nil {
			return err
		}
	}
}

// explain returns the cause of an error from SQLite.
func (b *sandbox) explain(ctx context.Context, err error) error {
	if cause := cmp.Or(context.Cause(ctx), b.functions.Err()); cause != nil {
		return cause
	}
	if store.IsOutOfRoom(err) {
		return store.Explain(err)
	}
	text := regexp.MustCompile(` \(\d+\)$`).ReplaceAllString(strings.TrimPrefix(err.Error(), "SQL logic error: "), "")
	missing, isMissing := strings.CutPrefix(text, "no such function: ")
	switch {
	case isMissing && compile.Equivalent(missing+"(") != "":
		return fault.New(fault.Invalid, "%s", text).Hint("%s", compile.Equivalent(missing+"("))
	case strings.Contains(text, "authoriz"):
		return compile.NotAllowed()
	case strings.Contains(text, "too many columns"):
		return fault.New(fault.Invalid, "the query has too many columns").Hint("name the columns that you need, in place of *")
	case strings.HasPrefix(text, "misuse of aliased"): // the rest is a name that the compiler made up
		return fault.New(fault.Invalid, "the alias of an aggregate or a window function cannot be used there").Hint("use HAVING, or a subquery")
	}
	return fault.New(fault.Invalid, "%s", text)
}
