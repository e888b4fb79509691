// Package write makes commits. Every write of entities, from one amendment to an
// import of millions of rows, runs through one pipeline: see [Pass].
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Request is what all writes have in common.
type Request struct {
	Zone instant.Zone
	Type string // "" for the one that goes without saying

	Command, By, Reason string
	EventID, EventType  string
	DryRun              bool
	// Late accepts recorded times before what the register knows.
	Late bool
}

// Outcome says what became of a write.
type Outcome struct {
	// Commit was made, or would have been in a dry run. Its number is 0 if there was nothing to store.
	Commit store.Commit
	// Stored is set once the commit is durable.
	Stored bool
	// RetryOf is the commit that already holds the event, or 0.
	RetryOf int64
	// Now is the time of the write, and Before the projected time of the commit before it.
	Now, Before instant.Time
}

// Projected returns the projected time of the latest commit, after the write.
func (o *Outcome) Projected() instant.Time { return cmp.Or(o.Commit.ProjectedAt, o.Before, o.Now) }

// Writer adds to the commit of a transaction.
type Writer struct {
	Request
	Outcome
	Tx     *store.Tx
	files  []string    // that the commit, or the part at hand, comes from
	before *store.View // at the start
	// origin is the part at hand of a job, and its line there.
	origin timeline.Origin
	// idleWrites counts those that only say what a line of a job repeated.
	idleWrites int
	// givenIDs has the parts so far that have an event id.
	givenIDs map[string]int
	// namedTypes are those that the commit is to write to, and may not have defined yet.
	namedTypes   []string
	failedLookup atomic.Pointer[error]

	// These wait, by name, for the end of the commit to run a linked projection.
	rebuilding map[string]*Rebuilt
	restating  map[string]func() error
}

// Register is what a write goes to: a [File], or the commit of a [Job].
type Register interface {
	View(ctx context.Context, read func(*store.View) error) error
	Clock() instant.Time
	Commit(ctx context.Context, r Request, build func(*Writer) error) (Outcome, error)
}

// File is a register in which each write is a commit.
type File struct{ *store.DB }

// Clock is part of [Register].
func (f File) Clock() instant.Time { return f.DB.Clock() }

// Commit is [Commit].
func (f File) Commit(ctx context.Context, r Request, build func(*Writer) error) (Outcome, error) {
	return Commit(ctx, f.DB, r, build)
}

func (r *Request) check() error {
	for _, text := range []string{r.By, r.Reason, r.EventID, r.EventType} {
		if !utf8.ValidString(text) {
			return fault.New(fault.Invalid, "%s is not valid UTF-8", fault.Quote(text))
		}
	}
	if number, ok := strings.CutPrefix(r.EventID, store.MadeEventID); ok && number != "" && strings.Trim(number, "0123456789") == "" {
		return fault.New(fault.Invalid, "event ids such as %s are those that asof makes itself", fault.Quote(r.EventID))
	}
	return nil
}

// Commit gives build a writer in a transaction of its own, and commits what it built.
func Commit(ctx context.Context, db *store.DB, r Request, build func(*Writer) error) (Outcome, error) {
	if err := r.check(); err != nil {
		return Outcome{}, err
	}
	w := &Writer{Request: r, rebuilding: map[string]*Rebuilt{}, restating: map[string]func() error{}}
	err := db.Update(ctx, func(tx *store.Tx) error {
		now, err := tx.Now()
		if _, isWrongClock := errors.AsType[*store.ClockError](err); err != nil && (!isWrongClock || r.Command != store.CommandRevert) {
			return err // a revert is the way out of a wrong clock
		}
		w.Tx, w.Now, w.Before, w.before = tx, now, tx.Head.ProjectedAt, tx.View
		c := &tx.Pending
		c.Command, c.By, c.Reason, c.EventID, c.EventType = r.Command, r.By, r.Reason, r.EventID, r.EventType
		if err := build(w); err != nil || len(tx.Contents.Writes)+len(tx.Contents.Definitions) == w.idleWrites && c.RevertsFrom == 0 {
			return err
		}
		if err := w.keepUpRelated(ctx, true); err != nil {
			return err
		}
		if !r.DryRun {
			err = tx.Seal(ctx)
		}
		w.Commit = *c
		return err
	})
	w.Stored = err == nil && w.Commit.No != 0 && !r.DryRun
	return w.Outcome, err
}

// SetSources names the files that the commit comes from.
func (w *Writer) SetSources(files []string) {
	w.files = nil
	for _, name := range files {
		w.files = append(w.files, strings.ToValidUTF8(name, "\uFFFD"))
	}
	if part := w.part(); part != nil {
		part.Sources = doc.TextList(w.files)
	} else {
		w.Tx.Pending.Sources = doc.TextList(w.files)
	}
}

// SetFingerprint keeps what tells a retry of the write from another event.
func (w *Writer) SetFingerprint(fingerprint string) {
	if part := w.part(); part != nil {
		part.Fingerprint = fingerprint
	} else {
		w.Tx.Pending.Fingerprint = fingerprint
	}
}

// part returns the part at hand of a job, or nil.
func (w *Writer) part() *store.Part {
	if w.origin.Part == 0 {
		return nil
	}
	return &w.Tx.Contents.Parts[w.origin.Part-1]
}

