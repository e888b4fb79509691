package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/jsonschema"
	"asof/internal/store"
	"asof/internal/timeline"
)

// worker is the middle of the pipeline.
type worker struct {
	*Pass
	abort   context.CancelCauseFunc
	w       *Writer
	edit    Editor
	entity  timeline.Entity
	replay  timeline.Replay
	shadows timeline.Shadows
	refused fault.Problems // by the schema

	hadLargeEdit bool

	// The projections run once for a whole batch, on these.
	edited    []editedEntity
	records   []timeline.Record // of those
	sources   []*timeline.Entry // of all the edited entities, one after another
	logged    []timeline.Entry  // copies of new entries, as the log is emptied after each entity
	states    []doc.Object      // of sources
	projected timeline.Entity   // one entity at a time, in one projection
}

// editedEntity is an entity whose entries wait to be projected.
type editedEntity struct {
	Task
	records    []timeline.Record
	first, end int // in the worker's sources
	// from is the recorded time at which a replay began, or None. Earlier are the records before it.
	from    instant.Time
	earlier []timeline.Record
}

func (w *Writer) newWorker(p *Pass, abort context.CancelCauseFunc) *worker {
	wk := &worker{Pass: p, abort: abort, w: w, edit: p.NewEditor()}
	wk.entity.Log, wk.projected.Log = &timeline.Log{Part: w.origin.Part}, new(timeline.Log)
	return wk
}

// process returns a part for each sink.
func (wk *worker) process(ctx context.Context, b *store.Batch[Task]) ([]*part, error) {
	wk.entity.StopOn(ctx.Done())
	parts := make([]*part, len(wk.sinks))
	parts[0] = wk.sinks[0].newPart(wk.entity.Log)
	wk.edited, wk.sources, wk.logged, wk.records = wk.edited[:0], wk.sources[:0], wk.logged[:0], wk.records[:0]
	done := 0
	err := b.Each(func(t *Task, records []timeline.Record) error {
		wk.prefetch(bulk.Due(b.Items, done))
		done++
		return wk.processEntity(ctx, t, wk.keepForProjection(records), parts[0])
	})
	if err != nil {
		return nil, err
	}
	if err := wk.project(ctx, parts); err != nil {
		wk.abort(err)
		return nil, context.Cause(ctx)
	}
	return parts, nil
}

// keepForProjection returns records that last for the batch, if there are projections to need them.
func (wk *worker) keepForProjection(records []timeline.Record) []timeline.Record {
	if len(wk.projections) == 0 {
		return records
	}
	defer clear(records) // so that forget can drop their states
	return bulk.KeepList(&wk.records, records, 2*cap(wk.records)+len(records))
}

// prefetch is worth it as the sorter leaves rows where they came in, so that those of one entity lie far apart.
func (wk *worker) prefetch(tasks []Task) {
	for i := range tasks {
		for _, row := range tasks[i].Rows {
			bulk.Prefetch(row)
		}
	}
}

func (wk *worker) processEntity(ctx context.Context, t *Task, records []timeline.Record, into *part) error {
	e := &wk.entity
	window, aside := t.share(records, 0)
	e.Load(window, t.start)
	e.Aside, e.Dumps, e.LatestRecorded, e.IsNew = aside, wk.dumps.Points, t.LatestRecorded, t.isNew
	e.Projected = e.Projected[:0]
	for stream := 1; wk.SeesAll && stream < len(t.borders)/2; stream++ {
		current, earlier := t.share(records, stream)
		e.Projected = append(e.Projected, current, earlier)
	}
	from, err := wk.editInTurn(ctx, t, records)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	size := 0
	for i := range e.Log.Entries {
		if err := wk.check(ctx, t.ID, &e.Log.Entries[i]); err != nil {
			return err
		}
		size += e.Log.Entries[i].State.Size()
	}
	if wk.refused.Count > 0 || wk.replays.isBlocked.Load() { // the write will fail, and goes on only to find the other faults
		e.Log.Entries = e.Log.Entries[:0]
		return nil
	}
	if len(wk.projections) > 0 {
		wk.queueForProjection(editedEntity{Task: *t, records: records, from: from})
	}
	wk.cover(window, aside, e.Log, from)
	if size > largeEdit {
		wk.forget(ctx, records[:len(window)+len(aside)])
		defer func() { e.Log.Entries = nil }()
	}
	if isChanged := into.take(t.ID, e.Log); isChanged && t.isCounted {
		into.counted++
	}
	return nil
}

// largeEdit is the size of an entity's new states from which memory matters more than reusing buffers.
const largeEdit = 16 << 20

// forget drops the old states of the entity at hand, so that they are not held beside the new ones and their packs.
// Its projections need only the times and the marks of those records.
func (wk *worker) forget(ctx context.Context, records []timeline.Record) {
	for i := range records {
		records[i].State, records[i].Change.Data = doc.Object{}, doc.Object{}
	}
	wk.entity, wk.replay, wk.shadows = timeline.Entity{Log: wk.entity.Log}, timeline.Replay{}, timeline.Shadows{}
	wk.entity.StopOn(ctx.Done())
	wk.hadLargeEdit = true
	runtime.GC() // by itself, the collector would let the heap grow by another copy first
}

