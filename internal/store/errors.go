package store

import (
	"context"
	"database/sql"
	"errors"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"asof/internal/fault"
)

// sqliteCode returns the primary result code in err, or 0.
func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// IsCancellation reports whether err is one of the ways in which SQLite and
// database/sql say that a context ended. None of them gives its cause.
func IsCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, sql.ErrTxDone) || sqliteCode(err) == sqlite3.SQLITE_INTERRUPT
}

// Explain says what an error of SQLite's means for the register.
func Explain(err error) error {
	if _, explained := errors.AsType[*fault.Error](err); explained {
		return err
	}
	switch sqliteCode(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_TOOBIG:
		// Our statements are fixed and right, so the file is not what they expect.
		return fault.New(fault.Damaged, "the register is damaged: %w", err)
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return fault.New(fault.Failure, "the disk is full or failing: %w", err)
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		return fault.New(fault.Failure, "cannot use the register: %w", err).Hint("check the permissions of the file and its folder")
	}
	return err
}

func stillBusy(o Options) error {
	return fault.New(fault.Failure, "another command was still writing to %s after %s", o.Path, o.Wait).
		Hint("try again, or wait longer with --wait")
}

// IsOutOfRoom reports whether SQLite failed for want of disk or memory.
func IsOutOfRoom(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR || code == sqlite3.SQLITE_NOMEM
}
