package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/tree"
)

// Tx is a write transaction. Its View is the register as it was when the
// transaction began. Its own methods are for one goroutine at a time.
type Tx struct {
	*View
	// Contents is for the caller to fill, until it seals the commit.
	Contents Contents

	writer *session
	last   Commit // the latest that was sealed, or else the head
	link   *link
	keep   bool
}

// Update runs write in a transaction, once other writers are done. What it did
// is kept, durably, if it returns nil and has sealed a commit. If there is no
// register and create is set, one appears at that moment and not before.
func Update(ctx context.Context, options Options, create bool, write func(*Tx) error) error {
	file, err := identify(options.Path)
	if create && fault.KindOf(err) == fault.NotFound {
		if err = Create(ctx, options, write); !errors.Is(err, ErrExists) {
			return err
		}
		file, err = identify(options.Path) // another command was first
	}
	if err != nil {
		return err
	}
	if !canWrite(options.Path) {
		return fault.New(fault.Failure, "%s is read-only", options.Path)
	}
	removeDraft(realPath(options.Path))

	s := &Store{Options: options}
	// FULL syncs the log at each commit; the default loses commits in a power cut.
	// A transaction that reads before it locks would fail instead of waiting its turn.
	if s.db, err = connect(options.Path, "mode=rw&_synchronous=FULL&_txlock=immediate"); err != nil {
		return err
	}
	// A commit is durable whether or not the tidying up after it works.
	defer func() { _ = s.close() }()
	err = s.awaitFile(ctx, file, func() error {
		return withConn(ctx, s.db, func(conn *sql.Conn) error { return useLog(ctx, conn, s.Path) })
	})
	if err != nil {
		return err
	}
	return withConn(ctx, s.db, func(conn *sql.Conn) error { return s.update(ctx, conn, write) })
}

func withConn(ctx context.Context, db *sql.DB, use func(*sql.Conn) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return explain(err)
	}
	defer func() { _ = conn.Close() }() // this only hands it back to the pool
	return use(conn)
}

func (s *Store) update(ctx context.Context, conn *sql.Conn, write func(*Tx) error) error {
	// The checkpoint comes below, once our own reader is out of its way.
	// A page that left the cache before it was done would go into the log twice.
	settings := []string{pragma("wal_autocheckpoint", 0), pragma("cache_size", 512), pragma("busy_timeout", min(s.Wait.Milliseconds(), math.MaxInt32))}
	if _, err := conn.ExecContext(ctx, strings.Join(settings, ";")); err != nil {
		return explain(err)
	}
	kept, err := transact(ctx, conn, func(tx *Tx) (err error) {
		// Reads go through another connection, which does not see the trees change under it.
		if err = s.beginSession(); err != nil {
			return err
		}
		defer s.endSession()
		if tx.View, err = s.View(instant.Forever); err != nil {
			return err
		}
		if err := tx.upgrade(tx.Format); err != nil {
			return err
		}
		tx.last = tx.Head
		return write(tx)
	})
	if sqliteCode(err) == sqlite3.SQLITE_BUSY {
		return stillBusy(s.Options)
	}
	if kept {
		s.checkpoint(context.WithoutCancel(ctx), conn)
	}
	return err
}

// checkpoint moves the log into the file, unless readers still need it. Left to
// close, this would happen under a lock that makes them wait.
func (s *Store) checkpoint(ctx context.Context, conn *sql.Conn) {
	_, err := conn.ExecContext(ctx, pragma("busy_timeout", 0)+"; PRAGMA wal_checkpoint(TRUNCATE)")
	if err != nil && sqliteCode(err) != sqlite3.SQLITE_BUSY && s.Warn != nil {
		s.Warn(fmt.Errorf("the commit is safe, but stays in %s-wal until a later command can move it; keep that file with the register: %w",
			realPath(s.Path), explain(err)))
	}
}

// transact commits if write succeeds and has something to keep.
func transact(ctx context.Context, conn *sql.Conn, write func(*Tx) error) (kept bool, err error) {
	// Cancelling ends the wait for the lock, but must not race with the commit.
	waiting, stopWaiting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWaiting()
	detach := context.AfterFunc(ctx, stopWaiting)
	sqlTx, err := conn.BeginTx(waiting, nil)
	if detach(); err != nil {
		return false, cmp.Or(context.Cause(ctx), explain(err))
	}
	defer func() { _ = sqlTx.Rollback() }() // a no-op after Commit; otherwise closing rolls back too
	tx := &Tx{writer: newSession(sqlTx), link: newLink()}
	err = write(tx)
	if err = cmp.Or(context.Cause(ctx), err); err != nil || !tx.keep {
		return false, err
	}
	err = sqlTx.Commit()
	return err == nil, explain(err)
}

// AddPack stores a pack in the commit that is being made. Seqs must rise.
func (tx *Tx) AddPack(stream string, p pack.Pack) error {
	stored := StoredPack{Pack: p, Commit: tx.last.No + 1, Stream: stream}
	tx.link.addPack(&stored)
	return tx.writer.exec("INSERT INTO packs VALUES (?, ?, ?, ?, ?)", p.Seq, stored.Commit, stream, p.Shapes, p.Body)
}

// TreeWriter returns a writer for a directory or an index.
func (tx *Tx) TreeWriter(name string) *tree.Writer { return tree.NewWriter(leaves{tx.writer, name}) }

// DropTree removes a tree, or all of them if the name is "".
func (tx *Tx) DropTree(name string) error {
	if name == "" {
		return tx.writer.exec("DELETE FROM leaves")
	}
	return tx.writer.exec("DELETE FROM leaves WHERE tree = ?", name)
}

// Keep commits the transaction even though it only changed trees.
func (tx *Tx) Keep() { tx.keep = true }

// Seal ends the commit that is being made. It sets the commit's number and hash,
// and its projected time unless it is a copy that has one.
func (tx *Tx) Seal(c *Commit) error {
	c.No = tx.last.No + 1
	if c.ProjectedAt == instant.None {
		tx.stamp(c)
	}
	for i, rows := range tx.Contents.rows() {
		for position, row := range rows {
			*row.place() = Place{c.No, int64(position)}
			if err := tx.insert(contentTables[i], row.columns()); err != nil {
				return err
			}
		}
	}
	c.Hash = tx.link.finish(*c, &tx.Contents, tx.last.Hash)
	tx.last, tx.link, tx.Contents, tx.keep = *c, newLink(), Contents{}, true
	return tx.insert("commits", c.columns())
}

func (tx *Tx) insert(table string, columns []any) error {
	return tx.writer.exec(fmt.Sprintf("INSERT INTO %s VALUES (?%s)", table, strings.Repeat(", ?", len(columns)-1)), columns...)
}
