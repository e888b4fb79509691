package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"

	"asof/internal/fault"
	"asof/internal/scratch"
)

// connection is the file, opened for one View or Update. Its methods may be called from several goroutines.
type connection struct {
	Options
	pool    *sql.DB
	session *session // the read transaction that all views share
	format  int64
	lender  *lender
	packs   func() (*sql.Stmt, error) // packsQuery, for the pool
	// unlocked is the file as it was, if it is read without locks because it is read-only.
	unlocked fs.FileInfo
}

func connectReader(ctx context.Context, options Options, file identity) (_ *connection, err error) {
	c := &connection{Options: options}
	// Unlike mode=ro, this cleans up after a writer that died and after itself.
	settings := "mode=rw&_query_only=1"
	if !canWrite(options.Path) || !canWrite(filepath.Dir(realPath(options.Path))) {
		// SQLite could not make its side files, or would make them read-only and
		// block later writes. Without a log or a journal there is nothing in them to miss.
		settings = "mode=ro"
		if !c.hasSideFile("-wal") && !c.hasSideFile("-journal") {
			settings, c.unlocked = "mode=ro&immutable=1", file
		}
	}
	if c.pool, err = c.connect(options.Path, settings); err != nil {
		return nil, err
	}
	if err := c.awaitFile(ctx, file, c.beginSession); err != nil {
		return nil, cmp.Or(err, c.close())
	}
	return c, nil
}

// beginSession starts the read transaction that all views share.
func (c *connection) beginSession() error {
	tx, err := c.pool.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return Explain(err)
	}
	c.session = newSession(tx)
	c.format, err = queryOne[int64](c.session, "PRAGMA user_version")
	if err == nil {
		err = checkFormat(c.Path, c.format)
	}
	if err != nil {
		c.endSession()
	}
	return err
}

func (c *connection) endSession() {
	if c.session != nil {
		_ = c.session.tx.Rollback() // it only read
		c.session = nil
	}
}

// close fails if what was read cannot be trusted.
func (c *connection) close() error {
	c.endSession()
	err := c.pool.Close()
	if c.unlocked != nil {
		now, statErr := os.Stat(c.Path)
		if statErr != nil || !now.ModTime().Equal(c.unlocked.ModTime()) || now.Size() != c.unlocked.Size() {
			return fault.New(fault.Failure, "%s changed while it was read without locks, so the answer may be wrong", c.Path).
				Hint("run the command again, or as a user who may write to the file and its folder")
		}
	} else if canWrite(c.Path) {
		c.foldInLog()
	}
	return Explain(err)
}

// foldInLog covers two commands that close at the same moment, where each leaves
// it to the other to move the log into the file. If it fails, the next command does that.
func (c *connection) foldInLog() {
	for try := 0; try < 2 && c.hasSideFile("-wal"); try++ {
		time.Sleep(rand.N(2 * time.Millisecond))
		if db, err := c.connect(c.Path, "mode=rw&_query_only=1"); err == nil {
			_, _ = db.Exec("PRAGMA user_version")
			_ = db.Close()
		}
	}
}

// hasSideFile reports whether one of SQLite's side files is there, and not empty.
func (c *connection) hasSideFile(suffix string) bool {
	info, err := os.Stat(realPath(c.Path) + suffix)
	return err == nil && info.Size() > 0
}

// connect returns a pool whose connections all have the settings.
func (c *connection) connect(path, settings string) (*sql.DB, error) {
	absolute, err := scratch.Resolve(path)
	if err != nil {
		return nil, err
	}
	// Only a file: URL makes the driver honour mode; it also escapes ?, # and %.
	// Most pages are read once, so a small cache that stays warm is the quickest.
	// On macOS only a full sync reaches the disk, and readers too may checkpoint.
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: fmt.Sprintf("%s&_busy_timeout=%d&_dqs=0&_error_rc=1&_pragma=cache_size(8)&_pragma=fullfsync(1)", settings, busyTimeout.Milliseconds()),
	}
	if c.lender, err = sharedLender(); err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector{&c.lender.driver, address.String()})
	db.SetMaxIdleConns(16)
	c.packs = sync.OnceValues(func() (*sql.Stmt, error) { return db.Prepare(packsQuery) })
	return db, nil
}

// connector opens connections through a driver with functions of its own.
type connector struct {
	driver  *sqlite.Driver
	address string
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.driver.Open(c.address) }
func (c connector) Driver() driver.Driver                        { return c.driver }
