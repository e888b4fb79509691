package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/jsonschema"
	"asof/internal/store"
	"asof/internal/timeline"
)

// entity is what an editor works on.
type entity struct {
	*task
	history
	dumps []timeline.Dump
	log   *timeline.Log

	line     timeline.Timeline
	restored bool
}

// history is the stored entries of one entity in one stream, from some valid time on.
type history struct {
	base    *timeline.Entry // the snapshot in force before that time, or nil
	byValid []store.Record  // in the order of the query rule
	sorted  []*timeline.Entry
}

func (h *history) load(records []store.Record, w window) {
	h.base, h.byValid, h.sorted = nil, records[w.first:w.end], h.sorted[:0]
	if w.hasBase {
		h.base, h.byValid = &h.byValid[0].Entry, h.byValid[1:]
	}
}

// inOrder returns the entries in the order in which they were recorded.
func (h *history) inOrder() []*timeline.Entry {
	if len(h.sorted) != len(h.byValid) {
		for i := range h.byValid {
			h.sorted = append(h.sorted, &h.byValid[i].Entry)
		}
		timeline.SortEntries(h.sorted)
	}
	return h.sorted
}

// at returns the entries at a valid time, oldest first.
func (h *history) at(valid instant.Time) []store.Record {
	search := func(valid instant.Time) int {
		i, _ := slices.BinarySearchFunc(h.byValid, valid, func(r store.Record, t instant.Time) int { return cmp.Compare(r.Valid, t) })
		return i
	}
	return h.byValid[search(valid):search(valid+1)]
}

func (h *history) restore(line *timeline.Timeline, dumps []timeline.Dump) {
	if line.Reset(dumps); h.base != nil {
		line.StartFrom(h.base)
	}
	line.Restore(h.inOrder())
}

// timeline returns the entity's timeline, which it restores on first use.
func (e *entity) timeline() *timeline.Timeline {
	if !e.restored {
		e.restore(&e.line, e.dumps)
		e.restored = true
	}
	return &e.line
}

// worker is the middle of the pipeline.
type worker struct {
	*pass
	abort      context.CancelCauseFunc
	w          *writer
	fetcher    *store.Fetcher
	edit       func(*entity) error
	entity     entity
	builders   []*partBuilder // one for each sink
	projectors []*projector
	refused    problems // by the schema

	// The projections run once for a whole batch, on these.
	edited  []editedEntity
	sources []*timeline.Entry // of all the edited entities, one after another
	logged  []timeline.Entry  // copies of new entries, as the log is emptied after each entity
	states  []doc.Object      // of sources
}

// editedEntity is an entity whose entries wait to be projected.
type editedEntity struct {
	*task
	first, end int // in the worker's sources
}

func (w *writer) newWorker(p *pass, abort context.CancelCauseFunc) *worker {
	wk := &worker{pass: p, abort: abort, w: w, fetcher: w.tx.NewFetcher(p.rebuild == nil), edit: p.newEditor()}
	for _, s := range p.sinks {
		wk.builders = append(wk.builders, s.newBuilder())
	}
	wk.builders[0].keepSnapshots = p.keepSnapshots
	for i, projection := range p.projections {
		wk.projectors = append(wk.projectors, w.newProjector(projection, wk.builders[1+i]))
	}
	wk.entity.dumps, wk.entity.log = p.dumps.Points, &wk.builders[0].log
	return wk
}

func (wk *worker) process(ctx context.Context, b *batch) error {
	records, err := wk.fetcher.Fetch(b.wants)
	if err != nil {
		return err
	}
	for i, builder := range wk.builders {
		builder.start(&b.parts[i])
	}
	wk.edited, wk.sources, wk.logged = wk.edited[:0], wk.sources[:0], wk.logged[:0]
	for i := range b.tasks {
		if err := wk.processEntity(ctx, &b.tasks[i], records); err != nil {
			return err
		}
	}
	if err := wk.project(ctx, records); err != nil {
		wk.abort(err)
		return context.Cause(ctx)
	}
	for _, builder := range wk.builders {
		builder.finish()
	}
	return nil
}

func (wk *worker) processEntity(ctx context.Context, t *task, records []store.Record) error {
	e := &wk.entity
	e.task, e.restored = t, false
	e.load(records, t.windows[0])
	if err := wk.edit(e); err != nil {
		return err
	}
	for i := range e.log.Entries {
		entry := &e.log.Entries[i]
		if size := max(entry.State.Size(), entry.Change.Data.Size()); size > doc.MaxSize {
			return wk.w.stateError(e.id, entry, fault.New(fault.Invalid, "a state of %d bytes is past the limit of 16 MiB", size))
		}
		if wk.schema == nil || !entry.State.Exists() {
			continue
		}
		if err := wk.schema.Check(ctx, entry.State); errors.Is(err, jsonschema.ErrSlowCheck) || ctx.Err() != nil {
			wk.abort(wk.w.stateError(e.id, entry, err))
			return context.Cause(ctx)
		} else if err != nil {
			wk.refused.add(entry.Origin, func() string { return wk.w.stateError(e.id, entry, err).Error() })
		}
	}
	if wk.refused.count > 0 { // the write will fail, and goes on only to find the other bad states
		e.log.Entries = e.log.Entries[:0]
		return nil
	}
	if len(wk.projectors) > 0 {
		wk.queueForProjection(e)
	}
	wk.builders[0].endEntity(e.id)
	return nil
}

// queueForProjection sets aside an entity's new entries, or in a rebuild all that it has.
func (wk *worker) queueForProjection(e *entity) {
	first := len(wk.sources)
	if wk.rebuild != nil {
		wk.sources = append(wk.sources, e.inOrder()...)
	}
	for _, entry := range e.log.Entries {
		wk.logged = append(wk.logged, entry)
		wk.sources = append(wk.sources, &wk.logged[len(wk.logged)-1])
	}
	if len(wk.sources) > first {
		wk.edited = append(wk.edited, editedEntity{e.task, first, len(wk.sources)})
	}
}

// project runs each projection on the queued entries, and logs what comes of them.
func (wk *worker) project(ctx context.Context, records []store.Record) error {
	wk.states = wk.states[:0]
	for _, source := range wk.sources {
		wk.states = append(wk.states, source.State)
	}
	for i, p := range wk.projectors {
		results, err := wk.runner.Run(ctx, p.program, wk.states)
		if failed, ok := errors.AsType[*jq.StateError](err); ok {
			owner := slices.IndexFunc(wk.edited, func(e editedEntity) bool { return failed.Index < e.end })
			err = wk.w.stateError(wk.edited[owner].id, wk.sources[failed.Index], err)
		}
		if err != nil {
			return fmt.Errorf("projection %s: %w", fault.Quote(p.name), err)
		}
		for _, e := range wk.edited {
			p.load(records, e.windows[1+i])
			p.results = results[e.first:e.end]
			if wk.rebuild != nil {
				p.rebuild(e.id, wk.sources[e.first:e.end])
			} else {
				wk.entity.load(records, e.windows[0])
				p.follow(e.id, wk.entity.byValid, wk.sources[e.first:e.end])
			}
			p.builder.endEntity(e.id)
		}
	}
	return nil
}

// stateError names the state that an error is about, and the row of this commit that gave it.
func (w *writer) stateError(id string, e *timeline.Entry, err error) error {
	if err == nil || fault.KindOf(err) != fault.Invalid {
		return err
	}
	err = fmt.Errorf("entity %s at %s: %w", fault.Quote(id), w.Zone.Format(e.Valid), err)
	if len(w.files) == 0 || e.Origin.Line == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", w.place(e.Origin), err)
}
