// Package store is the register's file. Other packages see entities and their
// entries; how those are packed and found stays in here, with all of asof's own SQL.
//
// [Open] gives a handle, whose [DB.View] and [DB.Update] run a function in a
// transaction. A [View] is the register as it stood at one commit. It finds an
// entity's refs through a [Cursor], and reads their records through [Read]. A [Tx]
// adds entries through an [Appender].
package store

import (
	"context"
	"sync"
	"time"

	"asof/internal/instant"
)

// Options say which register to use, and how.
type Options struct {
	Path  string
	Wait  time.Duration // for other writers
	Clock instant.Clock
	// Create lets an update make the register, which appears with its first commit and not before.
	Create bool
	// Warn, if set, is told of trouble that comes too late to fail a write.
	Warn func(error)
}

// DB is a handle on a register. Its methods may be called from several goroutines,
// and within each other. Between transactions it keeps no file open, so that it
// is in nobody's way while a command waits for input.
type DB struct {
	Options

	mu    sync.Mutex
	users int      // transactions in progress
	file  identity // as the first of them found it
}

// Open returns a handle on a register, which need not exist yet.
func Open(options Options) *DB { return &DB{Options: options} }

// enter begins a use of the file. Reading its header would drop the locks of the
// process's other transactions, so only the first of them does.
func (db *DB) enter() (_ identity, err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.users == 0 {
		if db.file, err = identify(db.Path); err != nil {
			return identity{}, err
		}
	}
	db.users++
	return db.file, nil
}

func (db *DB) leave() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.users--
}

// View runs read on the register at its latest commit. It changes nothing.
func (db *DB) View(ctx context.Context, read func(*View) error) error {
	file, err := db.enter()
	if err != nil {
		return err
	}
	defer db.leave()
	c, err := connectReader(ctx, db.Options, file)
	if err != nil {
		return err
	}
	view, err := c.latest()
	if err == nil {
		err = read(view)
	}
	if closeErr := c.close(); err == nil || c.unlocked != nil && closeErr != nil {
		return closeErr // a file that changed under us explains any other error
	}
	return err
}
