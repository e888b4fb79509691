package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"

	sqlite3 "modernc.org/sqlite/lib"

	"asof/internal/fault"
	"asof/internal/scratch"
)

// Update runs write in a transaction, once other writers are done. What it did
// is kept, durably, if it returns nil and has sealed the commit.
func (db *DB) Update(ctx context.Context, write func(*Tx) error) error {
	options := db.Options
	file, err := db.enter()
	if db.Create && fault.KindOf(err) == fault.NotFound {
		err = create(ctx, options, "", write)
		if !errors.Is(err, errExists) {
			return err
		}
		file, err = db.enter() // another command was first
	}
	if err != nil {
		return err
	}
	defer db.leave()
	if !canWrite(options.Path) {
		return fault.New(fault.Failure, "%s is read-only", options.Path)
	}
	removeDraft(realPath(options.Path))

	c := &connection{Options: options}
	// FULL syncs the log at each commit; the default loses commits in a power cut.
	// A transaction that reads before it locks would fail instead of waiting its turn.
	if c.pool, err = c.connect(options.Path, "mode=rw&_synchronous=FULL&_txlock=immediate"); err != nil {
		return err
	}
	// A commit is durable whether or not the tidying up after it works.
	defer func() { _ = c.close() }()
	err = c.awaitFile(ctx, file, func() error {
		return withConn(ctx, c.pool, func(conn *sql.Conn) error { return useLog(ctx, conn, c.Path) })
	})
	if err != nil {
		return err
	}
	return withConn(ctx, c.pool, func(conn *sql.Conn) error { return c.update(ctx, conn, write) })
}

func withConn(ctx context.Context, db *sql.DB, use func(*sql.Conn) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return Explain(err)
	}
	defer func() { _ = conn.Close() }() // this only hands it back to the pool
	return use(conn)
}

func (c *connection) update(ctx context.Context, conn *sql.Conn, write func(*Tx) error) error {
	// The checkpoint comes below, once our own reader is out of its way. A trigger gives each insert
	// a journal of a few pages, which SQLite would write to a temporary file.
	settings := []string{pragma("wal_autocheckpoint", 0), "PRAGMA temp_store = MEMORY", pragma("busy_timeout", min(c.Wait.Milliseconds(), math.MaxInt32))}
	if _, err := conn.ExecContext(ctx, strings.Join(settings, ";")); err != nil {
		return Explain(err)
	}
	var closingReaders sync.WaitGroup // while the commit waits for the disk
	defer closingReaders.Wait()
	kept, err := transact(ctx, conn, func(tx *Tx) (err error) {
		defer closingReaders.Go(func() { c.pool.SetMaxIdleConns(0) })
		// Until a Flush, reads go through another connection, which does not see the trees change under it.
		if err = c.beginSession(); err != nil {
			return err
		}
		defer c.endSession()
		view, err := c.latest()
		if err != nil {
			return err
		}
		tx.begin(view)
		if err := tx.upgrade(tx.Format); err != nil {
			return err
		}
		return c.syncingLog(func() error { return write(tx) })
	})
	if sqliteCode(err) == sqlite3.SQLITE_BUSY {
		return stillBusy(c.Options)
	}
	if kept {
		c.checkpoint(context.WithoutCancel(ctx), conn)
	}
	return err
}

// syncingLog runs a write beside [scratch.SyncEarly] of its log. SQLite has no locks on that file, which closing it would drop.
func (c *connection) syncingLog(write func() error) error {
	log, err := os.OpenFile(realPath(c.Path)+"-wal", os.O_RDWR, 0)
	if err != nil {
		return err
	}
	stopSyncing := scratch.SyncEarly(log)
	return cmp.Or(write(), stopSyncing(), log.Close())
}

// checkpoint moves the log into the file, unless readers still need it. Left to
// close, this would happen under a lock that makes them wait.
func (c *connection) checkpoint(ctx context.Context, conn *sql.Conn) {
	_, err := conn.ExecContext(ctx, pragma("busy_timeout", 0)+"; PRAGMA wal_checkpoint(TRUNCATE)")
	if err != nil && sqliteCode(err) != sqlite3.SQLITE_BUSY && c.Warn != nil {
		c.Warn(fmt.Errorf("the commit is safe, but stays in %s-wal until a later command can move it; keep that file with the register: %w",
			realPath(c.Path), Explain(err)))
	}
}

// transact commits if write succeeds and has something to keep.
func transact(ctx context.Context, conn *sql.Conn, write func(*Tx) error) (kept bool, err error) {
	const cachePages = 32 // enough for those that a commit changes over and over
	if _, err := conn.ExecContext(ctx, pragma("cache_size", cachePages)); err != nil {
		return false, cmp.Or(context.Cause(ctx), Explain(err))
	}
	// Cancelling ends the wait for the lock, but must not race with the commit.
	waiting, stopWaiting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWaiting()
	detach := context.AfterFunc(ctx, stopWaiting)
	sqlTx, err := conn.BeginTx(waiting, nil)
	detach()
	if err != nil {
		return false, cmp.Or(context.Cause(ctx), Explain(err))
	}
	defer func() { _ = sqlTx.Rollback() }() // a no-op after Commit; otherwise closing rolls back too
	tx := &Tx{writer: newSession(sqlTx)}
	defer tx.sorted.sorter.Close()
	err = write(tx)
	if err = cmp.Or(context.Cause(ctx), err); err != nil || !tx.keep {
		return false, err
	}
	err = sqlTx.Commit()
	return err == nil, Explain(err)
}
