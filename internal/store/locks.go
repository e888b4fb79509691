package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	sqlite3 "modernc.org/sqlite/lib"

	"asof/internal/fault"
)

const (
	// busyTimeout is how long SQLite waits for a lock by itself. While it opens a
	// connection, no signal can end that wait.
	busyTimeout = 500 * time.Millisecond
	// tidyingTime is ample for SQLite to recover a write-ahead log, or to fold it in.
	tidyingTime = time.Minute
)

// awaitFile repeats try for as long as another process has the whole file locked.
// With a write-ahead log that is only SQLite tidying up, which --wait 0 also waits for.
func (c *connection) awaitFile(ctx context.Context, file identity, try func() error) error {
	wait := c.Wait
	if file.usesLog {
		wait = max(wait, tidyingTime)
	}
	for deadline := time.Now().Add(wait); ; {
		err := try()
		if sqliteCode(err) != sqlite3.SQLITE_BUSY {
			return err
		}
		if time.Now().After(deadline) {
			return fault.New(fault.Failure, "another process still had %s locked after %s", c.Path, wait).
				Hint("try again, or wait longer with --wait")
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(busyTimeout / 4): // longer than SQLite sleeps, so those who wait for us get a turn
		}
	}
}

// useLog puts a register in WAL mode, which stays with the file. A copy made by
// VACUUM INTO lacks it. Without it a writer waits for all readers, its own included.
func useLog(ctx context.Context, conn *sql.Conn, path string) error {
	var mode string
	err := conn.QueryRowContext(ctx, "PRAGMA journal_mode = WAL").Scan(&mode)
	if err == nil && mode != "wal" {
		return fmt.Errorf("the file system of %s does not support SQLite's write-ahead log", path)
	}
	return Explain(err)
}
