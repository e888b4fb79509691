package sqlview

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"modernc.org/sqlite"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
)

// Table is a table that a user's query may read.
type Table struct {
	Name    string
	Columns []TableColumn
	// Fill calls insert for each row, with the cells of the named columns.
	Fill func(columns []string, insert func([]doc.Cell) error) error
}

// TableColumn is a column of a [Table].
type TableColumn struct {
	Name   string
	Forms  doc.Forms
	IsTime bool
	// OnlyByName leaves the column out unless the query mentions it.
	OnlyByName bool
}

// sandbox is a private temporary database. A user's query never touches the
// register's file: it runs here, on copies of the columns that it mentions.
type sandbox struct {
	conn      driver.Conn
	statement driver.Stmt // the user's
	phase     phase
	usesDates bool // the query calls a function for dates
}

type phase uint8

const (
	trusted   phase = iota // our own statements
	compiling              // the user's query
	running                // nothing more may be compiled
)

// Select runs one read-only query over tables, and calls begin and then emit for each row.
func Select(ctx context.Context, query string, tables []Table, zone instant.Zone, begin func([]string) error, emit func([]doc.Cell) error) error {
	box, err := openSandbox(zone)
	if err != nil {
		return err
	}
	if err := box.prepare(ctx, query, nameTables(tables)); err != nil {
		box.close()
		return err
	}
	// The driver cannot interrupt a query between two rows, so one that is
	// cancelled is left behind, and kept from emitting more.
	var emitting sync.Mutex
	guarded := func(run func() error) error {
		emitting.Lock()
		defer emitting.Unlock()
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return run()
	}
	done := make(chan error, 1)
	go func() {
		defer box.close()
		done <- box.run(ctx,
			func(names []string) error { return guarded(func() error { return begin(names) }) },
			func(cells []doc.Cell) error { return guarded(func() error { return emit(cells) }) })
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return guarded(nil)
	}
}

// prepare compiles a query, and then fills the tables that it needs.
func (b *sandbox) prepare(ctx context.Context, query string, tables []*sandboxTable) (err error) {
	if query, err = soleStatement(query); err != nil {
		return err
	}
	needed := neededTables(query, tables)
	for _, t := range needed {
		if err := b.exec(ctx, t.definition()); err != nil {
			return fault.New(fault.Invalid, "table %s: %w", fault.Quote(t.Name), err).Hint("name the columns that you need, in place of *")
		}
	}
	b.phase = compiling
	statement, err := b.conn.Prepare(query)
	if err != nil {
		return queryError(err, tables)
	}
	if b.statement = statement; b.usesDates && readsClock(query) {
		return fault.New(fault.Invalid, "the query reads the clock or the machine's time zone, so its answer could not be had again").
			Hint("write the time out, as in date('2024-03-01')")
	}
	b.phase = trusted
	for _, t := range needed {
		if err := b.fill(ctx, t); err != nil {
			return err
		}
	}
	b.phase = running
	return nil
}

// close drops the database, in which nothing is to be kept.
func (b *sandbox) close() {
	if b.statement != nil {
		_ = b.statement.Close()
	}
	_ = b.conn.Close()
}

func openSandbox(zone instant.Zone) (*sandbox, error) {
	var d sqlite.Driver
	if err := d.RegisterCollationUtf8(timeCollation, func(a, b string) int { return compareTimes(zone, a, b) }); err != nil {
		return nil, err
	}
	// No name makes a database that spills to an unnamed temporary file.
	conn, err := d.Open("file:?_dqs=0&_journal_mode=OFF&_synchronous=OFF&_pragma=cache_size(-65536)")
	if err != nil {
		return nil, err
	}
	box := &sandbox{conn: conn}
	return box, conn.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(box.authorize)
}

func (b *sandbox) authorize(action sqlite.AuthorizerActionCode, _, function, _, _ string) sqlite.AuthorizerReturnCode {
	// These would give another answer next time, or reach outside.
	forbidden := []string{"random", "randomblob", "current_time", "current_date", "current_timestamp", "load_extension"}
	if action == sqlite.AuthFunction && slices.Contains([]string{"date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff"}, strings.ToLower(function)) {
		b.usesDates = true
	}
	onlyReads := action == sqlite.AuthSelect || action == sqlite.AuthRead || action == sqlite.AuthRecursive ||
		action == sqlite.AuthFunction && !slices.Contains(forbidden, strings.ToLower(function))
	if b.phase == trusted || b.phase == compiling && onlyReads {
		return sqlite.AuthorizerOK
	}
	return sqlite.AuthorizerDeny
}

func (b *sandbox) exec(ctx context.Context, statement string) error {
	_, err := b.conn.(driver.ExecerContext).ExecContext(ctx, statement, nil)
	return err
}

func queryError(err error, tables []*sandboxTable) error {
	text := strings.TrimPrefix(err.Error(), "SQL logic error: ")
	if store.IsOutOfRoom(err) {
		return store.Explain(err)
	}
	if strings.Contains(text, "authoriz") {
		return fault.New(fault.Invalid, "the query is not allowed: sql runs a single SELECT over the register, without the clock or random numbers")
	}
	problem := fault.New(fault.Invalid, "%s", regexp.MustCompile(` \(\d+\)$`).ReplaceAllString(text, ""))
	var names, columns []string
	for _, t := range tables {
		names, columns = append(names, t.Name), append(columns, t.names...)
	}
	if column, found := strings.CutPrefix(problem.Error(), "no such column: "); found {
		return problem.Suggest(column[strings.LastIndexByte(column, '.')+1:], columns)
	}
	if !strings.HasPrefix(text, "no such table") && !strings.Contains(text, "syntax error") {
		return problem
	}
	return problem.Hint(`the tables are %s; a name with spaces, or a keyword such as "default", needs those double quotes`, fault.List(names))
}

func (b *sandbox) run(ctx context.Context, begin func([]string) error, emit func([]doc.Cell) error) error {
	rows, err := b.statement.(driver.StmtQueryContext).QueryContext(ctx, nil)
	if err != nil {
		return cmp.Or(context.Cause(ctx), queryError(err, nil))
	}
	defer func() { _ = rows.Close() }()
	names, taken := slices.Clone(rows.Columns()), nameSet{}
	declared := make([]string, len(names))
	for i := range names {
		names[i], declared[i] = taken.distinct(names[i]), rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
	}
	if len(names) == 0 {
		return fault.New(fault.Invalid, "there is no query")
	}
	if err := begin(names); err != nil {
		return err
	}
	values, cells := make([]driver.Value, len(names)), make([]doc.Cell, len(names))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return cmp.Or(context.Cause(ctx), queryError(err, nil))
		}
		for i, value := range values {
			cells[i] = doc.Cell{Column: i, Value: fromSQL(value, declared[i])}
		}
		if err := emit(cells); err != nil {
			return err
		}
	}
}
