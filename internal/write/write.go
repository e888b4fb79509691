// Package write makes commits. Every write of entities, from one amendment to an
// import of millions of rows, runs through one pipeline: see [pass].
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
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
	Store store.Options
	Zone  instant.Zone
	Type  string // "" for the one that goes without saying

	Command, By, Reason string
	EventID, EventType  string
	DryRun              bool

	needsNoClock bool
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

// writer is one commit in the making.
type writer struct {
	Request
	tx      *store.Tx
	outcome Outcome
	commit  store.Commit
	files   []string // that the commit comes from
	indexes treeLoader
	// changed is set when there is something to commit.
	changed bool
}

// run gives build a writer, and commits what it built.
func (r Request) run(ctx context.Context, create bool, build func(*writer) error) (Outcome, error) {
	for _, text := range []string{r.By, r.Reason, r.EventID, r.EventType} {
		if !utf8.ValidString(text) {
			return Outcome{}, fault.New(fault.Invalid, "%s is not valid UTF-8", fault.Quote(text))
		}
	}
	if number, ok := strings.CutPrefix(r.EventID, store.MadeEventID); ok && number != "" && strings.Trim(number, "0123456789") == "" {
		return Outcome{}, fault.New(fault.Invalid, "event ids such as %s are those that asof makes itself", fault.Quote(r.EventID))
	}
	w := &writer{Request: r}
	defer w.indexes.close()
	err := store.Update(ctx, r.Store, create, func(tx *store.Tx) error {
		now, err := tx.Now()
		if _, isWrongClock := errors.AsType[*store.ClockError](err); err != nil && (!isWrongClock || !r.needsNoClock) {
			return err
		}
		w.tx, w.outcome.Now, w.outcome.Before = tx, now, tx.Head.ProjectedAt
		w.commit = store.Commit{
			No: tx.Head.No + 1, LastSeq: tx.Head.LastSeq, Command: r.Command, By: r.By, Reason: r.Reason,
			EventID: r.EventID, EventType: r.EventType, Sources: doc.TextList(nil),
		}
		if err := build(w); err != nil || !w.changed {
			return err
		}
		if w.outcome.Commit = w.commit; r.DryRun {
			return nil
		}
		if err := w.indexes.flush(ctx, tx); err != nil {
			return err
		}
		return tx.Seal(&w.outcome.Commit)
	})
	w.outcome.Stored = err == nil && w.changed && !r.DryRun
	return w.outcome, err
}

func (w *writer) setSources(files []string) {
	for _, name := range files {
		w.files = append(w.files, strings.ToValidUTF8(name, "\uFFFD"))
	}
	w.commit.Sources = doc.TextList(w.files)
}

// place says where in the commit's files a row is.
func (w *writer) place(o timeline.Origin) string {
	name := source.Name(w.files[o.File])
	if o.Line == 0 {
		return name
	}
	return fmt.Sprintf("%s line %d", name, o.Line)
}

// isRetry reports whether the event id has been used for the same content, in
// which case there is nothing to do.
func (w *writer) isRetry() (bool, error) {
	if w.EventID == "" {
		return false, nil
	}
	earlier, err := w.tx.Event(w.EventID)
	if err != nil || earlier == nil {
		return false, err
	}
	if earlier.Fingerprint != w.commit.Fingerprint {
		return false, fault.New(fault.Conflict, "commit %d already has the event id %s, with other content", earlier.No, fault.Quote(w.EventID)).
			Hint("give this event another --event-id")
	}
	w.outcome.RetryOf = earlier.No
	return true, nil
}

// typeToWrite returns the type that was named or goes without saying. It may be new.
func (w *writer) typeToWrite(named string) (string, error) {
	name, err := w.tx.TypeOr(named)
	if err != nil {
		return "", err
	}
	if _, isProjection := w.tx.Latest(store.KindProjection, name); isProjection {
		return "", fault.New(fault.Conflict, "%s is a projection, which only follows its type", fault.Quote(name)).Hint("write to the type")
	}
	return name, checkName(store.KindType, name)
}

const maxName = 200

func checkName(kind store.Kind, name string) error {
	if name == "" || len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.New(fault.Invalid, "%s cannot name a %s: a name is 1 to %d bytes of text without control characters", fault.Quote(name), kind, maxName)
	}
	return nil
}

// noteWrite records that the commit wrote to a stream, and brings in a new type.
func (w *writer) noteWrite(stream store.Stream, entities, snapshots int64) {
	if _, known := w.tx.Latest(store.KindType, stream.Name); !known && !stream.IsProjection() {
		w.define(store.KindType, stream, "")
	}
	w.tx.Contents.Writes = append(w.tx.Contents.Writes, store.Write{Stream: stream.Name, Entities: entities, Snapshots: snapshots})
	w.changed = true
}

func (w *writer) define(kind store.Kind, stream store.Stream, body string) {
	w.tx.Contents.Definitions = append(w.tx.Contents.Definitions, store.Definition{Kind: kind, Stream: stream.Name, Type: stream.Type, Body: body})
	w.changed = true
}

// recordedTime resolves a given recorded time, which is now by default.
func recordedTime(zone instant.Zone, given instant.Expr, now instant.Time) (instant.Time, error) {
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
