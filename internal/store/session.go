package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"sync"

	"asof/internal/fault"
)

// session is a transaction that prepares each statement once.
type session struct {
	tx *sql.Tx

	mu         sync.Mutex // held through each use, as a statement has one set of rows
	statements map[string]*sql.Stmt
}

func newSession(tx *sql.Tx) *session { return &session{tx: tx, statements: map[string]*sql.Stmt{}} }

func (s *session) use(query string, run func(*sql.Stmt) error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	statement := s.statements[query]
	if statement == nil {
		if statement, err = s.tx.Prepare(query); err != nil {
			return Explain(err)
		}
		s.statements[query] = statement
	}
	return Explain(run(statement))
}

func (s *session) exec(query string, args ...any) error {
	return s.use(query, func(statement *sql.Stmt) error {
		_, err := statement.Exec(args...)
		return err
	})
}

// queryAll returns the rows of a query. columns gives the places to scan a row into.
func queryAll[T any](s *session, columns func(*T) []any, query string, args ...any) (all []T, err error) {
	err = s.use(query, func(statement *sql.Stmt) error {
		rows, err := statement.Query(args...)
		if err != nil {
			return err
		}
		return scanEach(rows, columns, func(row *T) error {
			all = append(all, *row)
			return nil
		})
	})
	return all, err
}

// queryOne returns the first column of the first row, or its zero value.
func queryOne[T any](s *session, query string, args ...any) (value T, err error) {
	all, err := queryAll(s, func(v *T) []any { return []any{v} }, query, args...)
	if len(all) > 0 {
		value = all[0]
	}
	return value, err
}

func scanEach[T any](rows *sql.Rows, columns func(*T) []any, visit func(*T) error) (err error) {
	defer func() { err = cmp.Or(err, rows.Err(), rows.Close()) }()
	var row T
	for places := columns(&row); rows.Next(); {
		if err := rows.Scan(places...); err != nil {
			return fault.New(fault.Damaged, "a stored row is malformed: %w", err)
		}
		if err := visit(&row); err != nil {
			return err
		}
	}
	return nil
}

func pragma(name string, value int64) string { return fmt.Sprintf("PRAGMA %s = %d", name, value) }
