package store

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"asof/internal/fault"
)

// CheckFile runs SQLite's own check of its pages, indexes and column types.
func (v *View) CheckFile(ctx context.Context) error {
	var finding string
	if err := v.store.db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&finding); err != nil {
		return cmp.Or(context.Cause(ctx), explain(err))
	}
	if finding != "ok" {
		return fault.New(fault.Damaged, "SQLite's integrity check fails: %s", strings.Join(strings.Fields(finding), " "))
	}
	return nil
}

// StrayCommit returns a commit number that some row carries although it lies
// outside the view, which must be the latest.
func (v *View) StrayCommit() (no int64, found bool, err error) {
	for _, table := range append([]string{"commits"}, contentTables...) {
		strays, err := queryAll(v.session, func(no *int64) []any { return []any{no} },
			fmt.Sprintf("SELECT commit_no FROM %s WHERE commit_no < 1 OR commit_no > ? LIMIT 1", table), v.Head.No)
		if err != nil || len(strays) > 0 {
			return append(strays, 0)[0], err == nil, err
		}
	}
	return 0, false, nil
}
