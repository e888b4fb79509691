// Package amend corrects all the entities that match a filter, in one commit.
//
// It first reads the states that match and works out their patches, and only then
// writes. So no correction affects what matches, or what another patch is computed from.
package amend

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strconv"

	"asof/internal/doc"
	"asof/internal/extsort"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/related"
	"asof/internal/source"
	"asof/internal/timeline"
	"asof/internal/write"
)

// Request is one correction for all that match.
type Request struct {
	Where []string
	// AllTimes corrects every state that matches, and not only the one in force at Valid.
	AllTimes        bool
	Valid, Recorded instant.Expr
	// The patch is the assignments or, if there is a program, its result for the state.
	Assignments []source.Assignment
	Program     string
}

// Summary says what a correction did.
type Summary struct {
	Type               string
	Matched, Corrected int64 // states
	Entities           int64
	Snapshots          int64
	NewFields          []string
	Replayed           write.Replayed
	// Doubts are likely reasons why it did less than was meant.
	Doubts []string
}

// amender is a correction in progress.
type amender struct {
	Request
	Summary
	w               *write.Writer
	valid, recorded instant.Time
	patch           doc.Object
	program         *jq.Program
	reads           doc.Shape      // see [timeline.Asked.Reads]
	fields          []string       // of the type
	matches         extsort.Sorter // by id, and then in order
	shapes          doc.ShapeTable
}

// Where adds the correction to a commit.
func Where(ctx context.Context, w *write.Writer, r Request) (_ Summary, err error) {
	a := &amender{Request: r, w: w}
	defer a.matches.Close()
	stream, err := w.Tx.Stream(w.Type, "")
	if err != nil {
		return Summary{}, err
	}
	a.Type = stream.Type
	w.SetFingerprint(a.fingerprint())
	if isRetry, err := w.IsRetry(); err != nil || isRetry {
		return a.Summary, err
	}
	fields, err := a.resolve()
	if err != nil {
		return a.Summary, err
	}
	if err := a.findMatches(ctx); err != nil {
		return a.Summary, err
	}
	added, err := w.Run(ctx, &write.Pass{
		Type: a.Type, Fields: fields, Serial: true, Entities: a.matches.DrainGroups, Earliest: a.earliest,
		Recorded: func(*write.Task) instant.Time { return a.recorded }, NewEditor: func() write.Editor { return a.edit },
	})
	if err != nil {
		return a.Summary, err
	}
	a.Entities, a.Snapshots, a.NewFields, a.Replayed = added.Entities, added.Operations.Total(), added.NewFields(), added.Replayed
	return a.Summary, nil
}

func (a *amender) fingerprint() string {
	if a.w.EventID == "" {
		return ""
	}
	f := write.NewFingerprint()
	f.Text(a.w.EventType, a.Type, a.Program, strconv.FormatBool(a.AllTimes))
	f.Text(slices.Sorted(slices.Values(a.Where))...)
	f.Time(a.Valid, a.Valid.Fixed)
	f.Time(a.Recorded, a.Recorded.Fixed)
	f.Assignments(a.Assignments)
	return f.String()
}

// resolve settles the times and the patch, and returns the fields that the patch names.
func (a *amender) resolve() (fields []string, err error) {
	var errs [3]error
	a.valid, errs[0] = a.w.Zone.Resolve(a.Valid, a.w.Now)
	a.valid = cmp.Or(a.valid, a.w.Now)
	a.recorded, errs[1] = write.RecordedTime(a.w.Zone, a.Recorded, a.w.Now)
	if a.Program != "" {
		a.program, errs[2] = related.Compile(a.Program, nil)
	} else {
		a.patch, fields, errs[2] = a.w.Assign(a.Type, a.Assignments)
	}
	return fields, cmp.Or(errs[:]...)
}

func (a *amender) add(id string, m timeline.Match) error {
	record := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(m.From)), uint64(m.Until))
	return a.matches.Add([]byte(id), a.shapes.AppendObject(record, m.Patch))
}

func (a *amender) decode(record string) timeline.Match {
	timeAt := func(offset int) instant.Time {
		return instant.Time(binary.BigEndian.Uint64([]byte(record[offset : offset+8])))
	}
	return timeline.Match{From: timeAt(0), Until: timeAt(8), Patch: a.shapes.Object(record[16:])}
}

func (a *amender) earliest(t *write.Task, _ []timeline.Ref) instant.Time {
	return a.decode(t.Rows[0]).From
}

func (a *amender) edit(t *write.Task, e *timeline.Entity) error {
	if err := a.w.CheckInTurn(t.ID, e, a.recorded); err != nil {
		return err
	}
	matches := make([]timeline.Match, len(t.Rows))
	for i, record := range t.Rows {
		matches[i] = a.decode(record)
	}
	at := a.valid
	if a.Valid.IsZero() { // and not just from the last dump that repeated the state
		at = matches[0].From
	}
	line := e.Timeline()
	corrected, err := line.AmendMatches(matches, at, timeline.Step{Origin: a.w.Origin(), Reads: a.reads, Change: timeline.Change{EventType: a.w.EventType}})
	if err == nil && corrected > 0 {
		a.Corrected += corrected
		line.Settle(e.Log, a.recorded)
	}
	return err
}
