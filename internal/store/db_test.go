package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
)

// rivalVariable makes the test binary a second process. It is commit or lock, and the argument is a register.
const rivalVariable = "ASOF_TEST_RIVAL"

func TestMain(m *testing.M) {
	switch os.Getenv(rivalVariable) {
	case "commit":
		ctx := context.Background()
		db := store.Open(store.Options{Path: os.Args[1], Create: true, Clock: func() instant.Time { return year(2030) }})
		fmt.Print(db.Update(ctx, func(tx *store.Tx) error { return tx.Seal(ctx) }))
	case "lock":
		fmt.Print(lockWholeFile(os.Args[1]))
	default:
		m.Run()
	}
}

// lockWholeFile takes the lock by which SQLite decides that nobody else uses the file.
func lockWholeFile(path string) error {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	_, err = db.Exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
	return errors.Join(err, db.Close())
}

// rivalCan reports whether another process can commit or lock without waiting.
func (r *register) rivalCan(action string) bool {
	r.t.Helper()
	binary, err := os.Executable()
	r.must(err)
	rival := exec.CommandContext(r.t.Context(), binary, r.Path)
	rival.Env = append(os.Environ(), rivalVariable+"="+action)
	out, err := rival.Output()
	r.must(err)
	said := string(out)
	if said != "<nil>" && !strings.Contains(said, "still writing") && !strings.Contains(said, "SQLITE_BUSY") {
		r.t.Fatalf("the other process said: %s", said)
	}
	return said == "<nil>"
}

func (r *register) files() (names []string) {
	r.t.Helper()
	entries, err := os.ReadDir(filepath.Dir(r.Path))
	r.must(err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestOnlyAnUpdateThatMayCreateMakesTheFile(t *testing.T) {
	r := newRegister(t)
	failsAs(t, r.View(t.Context(), func(*store.View) error { return nil }), fault.NotFound)
	options := r.Options
	options.Create = false
	failsAs(t, store.Open(options).Update(t.Context(), func(tx *store.Tx) error { return tx.Seal(t.Context()) }), fault.NotFound)
	sameList(t, "files", r.files(), nil)

	r.put(2020, "a")
	r.holds("a@2020")
	sameList(t, "files", r.files(), []string{"r.db"})
}

func TestAnotherProgramsFileIsLeftAlone(t *testing.T) {
	r := newRegister(t)
	options := r.Options
	options.Path += ".txt"
	r.must(os.WriteFile(options.Path, []byte("notes"), 0o600))
	failsAs(t, store.Open(options).Update(t.Context(), func(tx *store.Tx) error { return tx.Seal(t.Context()) }), fault.Invalid)
	text, err := os.ReadFile(options.Path)
	r.must(err)
	equal(t, "the file", string(text), "notes")
}

func TestViewReturnsTheErrorOfItsFunction(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	want := errors.New("stop")
	equal(t, "error", r.View(t.Context(), func(*store.View) error { return want }), want)
}

func TestUpdateThatDoesNotCommitLeavesNothing(t *testing.T) {
	stop := errors.New("stop")
	for _, c := range []struct {
		name                   string
		seals, fails, canceled bool
		want                   error
	}{
		{name: "fails", fails: true, want: stop},
		{name: "fails after sealing", seals: true, fails: true, want: stop},
		{name: "is canceled after sealing", seals: true, canceled: true, want: context.Canceled},
		{name: "does not seal"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRegister(t)
			attempt := func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				err := r.Update(ctx, func(tx *store.Tx) error {
					r.add(tx, "lot", 2021, manyIDs(500, 1)...)
					r.must(tx.Flush(ctx))
					if c.seals {
						r.must(tx.Seal(ctx))
					}
					if c.canceled {
						cancel()
					}
					if c.fails {
						return stop
					}
					return nil
				})
				equal(t, "error", err, c.want)
			}
			attempt()
			sameList(t, "files", r.files(), nil)

			r.put(2020, "a")
			attempt()
			sameList(t, "files", r.files(), []string{"r.db"})
			next := r.put(2022, "b")
			equal(t, "the next commit", next.No, 2)
			equal(t, "its seq", next.LastSeq, 2)
			r.holds("a@2020", "b@2022")
		})
	}
}

func TestViewKeepsItsAnswersAcrossAnUpdate(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.view(func(before *store.View) {
		r.put(2021, "a", "b")
		r.holds("a@2020", "a@2021", "b@2021")
		equal(t, "head", before.Head.No, 1)
		sameList(t, "records", r.byID(before), []string{"a@2020"})
	})
	sameList(t, "files", r.files(), []string{"r.db"})
}

func TestViewWithinAnUpdateSeesNoneOfIt(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.commit(func(tx *store.Tx) {
		r.add(tx, "lot", 2021, "a")
		r.must(tx.Flush(t.Context()))
		r.holds("a@2020")
	})
	r.holds("a@2020", "a@2021")
}

// On Unix, closing any descriptor of a file drops all the locks that the process has on it.
func TestUpdateKeepsItsLockAcrossAView(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.commit(func(tx *store.Tx) {
		r.add(tx, "lot", 2021, "a")
		r.holds("a@2020")
		equal(t, "another process commits in the middle", r.rivalCan("commit"), false)
		equal(t, "another process locks the file in the middle", r.rivalCan("lock"), false)
	})
	r.holds("a@2020", "a@2021")
	equal(t, "another process commits afterwards", r.rivalCan("commit"), true)
}

func TestViewKeepsItsLockAcrossOtherTransactions(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.view(func(outer *store.View) {
		r.holds("a@2020")
		r.put(2021, "a")
		equal(t, "another process commits beside a reader", r.rivalCan("commit"), true)
		equal(t, "another process locks the file beside a reader", r.rivalCan("lock"), false)
		sameList(t, "records", r.byID(outer), []string{"a@2020"})
	})
	equal(t, "another process locks the file afterwards", r.rivalCan("lock"), true)
}

func TestNewRegisterIsLockedWhileItIsMade(t *testing.T) {
	r := newRegister(t)
	r.commit(func(tx *store.Tx) {
		r.add(tx, "lot", 2020, "a")
		equal(t, "another process commits in the middle", r.rivalCan("commit"), false)
	})
	r.holds("a@2020")
}

func TestUpdateWithinAnUpdateIsRefused(t *testing.T) {
	r := newRegister(t)
	r.put(2020, "a")
	r.commit(func(tx *store.Tx) {
		r.add(tx, "lot", 2021, "a")
		failsAs(t, r.Update(t.Context(), func(inner *store.Tx) error { return inner.Seal(t.Context()) }), fault.Failure)
		equal(t, "another process commits in the middle", r.rivalCan("commit"), false)
	})
	r.holds("a@2020", "a@2021")
}

func TestUpdatesTakeTurns(t *testing.T) {
	r := newRegister(t)
	r.Wait = time.Minute
	const writers = 4
	var group sync.WaitGroup
	errs := make([]error, writers)
	for i := range writers {
		group.Go(func() {
			errs[i] = r.Update(t.Context(), func(tx *store.Tx) error { return tx.Seal(t.Context()) })
		})
	}
	group.Wait()
	r.must(errors.Join(errs...))
	r.view(func(v *store.View) { equal(t, "commits", v.Head.No, writers) })
}