// cover adds to the new entries of a stream what readers of the feed need. From is where a replay began, or None.
func (wk *worker) cover(window, aside []timeline.Record, log *timeline.Log, from instant.Time) {
	if from == instant.None {
		first := slices.IndexFunc(log.Entries, func(e timeline.Entry) bool { return e.IsSnapshot() })
		if len(aside) == 0 || first < 0 {
			return
		}
		from = log.Entries[first].Recorded
	}
	wk.shadows.Cover(log, window, aside, &wk.w.Tx.Standing, from)
}

// check holds a new entry to the limit on its size, and notes if the schema refuses it.
func (wk *worker) check(ctx context.Context, id string, entry *timeline.Entry) error {
	if size := max(entry.State.Size(), entry.Change.Data.Size()); size > doc.MaxSize {
		return wk.w.stateError(id, entry, fault.New(fault.Invalid, "a state of %d bytes is past the limit of 16 MiB", size))
	}
	if wk.schema == nil || !entry.State.Exists() || entry.Event != 0 && entry.Event < wk.schemaCommit { // which did not bind that event
		return nil
	}
	err := wk.schema.Check(ctx, entry.State)
	if errors.Is(err, jsonschema.ErrSlowCheck) || ctx.Err() != nil {
		wk.abort(wk.w.stateError(id, entry, err))
		return context.Cause(ctx)
	}
	if err != nil {
		wk.refused.Add(entry.Origin.Place(), func() error { return wk.w.stateError(id, entry, err) })
	}
	return nil
}

// queueForProjection sets aside an entity's new entries; in a replay, all from where that
// began; and in a rebuild, all that it has.
func (wk *worker) queueForProjection(e editedEntity) {
	e.first = len(wk.sources)
	entries := wk.entity.Log.Entries
	if e.from != instant.None {
		e.earlier, entries = wk.replay.Sources()
	}
	if wk.rebuild != nil {
		for i := range wk.entity.Records {
			r := &wk.entity.Records[i]
			r.Event = r.EventCommit()
		}
		wk.sources = append(wk.sources, wk.entity.InOrder()...)
	}
	for _, entry := range entries {
		wk.logged = append(wk.logged, entry)
		wk.sources = append(wk.sources, &wk.logged[len(wk.logged)-1])
	}
	e.end = len(wk.sources)
	if e.end > e.first || e.from != instant.None {
		wk.edited = append(wk.edited, e)
	}
}

// project runs each projection on the queued entries, and makes its part.
func (wk *worker) project(ctx context.Context, parts []*part) error {
	wk.states = wk.states[:0]
	for _, source := range wk.sources {
		wk.states = append(wk.states, source.State)
	}
	for i, p := range wk.projections {
		var results []doc.Object
		var err error
		if p.program != nil {
			results, err = wk.runner.Run(ctx, p.program, wk.states)
		}
		if failed, ok := errors.AsType[*jq.StateError](err); ok {
			owner := slices.IndexFunc(wk.edited, func(e editedEntity) bool { return failed.Index < e.end })
			err = wk.w.stateError(wk.edited[owner].ID, wk.sources[failed.Index], err)
		}
		if err != nil {
			return fmt.Errorf("projection %s: %w", fault.Quote(p.name), err)
		}
		parts[1+i] = wk.sinks[1+i].newPart(wk.projected.Log)
		for j := range wk.edited {
			wk.follow(&wk.edited[j], 1+i, results, parts[1+i])
		}
	}
	return nil
}

// follow adds to the part for a sink what an entity's sources mean for that projection.
func (wk *worker) follow(e *editedEntity, sink int, results []doc.Object, into *part) {
	projected, log, sources := &wk.projected, wk.projected.Log, wk.sources[e.first:e.end]
	window, aside := e.share(e.records, sink)
	projected.Load(window, e.start)
	switch {
	case wk.projections[sink-1].program == nil:
		projected.Retell(log, instant.First, nil, nil, nil, wk.replays.commit, nil)
	case wk.rebuild != nil:
		projected.Reproject(log, sources, results[e.first:e.end], wk.w.EventType, func(source *timeline.Entry, from, to doc.Object) {
			into.noteResult(Example{e.ID, source.Valid, source.Recorded, from, to})
		})
	case e.from != instant.None:
		projected.Retell(log, e.from, e.earlier, sources, results[e.first:e.end], wk.replays.commit, wk.replays.eventType)
	default:
		stored, _ := e.share(e.records, 0)
		wk.entity.Load(stored, e.start)
		projected.Project(log, wk.entity.Records, sources, results[e.first:e.end], wk.replays.eventType)
	}
	wk.cover(window, aside, log, e.from)
	into.take(e.ID, log)
}

// stateError names the state that an error is about, and the row of this commit that gave it.
func (w *Writer) stateError(id string, e *timeline.Entry, err error) error {
	if err == nil || fault.KindOf(err) != fault.Invalid {
		return err
	}
	err = fmt.Errorf("entity %s at %s: %w", fault.Quote(id), w.Zone.Format(e.Valid), err)
	if len(w.files) == 0 || e.Origin.Line <= 0 || e.Event != 0 {
		return err
	}
	return fmt.Errorf("%s: %w", w.Place(e.Origin), err)
}
