package write_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/verify"
	"asof/internal/write"
)

func TestMain(m *testing.M) {
	jq.ServeIfChild()
	m.Run()
}

func year(n int) instant.Time { return instant.Of(time.Date(n, time.January, 1, 0, 0, 0, 0, time.UTC)) }

func in(n int) instant.Expr { return instant.At(year(n)) }

// register is a real file, which is verified when the test ends.
type register struct {
	t       *testing.T
	db      *store.DB
	clock   instant.Time
	request write.Request // for the next commits
}

func newRegister(t *testing.T) *register {
	r := &register{t: t, clock: year(2030), request: write.Request{Type: "lot"}}
	path := filepath.Join(t.TempDir(), "r.db")
	r.db = store.Open(store.Options{Path: path, Create: true, Clock: func() instant.Time { return r.clock }})
	t.Cleanup(func() {
		if _, err := os.Stat(path); err == nil {
			read(r, func(v *store.View) (verify.Report, error) { return verify.Run(context.Background(), v, "") })
		}
	})
	return r
}

// read returns what a function finds in the latest view.
func read[T any](r *register, find func(*store.View) (T, error)) (found T) {
	r.t.Helper()
	err := r.db.View(context.Background(), func(v *store.View) (err error) {
		found, err = find(v)
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return found
}

// action is a part of a commit.
type action func(context.Context, *write.Writer) error

// try makes one commit of the actions, as a job if there are several, and moves the clock on by a second.
func (r *register) try(actions ...action) (write.Outcome, error) {
	defer func() { r.clock += instant.Second }()
	return write.Commit(r.t.Context(), r.db, r.request, func(w *write.Writer) error {
		ctx := r.t.Context()
		if len(actions) == 1 {
			return actions[0](ctx, w)
		}
		job := w.NewJob("job")
		for _, act := range actions {
			if _, err := job.Commit(ctx, r.request, func(w *write.Writer) error { return act(ctx, w) }); err != nil {
				return err
			}
		}
		_, err := job.Finish(ctx)
		return err
	})
}

func (r *register) commit(actions ...action) write.Outcome {
	r.t.Helper()
	outcome, err := r.try(actions...)
	if err != nil {
		r.t.Fatal(err)
	}
	return outcome
}

// refuses requires that the actions fail with a kind of error, and store nothing.
func (r *register) refuses(kind fault.Kind, actions ...action) {
	r.t.Helper()
	before := r.head()
	outcome, err := r.try(actions...)
	if err == nil || fault.KindOf(err) != kind || outcome.Stored {
		r.t.Fatalf("got the error %v and %+v, want an error of the kind %s", err, outcome, kind)
	}
	expect(r.t, r.head(), before)
}

func (r *register) head() store.Commit {
	r.t.Helper()
	return read(r, func(v *store.View) (store.Commit, error) { return v.Head, nil })
}

// state returns the state of the entity "a" in a stream as JSON, or "" if it is absent.
func (r *register) state(stream string, valid, recorded instant.Time) doc.Value {
	r.t.Helper()
	return read(r, func(v *store.View) (doc.Value, error) {
		winner := v.Winner(v.Directory(stream).Find("a"), valid, recorded)
		records, err := v.Records(stream, "a", instant.Forever)
		records = slices.DeleteFunc(records, func(r timeline.Record) bool { return winner == nil || r.Seq != winner.Seq })
		if len(records) == 0 {
			return doc.Missing, err
		}
		return records[0].State.JSON(), err
	})
}

// has requires the state that the entity "a" has in a year, as it is now known.
func (r *register) has(stream string, validYear int, want doc.Value) {
	r.t.Helper()
	expect(r.t, r.state(stream, year(validYear), instant.Last), want)
}

// edit returns an event for the entity "a". Year 0 gives no valid time, and fields are name=value.
func edit(verb timeline.Verb, validYear int, fields ...string) write.Event {
	e := &write.Edit{ID: "a", Request: timeline.Request{Verb: verb, HasData: len(fields) > 0}}
	if validYear != 0 {
		e.Valid = in(validYear)
	}
	for _, text := range fields {
		name, cell, _ := strings.Cut(text, "=")
		e.Assignments = append(e.Assignments, source.Assignment{Name: name, Cell: cell})
	}
	return write.Event{Edit: e}
}

func apply(event write.Event) action { return applyInto(new(write.Written), event) }

func applyInto(result *write.Written, event write.Event) action {
	return func(ctx context.Context, w *write.Writer) error {
		written, err := w.Apply(ctx, event)
		if err == nil {
			*result = *written
		}
		return err
	}
}

func registers(validYear int, fields ...string) action {
	return apply(edit(timeline.Register, validYear, fields...))
}

func amends(validYear int, fields ...string) action {
	return apply(edit(timeline.Amend, validYear, fields...))
}

// snapshotsOf describes what an event wrote, a line for each snapshot.
func snapshotsOf(written write.Written) string {
	var lines strings.Builder
	for _, s := range written.Snapshots {
		fmt.Fprintf(&lines, "\n%s %s %d %s %s", s.Type, s.ID, s.Valid.Std().Year(), s.State.JSON(), s.Operation)
		if s.Operation.IsUpend() {
			fmt.Fprintf(&lines, " %s %d", s.SubEventType, s.SubEventIndex)
		}
	}
	return lines.String()
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

// conflictOf requires that an action ends in a conflict with a cause of some type, and returns that.
func conflictOf[E error](r *register, act action) E {
	r.t.Helper()
	_, err := r.try(act)
	cause, ok := errors.AsType[E](err)
	if !ok || fault.KindOf(err) != fault.Conflict {
		r.t.Fatalf("got the error %v, want a conflict with a %T", err, cause)
	}
	return cause
}
