package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"asof/internal/fault"
	"asof/internal/scratch"
	"asof/schema"
)

// A new register is built as a draft beside its place, under a lock, and moved
// there when it is whole. So it needs no journal, a command that fails leaves no
// register, and the next write clears away what a killed one left.
const (
	draftSuffix = "-asof-unfinished"
	lockSuffix  = "-asof-lock"
)

// errExists is the cause when create finds a file in its way.
var errExists = errors.New("already exists")

// create is like an update for a register that does not exist yet. It gets the
// permissions of the file named original, or without one is private.
func create(ctx context.Context, options Options, original string, write func(*Tx) error) error {
	path, err := scratch.Resolve(options.Path)
	if err != nil {
		return cannotMake(options, err)
	}
	if err := cmp.Or(checkAbsent(options.Path), checkSideFiles(path)); err != nil {
		return err
	}
	lock, err := lockDraft(ctx, options, path+lockSuffix)
	if err != nil {
		return err
	}
	defer func() {
		removeDraft(path) // under the lock; Windows only lets go of the lock file after it
		_ = lock.Close()
		if runtime.GOOS == "windows" {
			_ = os.Remove(path + lockSuffix)
		}
	}()
	if err := checkAbsent(options.Path); err != nil {
		return err
	}
	if kept, err := buildDraft(ctx, options, path+draftSuffix, original, write); err != nil || !kept {
		return err
	}
	if checkAbsent(path) != nil { // not errExists, as write cannot be run again
		return fault.New(fault.Conflict, "another program made %s meanwhile", options.Path)
	}
	// The log of a register that was deleted would be applied to the new one.
	for _, suffix := range sqliteSuffixes {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return scratch.Rename(path+draftSuffix, path)
}

func cannotMake(options Options, err error) error {
	return fmt.Errorf("cannot make the register %s: %w", options.Path, scratch.Cause(err))
}

// checkAbsent lets an empty file pass, such as mktemp makes.
func checkAbsent(path string) error {
	if info, err := os.Stat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return fault.New(fault.Conflict, "%s %w", path, errExists)
	}
	return nil
}

func lockDraft(ctx context.Context, options Options, path string) (*flock.Flock, error) {
	for deadline := time.Now().Add(options.Wait); ; {
		lock := flock.New(path)
		locked, err := lock.TryLock()
		if err != nil {
			return nil, cannotMake(options, err)
		}
		if locked {
			// Whoever held it before may have removed the file that we locked.
			held, heldErr := lock.Stat()
			named, namedErr := os.Stat(path)
			if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
				return lock, nil
			}
		}
		if err := cmp.Or(lock.Close(), context.Cause(ctx)); err != nil {
			return nil, err
		}
		if !locked && time.Now().After(deadline) {
			return nil, stillBusy(options)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// removeDraft is safe for whoever holds the lock, and for anyone once the register exists.
func removeDraft(path string) {
	for _, suffix := range []string{draftSuffix, draftSuffix + "-wal", draftSuffix + "-shm", draftSuffix + "-journal", lockSuffix} {
		_ = os.Remove(path + suffix) // mostly there is none
	}
}

func buildDraft(ctx context.Context, options Options, path, original string, write func(*Tx) error) (kept bool, err error) {
	_ = os.Remove(path) // if it is there and stays, the next line says so
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return false, err
	}
	stopSyncing := scratch.SyncEarly(file)
	defer func() {
		syncErr := stopSyncing()
		if kept && err == nil {
			scratch.InheritPermissions(file, original, options.Path)
			err = cmp.Or(syncErr, file.Sync())
		}
		err = cmp.Or(err, file.Close())
	}()
	c := &connection{Options: options}
	db, err := c.connect(path, "mode=rw&_synchronous=OFF&_pragma=page_size(16384)&_journal_mode=OFF")
	if err != nil {
		return false, err
	}
	err = withConn(ctx, db, func(conn *sql.Conn) (err error) {
		kept, err = transact(ctx, conn, func(tx *Tx) error {
			tx.begin(&View{Format: schema.FormatVersion, clock: options.Clock(), conn: c, session: tx.writer, commits: new(commitCache)})
			if err := tx.createSchema(); err != nil {
				return err
			}
			return write(tx)
		})
		if !kept {
			return err
		}
		return useLog(context.WithoutCancel(ctx), conn, options.Path)
	})
	return kept, cmp.Or(err, Explain(db.Close()))
}

func (tx *Tx) createSchema() error {
	if err := cmp.Or(tx.writer.exec(pragma("application_id", schema.ApplicationID)), tx.upgrade(0)); err != nil {
		return err
	}
	return tx.writer.exec("INSERT INTO secrets VALUES (?)", newCursorKey())
}

// upgrade adds what the current format has beyond an earlier one. It changes no stored row.
func (tx *Tx) upgrade(from int64) error {
	if from == schema.FormatVersion {
		return nil
	}
	_, err := tx.writer.tx.Exec(schema.Steps(from, schema.FormatVersion) + pragma("user_version", schema.FormatVersion))
	return Explain(err)
}