// teller is [store.View.Teller] for the commit in the making.
func (w *Writer) teller(part int) *store.Commit {
	if part == 0 {
		return &w.Tx.Pending
	}
	return w.Tx.Contents.Parts[part-1].Of(w.Tx.Pending)
}

// Fingerprint returns what [Writer.SetFingerprint] kept.
func (w *Writer) Fingerprint() string { return w.teller(w.origin.Part).Fingerprint }

// Origin returns where the write was typed.
func (w *Writer) Origin() timeline.Origin { return w.origin }

// Place says where in the commit's files a row is, if it has any.
func (w *Writer) Place(o timeline.Origin) string {
	switch {
	case len(w.files) == 0:
		return ""
	case o.Line <= 0:
		return source.Name(w.files[o.File])
	}
	return fmt.Sprintf("%s line %d", source.Name(w.files[o.File]), o.Line)
}

// IsRetry reports whether the event id has been used for the same content, in
// which case there is nothing to do.
func (w *Writer) IsRetry() (bool, error) {
	if w.EventID == "" {
		return false, nil
	}
	commits, err := w.Tx.Events(w.EventID)
	if part, isGiven := w.givenIDs[w.EventID]; isGiven {
		commits = append(commits, *w.teller(part))
	}
	for _, earlier := range slices.Backward(commits) {
		switch revert, isSame := w.Tx.RevertedBy(earlier.No), earlier.Fingerprint == w.Fingerprint(); {
		case revert == 0 && isSame:
			w.RetryOf = earlier.No
			if part := w.part(); part != nil {
				part.EventID = "" // which stays that of the first telling
			}
			return true, err
		case earlier.No == w.Tx.Pending.No:
			return false, fault.New(fault.Conflict, "an earlier line has the event id %s, with other content", fault.Quote(w.EventID)).
				Hint("give this event another --event-id")
		case revert == 0:
			return false, fault.New(fault.Conflict, "%w", &EventIDError{earlier}).
				Hint("give this event another --event-id")
		case isSame:
			return false, fault.New(fault.Conflict, "commit %d had the event id %s and this same content, and commit %d reverted it", earlier.No, fault.Quote(w.EventID), revert).
				Hint("to store it again after all, give it another --event-id")
		}
	}
	if w.givenIDs != nil {
		w.givenIDs[w.EventID] = w.origin.Part
	}
	return false, err
}

// EventIDError is a standing commit that has the event id of a write, and another fingerprint.
type EventIDError struct{ store.Commit }

func (e *EventIDError) Error() string {
	return fmt.Sprintf("commit %d already has the event id %s, with other content", e.No, fault.Quote(e.EventID))
}

// TypeToWrite returns the type that was named or goes without saying. It may be new.
func (w *Writer) TypeToWrite(named string) (string, error) {
	name, err := w.Tx.TypeOr(named)
	if err != nil {
		return "", err
	}
	if _, isProjection := w.Tx.Latest(store.KindProjection, name); isProjection {
		return "", fault.New(fault.Conflict, "%s is a projection, which only follows its type", fault.Quote(name)).Hint("write to the type")
	}
	return name, cmp.Or(checkName(store.KindType, name), w.checkLetterCase(name))
}

// checkLetterCase refuses a new type that differs from another only in letter case, which is likely a typo.
func (w *Writer) checkLetterCase(name string) error {
	if slices.Contains(w.namedTypes, name) {
		return nil
	}
	types := slices.Concat(w.Tx.Names(store.KindType), w.namedTypes)
	alike := slices.IndexFunc(types, func(other string) bool { return strings.EqualFold(other, name) })
	if alike >= 0 && !slices.Contains(types, name) {
		return fault.New(fault.Invalid, "%s would be a new type that differs from another only in letter case", fault.Quote(name)).Suggest(name, types[alike:alike+1])
	}
	w.namedTypes = append(w.namedTypes, name)
	return nil
}

const maxName = 200

func checkName(kind store.Kind, name string) error {
	if name == "" || len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.New(fault.Invalid, "%s cannot name a %s: a name is 1 to %d bytes of text without control characters", fault.Quote(name), kind, maxName)
	}
	return nil
}

// NoteWrite records that the commit wrote to a stream, and brings in a new type.
func (w *Writer) NoteWrite(stream store.Stream, entities, snapshots int64) {
	if _, known := w.Tx.Latest(store.KindType, stream.Name); !known && !stream.IsProjection() && w.Command != store.CommandRevert {
		w.Tx.Define(store.KindType, stream, "")
	}
	w.Tx.Contents.Writes = append(w.Tx.Contents.Writes, store.Write{Stream: stream.Name, Entities: entities, Snapshots: snapshots})
}

// NoteIdleWrite records that a line of a job wrote nothing new to a type. It counts if the job makes a commit.
func (w *Writer) NoteIdleWrite(typeName string) {
	w.Tx.Contents.Writes = append(w.Tx.Contents.Writes, store.Write{Stream: typeName})
	w.idleWrites++
}

// RecordedTime resolves a given recorded time, which is now by default.
func RecordedTime(zone instant.Zone, given instant.Expr, now instant.Time) (instant.Time, error) {
	recorded, err := zone.Resolve(given, now)
	if recorded > now {
		return instant.None, fault.New(fault.Invalid, "the recorded time %s lies in the future", zone.Format(recorded)).
			Hint("--recorded-at says when the register was told; for what will hold later, use --valid-at")
	}
	if recorded == instant.None {
		return now, err
	}
	return recorded, err
}
