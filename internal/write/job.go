package write

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Job is a [Register] in which each write is a part of one commit, and sees those before it.
// They all have the same time for now.
type Job struct {
	// Line is the one at hand.
	Line int

	w       *Writer
	own     Request
	file    string
	batch   *batch
	failure error // after which the transaction is of no use
}

// NewJob starts a job that comes from a file.
func (w *Writer) NewJob(file string) *Job {
	w.SetSources([]string{file})
	w.givenIDs = map[string]int{}
	return &Job{w: w, own: w.Request, file: file, batch: newBatch(w)}
}

// begin starts the next part.
func (j *Job) begin(r Request) error {
	w, part := j.w, store.Part{Command: r.Command, EventID: r.EventID, EventType: r.EventType}
	if r.By != j.own.By {
		part.By = r.By
	}
	if r.Reason != j.own.Reason {
		part.Reason = r.Reason
	}
	w.Tx.Contents.Parts = append(w.Tx.Contents.Parts, part)
	w.Request, w.RetryOf, w.origin = r, 0, timeline.Origin{Part: len(w.Tx.Contents.Parts), Line: j.Line}
	w.SetSources([]string{j.file})
	return r.check()
}

// Queue adds an event. Most wait for others, so its error may come from a later call, as a [*PartError].
func (j *Job) Queue(ctx context.Context, r Request, event Event) error {
	// These look at more than the entity's window.
	isAlone := r.Late || event.Edit == nil || event.ExpectSeq != nil
	if isAlone {
		if err := j.batch.run(ctx); err != nil {
			return err
		}
	}
	if err := j.begin(r); err != nil {
		return err
	}
	teaches, err := j.batch.add(event)
	if err != nil || !isAlone && !teaches {
		return err
	}
	return j.batch.run(ctx)
}

// Commit is part of [Register]. A dry run within a job does nothing.
func (j *Job) Commit(ctx context.Context, r Request, build func(*Writer) error) (Outcome, error) {
	if j.failure != nil || r.DryRun {
		return Outcome{}, j.failure
	}
	j.failure = j.commit(ctx, r, build)
	return j.w.Outcome, j.failure
}

func (j *Job) commit(ctx context.Context, r Request, build func(*Writer) error) error {
	w := j.w
	if err := j.batch.run(ctx); err != nil {
		return err
	}
	if err := j.begin(r); err != nil {
		return err
	}
	if err := build(w); err != nil {
		return err
	}
	if len(w.rebuilding) > 0 { // the line is to say what its projection changes
		defer clear(w.rebuilding)
		return w.keepUpRelated(ctx, false, slices.Collect(maps.Keys(w.rebuilding))...)
	}
	return w.Tx.Flush(ctx)
}

// View is part of [Register]. The linked projections in it may lag behind.
func (j *Job) View(ctx context.Context, read func(*store.View) error) error {
	if err := j.batch.run(ctx); err != nil {
		return err
	}
	return read(j.w.Tx.View)
}

// Clock is part of [Register].
func (j *Job) Clock() instant.Time { return j.w.Now }

// Settled returns the view with all that the job has done so far, also in the linked projections among the streams that will be read.
func (j *Job) Settled(ctx context.Context, streams func(*store.View) []string) (*store.View, error) {
	if err := j.batch.run(ctx); err != nil {
		return nil, err
	}
	var err error
	if len(j.w.Tx.Contents.Parts) > 0 {
		err = j.w.keepUpRelated(ctx, false, streams(j.w.Tx.View)...)
	}
	return j.w.Tx.View, err
}

// Finish writes what still waits. It returns what the edits have to say, but for their snapshots.
func (j *Job) Finish(ctx context.Context) (*Written, error) {
	w := j.w
	err := cmp.Or(j.failure, j.batch.run(ctx))
	w.Request, w.RetryOf, w.origin, w.files = j.own, 0, timeline.Origin{}, nil
	return &j.batch.Written, err
}
