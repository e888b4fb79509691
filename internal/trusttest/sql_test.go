package trusttest

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"

	_ "modernc.org/sqlite"
)

// hashedTables hold the history. Each has a column commit_no.
var hashedTables = []string{"commits", "packs", "writes", "definitions", "fields", "dumps", "clocks", "loads", "repeats", "reverts", "parts"}

// withSQL opens the register as any program might, behind asof's back.
func (r *register) withSQL(use func(*sql.DB) error) error {
	r.t.Helper()
	db, err := sql.Open("sqlite", r.Path+"?_synchronous=OFF")
	check(r.t, err)
	defer func() { check(r.t, db.Close()) }()
	return use(db)
}

func (r *register) tryToExecute(statements string, args ...any) error {
	r.t.Helper()
	return r.withSQL(func(db *sql.DB) error {
		_, err := db.Exec(statements, args...)
		return err
	})
}

func (r *register) execute(statements string, args ...any) {
	r.t.Helper()
	if err := r.tryToExecute(statements, args...); err != nil {
		r.t.Fatalf("%.300s: %v", statements, err)
	}
}

// column returns the one column of a query.
func column[T any](r *register, query string, args ...any) (values []T) {
	r.t.Helper()
	check(r.t, r.withSQL(func(db *sql.DB) error {
		rows, err := db.Query(query, args...)
		if err != nil {
			return err
		}
		defer func() { check(r.t, rows.Close()) }()
		for rows.Next() {
			var value T
			check(r.t, rows.Scan(&value))
			values = append(values, value)
		}
		return rows.Err()
	}))
	return values
}

// tamper executes statements with the triggers out of the way, and puts those back.
func (r *register) tamper(statements string, args ...any) {
	r.t.Helper()
	var drops strings.Builder
	for _, table := range hashedTables {
		fmt.Fprintf(&drops, "DROP TRIGGER %[1]s_insert; DROP TRIGGER %[1]s_update; DROP TRIGGER %[1]s_delete;", table)
	}
	guards := column[string](r, "SELECT sql FROM sqlite_schema WHERE type = 'trigger'")
	r.execute("BEGIN;"+drops.String()+statements+";"+strings.Join(guards, ";")+";COMMIT", args...)
}

// chainHash computes the hash of a commit as the documentation says, without asof.
func (r *register) chainHash(commit int) string {
	r.t.Helper()
	query, err := os.ReadFile("../../schema/chain.sql")
	check(r.t, err)
	lines := column[string](r, string(query), sql.Named("commit", commit))
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n")+"\n")))
}

func (r *register) hashes() []string {
	return column[string](r, "SELECT hash FROM commits ORDER BY commit_no")
}

// rehash covers the tracks of tampering, from a commit on.
func (r *register) rehash(from int) {
	r.t.Helper()
	for commit, last := from, len(r.hashes()); commit <= last; commit++ {
		r.tamper("UPDATE commits SET hash = ? WHERE commit_no = ?", r.chainHash(commit), commit)
	}
}

// storedTable lets a test reach any row of a table, whatever its key.
type storedTable struct {
	name    string
	columns []string
	rows    int
}

func (r *register) tables() (tables []storedTable) {
	r.t.Helper()
	for _, name := range column[string](r, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
		table := storedTable{name, column[string](r, "SELECT name FROM pragma_table_info(?)", name), column[int](r, "SELECT count(*) FROM "+name)[0]}
		if table.rows == 0 {
			r.t.Fatalf("the sample leaves the table %s empty", name)
		}
		tables = append(tables, table)
	}
	return tables
}

func (s storedTable) isHashed() bool { return slices.Contains(hashedTables, s.name) }

// row returns a FROM clause with just the row at a place.
func (s storedTable) row(place int) string {
	return fmt.Sprintf(" FROM (SELECT * FROM %s LIMIT 1 OFFSET %d) ", s.name, place)
}

// where returns a WHERE clause that picks the row at a place.
func (s storedTable) where(place int) string {
	return fmt.Sprintf(" WHERE (%s) IS (SELECT %[1]s %s) ", strings.Join(s.columns, ", "), s.row(place))
}
