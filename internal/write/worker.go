package write

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/jq"
	"asof/internal/jsonschema"
	"asof/internal/store"
	"asof/internal/timeline"
)

// worker is the middle of the pipeline.
type worker struct {
	*Pass
	abort      context.CancelCauseFunc
	w          *Writer
	edit       Editor
	entity     timeline.Entity
	refused    fault.Problems // by the schema
	prefetched byte           // keeps the compiler from dropping the reads

	// The projections run once for a whole batch, on these.
	edited    []editedEntity
	sources   []*timeline.Entry // of all the edited entities, one after another
	logged    []timeline.Entry  // copies of new entries, as the log is emptied after each entity
	states    []doc.Object      // of sources
	projected timeline.Entity   // one entity at a time, in one projection
}

// editedEntity is an entity whose entries wait to be projected.
type editedEntity struct {
	*Task
	records    []timeline.Record
	first, end int // in the worker's sources
}

func (w *Writer) newWorker(p *Pass, abort context.CancelCauseFunc) *worker {
	wk := &worker{Pass: p, abort: abort, w: w, edit: p.NewEditor()}
	wk.entity.Dumps, wk.entity.Log, wk.projected.Log = p.dumps.Points, new(timeline.Log), new(timeline.Log)
	return wk
}

// process returns a part for each sink.
func (wk *worker) process(ctx context.Context, b *store.Batch[Task]) ([]*part, error) {
	parts := make([]*part, len(wk.sinks))
	parts[0] = wk.sinks[0].newPart(wk.entity.Log)
	wk.edited, wk.sources, wk.logged = wk.edited[:0], wk.sources[:0], wk.logged[:0]
	return parts, b.Fetch(func(recordsOf func(int) []timeline.Record) error {
		for i := range b.Items {
			if i%prefetchTasks == 0 {
				wk.prefetch(b.Items[i:min(i+prefetchTasks, len(b.Items))])
			}
			if err := wk.processEntity(ctx, &b.Items[i], recordsOf(i), parts[0]); err != nil {
				return err
			}
		}
		if err := wk.project(ctx, parts); err != nil {
			wk.abort(err)
			return context.Cause(ctx)
		}
		return nil
	})
}

const prefetchTasks = 16

// prefetch reads from the rows of some tasks in a tight loop, so that their cache misses overlap.
// The sorter leaves rows where they came in, so those of one entity lie far apart.
func (wk *worker) prefetch(tasks []Task) {
	var sum byte
	for i := range tasks {
		for _, row := range tasks[i].Rows {
			sum += row[0] + row[len(row)/2] + row[len(row)-1]
		}
	}
	wk.prefetched = sum
}

func (wk *worker) processEntity(ctx context.Context, t *Task, records []timeline.Record, into *part) error {
	e := &wk.entity
	e.Load(t.share(records, 0), t.start)
	e.LatestRecorded, e.IsNew = t.LatestRecorded, t.isNew
	if err := wk.edit(t, e); err != nil {
		return err
	}
	for i := range e.Log.Entries {
		if err := wk.check(ctx, t.ID, &e.Log.Entries[i]); err != nil {
			return err
		}
	}
	if wk.refused.Count > 0 { // the write will fail, and goes on only to find the other bad states
		e.Log.Entries = e.Log.Entries[:0]
		return nil
	}
	if len(wk.projections) > 0 {
		wk.queueForProjection(t, records)
	}
	into.take(t.ID, e.Log)
	return nil
}

// check holds a new entry to the limit on its size, and notes if the schema refuses it.
func (wk *worker) check(ctx context.Context, id string, entry *timeline.Entry) error {
	if size := max(entry.State.Size(), entry.Change.Data.Size()); size > doc.MaxSize {
		return wk.w.stateError(id, entry, fault.New(fault.Invalid, "a state of %d bytes is past the limit of 16 MiB", size))
	}
	if wk.schema == nil || !entry.State.Exists() {
		return nil
	}
	err := wk.schema.Check(ctx, entry.State)
	if errors.Is(err, jsonschema.ErrSlowCheck) || ctx.Err() != nil {
		wk.abort(wk.w.stateError(id, entry, err))
		return context.Cause(ctx)
	}
	if err != nil {
		wk.refused.Add(fault.Place(entry.Origin), func() error { return wk.w.stateError(id, entry, err) })
	}
	return nil
}

// queueForProjection sets aside an entity's new entries, or in a rebuild all that it has.
func (wk *worker) queueForProjection(t *Task, records []timeline.Record) {
	first := len(wk.sources)
	if wk.rebuild != nil {
		wk.sources = append(wk.sources, wk.entity.InOrder()...)
	}
	for _, entry := range wk.entity.Log.Entries {
		wk.logged = append(wk.logged, entry)
		wk.sources = append(wk.sources, &wk.logged[len(wk.logged)-1])
	}
	if len(wk.sources) > first {
		wk.edited = append(wk.edited, editedEntity{t, records, first, len(wk.sources)})
	}
}

// project runs each projection on the queued entries, and makes its part.
func (wk *worker) project(ctx context.Context, parts []*part) error {
	wk.states = wk.states[:0]
	for _, source := range wk.sources {
		wk.states = append(wk.states, source.State)
	}
	for i, p := range wk.projections {
		results, err := wk.runner.Run(ctx, p.program, wk.states)
		if failed, ok := errors.AsType[*jq.StateError](err); ok {
			owner := slices.IndexFunc(wk.edited, func(e editedEntity) bool { return failed.Index < e.end })
			err = wk.w.stateError(wk.edited[owner].ID, wk.sources[failed.Index], err)
		}
		if err != nil {
			return fmt.Errorf("projection %s: %w", fault.Quote(p.name), err)
		}
		parts[1+i] = wk.sinks[1+i].newPart(wk.projected.Log)
		part, projected := parts[1+i], &wk.projected
		for _, e := range wk.edited {
			projected.Load(e.share(e.records, 1+i), e.start)
			sources, results := wk.sources[e.first:e.end], results[e.first:e.end]
			if wk.rebuild != nil {
				projected.Reproject(projected.Log, sources, results, wk.w.EventType, func(source *timeline.Entry, from, to doc.Object) {
					part.noteResult(Example{e.ID, source.Valid, source.Recorded, from, to})
				})
			} else {
				wk.entity.Load(e.share(e.records, 0), e.start)
				projected.Project(projected.Log, wk.entity.Records, sources, results, wk.w.EventType)
			}
			part.take(e.ID, projected.Log)
		}
	}
	return nil
}

// stateError names the state that an error is about, and the row of this commit that gave it.
func (w *Writer) stateError(id string, e *timeline.Entry, err error) error {
	if err == nil || fault.KindOf(err) != fault.Invalid {
		return err
	}
	err = fmt.Errorf("entity %s at %s: %w", fault.Quote(id), w.Zone.Format(e.Valid), err)
	if len(w.files) == 0 || e.Origin.Line == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", w.Place(e.Origin), err)
}
