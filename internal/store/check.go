package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/schema"
)

// CheckFile runs SQLite's own check of its pages, indexes and column types.
func (v *View) CheckFile(ctx context.Context) error {
	var finding string
	if err := v.conn.pool.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&finding); err != nil {
		return cmp.Or(context.Cause(ctx), Explain(err))
	}
	if finding != "ok" {
		return fault.New(fault.Damaged, "SQLite's integrity check fails: %s", strings.Join(strings.Fields(finding), " "))
	}
	return nil
}

// checkStrays fails if there are rows outside the commits of the view, which must be the latest.
func (v *View) checkStrays() error {
	queries := []string{"SELECT commit_no FROM packs WHERE seq < 1 OR seq > ?2 LIMIT 1"}
	for _, table := range append([]string{"commits"}, v.tables()...) {
		queries = append(queries, fmt.Sprintf("SELECT commit_no FROM %s WHERE commit_no < 1 OR commit_no > ?1 LIMIT 1", table))
	}
	for _, query := range queries {
		strays, err := queryAll(v.session, func(no *int64) []any { return []any{no} }, query, v.Head.No, v.Head.LastSeq)
		if err != nil {
			return err
		}
		if len(strays) > 0 {
			return DamageIn(strays[0], errors.New("there are rows of it that no hash covers"))
		}
	}
	return nil
}

// AlteredSchema returns the names of the tables, indexes, triggers and views
// that are missing, or are not as asof made them.
func (v *View) AlteredSchema() (names []string, err error) {
	type object struct{ name, sql string }
	columns := func(o *object) []any { return []any{&o.name, &o.sql} }
	const query = "SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL"
	found, err := queryAll(v.session, columns, query)
	if err != nil {
		return nil, err
	}
	model, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, model.Close()) }()
	rows, err := model.Query(schema.Steps(0, v.Format) + query)
	if err != nil {
		return nil, err
	}
	err = scanEach(rows, columns, func(o *object) error {
		if !slices.Contains(found, *o) {
			names = append(names, o.name)
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}
