// Package store is the register's file. It holds all of asof's SQL.
//
// [Read] reads through one read transaction, and [Update] runs one write
// transaction; there are no others. Both give a [View]: the register as it stood
// at one commit.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/scratch"
)

// Options say which register to use, and how.
type Options struct {
	Path  string
	Wait  time.Duration // for other writers
	Clock instant.Clock
	// CopyOf, if set, is the register whose permissions a new one gets. Otherwise it is private.
	CopyOf string
	// Warn, if set, is told of trouble that comes too late to fail a write.
	Warn func(error)
}

// Store is an open register. Its methods may be called from several goroutines.
type Store struct {
	Options
	db      *sql.DB
	session *session
	format  int64
	// unlocked is the file as it was, if it is read without locks because it is read-only.
	unlocked fs.FileInfo
}

// Read opens an existing register for as long as read runs. It changes nothing.
func Read(ctx context.Context, options Options, read func(*Store) error) error {
	s, err := open(ctx, options)
	if err != nil {
		return err
	}
	err = read(s)
	if closeErr := s.close(); err == nil || s.unlocked != nil && closeErr != nil {
		return closeErr // a file that changed under us explains any other error
	}
	return err
}

func open(ctx context.Context, options Options) (*Store, error) {
	file, err := identify(options.Path)
	if err != nil {
		return nil, err
	}
	s := &Store{Options: options}
	// Unlike mode=ro, this cleans up after a writer that died and after itself.
	settings := "mode=rw&_query_only=1"
	if !canWrite(options.Path) || !canWrite(filepath.Dir(realPath(options.Path))) {
		// SQLite could not make its side files, or would make them read-only and
		// block later writes. Without a log or a journal there is nothing in them to miss.
		settings = "mode=ro"
		if !s.hasSideFile("-wal") && !s.hasSideFile("-journal") {
			settings, s.unlocked = "mode=ro&immutable=1", file
		}
	}
	if s.db, err = connect(options.Path, settings); err != nil {
		return nil, err
	}
	if err := s.awaitFile(ctx, file, s.beginSession); err != nil {
		return nil, cmp.Or(err, s.close())
	}
	return s, nil
}

// beginSession starts the read transaction that all views share.
func (s *Store) beginSession() error {
	tx, err := s.db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return explain(err)
	}
	s.session = newSession(tx)
	if s.format, err = queryOne[int64](s.session, "PRAGMA user_version"); err == nil {
		err = checkFormat(s.Path, s.format)
	}
	if err != nil {
		s.endSession()
	}
	return err
}

func (s *Store) endSession() {
	if s.session != nil {
		_ = s.session.tx.Rollback() // it only read
		s.session = nil
	}
}

// close fails if what was read cannot be trusted.
func (s *Store) close() error {
	s.endSession()
	err := s.db.Close()
	if s.unlocked != nil {
		now, statErr := os.Stat(s.Path)
		if statErr != nil || !now.ModTime().Equal(s.unlocked.ModTime()) || now.Size() != s.unlocked.Size() {
			return fault.New(fault.Failure, "%s changed while it was read without locks, so the answer may be wrong", s.Path).
				Hint("run the command again, or as a user who may write to the file and its folder")
		}
	} else if canWrite(s.Path) {
		s.foldInLog()
	}
	return explain(err)
}

// foldInLog covers two commands that close at the same moment, where each leaves
// it to the other to move the log into the file. It is only ever a second try.
func (s *Store) foldInLog() {
	for try := 0; try < 2 && s.hasSideFile("-wal"); try++ {
		time.Sleep(rand.N(2 * time.Millisecond))
		if db, err := connect(s.Path, "mode=rw&_query_only=1"); err == nil {
			_, _ = db.Exec("PRAGMA user_version")
			_ = db.Close()
		}
	}
}

// hasSideFile reports whether one of SQLite's side files is there, and not empty.
func (s *Store) hasSideFile(suffix string) bool {
	info, err := os.Stat(realPath(s.Path) + suffix)
	return err == nil && info.Size() > 0
}

// connect returns a pool whose connections all have the settings.
func connect(path, settings string) (*sql.DB, error) {
	absolute, err := scratch.Resolve(path)
	if err != nil {
		return nil, err
	}
	// Only a file: URL makes the driver honour mode; it also escapes ?, # and %.
	// Most pages are read once, so a small cache that stays warm is the quickest.
	// On macOS only a full sync reaches the disk, and readers too may checkpoint.
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: fmt.Sprintf("%s&_busy_timeout=%d&_dqs=0&_error_rc=1&_pragma=cache_size(24)&_pragma=fullfsync(1)", settings, busyTimeout.Milliseconds()),
	}
	connector, err := sqlite.NewConnector(address.String())
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(16)
	return db, nil
}
