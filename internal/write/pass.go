package write

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/jsonschema"
	"asof/internal/parallel"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Pass takes entities of one type, by id, through the write pipeline:
//
//  1. the plan finds the window of stored entries that each needs;
//  2. workers fetch those, let an editor change the timeline, and check and project
//     the new snapshots;
//  3. sinks store the new entries, and count them.
type Pass struct {
	Type string
	// Entities visits the entities that the write names, each with its rows if it has any.
	Entities func(visit func(id string, rows []string) error) error
	// EveryEntity adds all the other entities of the type.
	EveryEntity bool
	// Earliest returns the first valid time that the editor will need of an entity with some refs.
	Earliest func(*Task, []timeline.Ref) instant.Time
	// Recorded returns the earliest recorded time of what the editor has for an entity. It is
	// nil if the editor has no events. Where stored events come later, the entity is replayed.
	Recorded func(*Task) instant.Time
	// Dumps are those among the editor's events.
	Dumps []timeline.Dump
	// NewEditor returns an editor for one goroutine. Calls never overlap.
	NewEditor func() Editor
	// Fields is the order in which new fields came.
	Fields []string
	// SeesAll gives the editor the reverted records of each window too, and those of the projections.
	SeesAll bool
	// Serial keeps to one editor.
	Serial bool

	// rebuild is a new version of a projection, to be run over all history.
	rebuild *projection
	// revert is what a revert means for the type, all of whose entities in the pass are replayed.
	revert *alteration

	replays      *replays
	dumps        store.Dumps
	schema       *jsonschema.Schema
	schemaCommit int64
	projections  []*projection
	runner       *jq.Runner
	sinks        []*sink // of the type, and then of each projection
}

// Editor changes an entity, and logs the new entries.
type Editor func(*Task, *timeline.Entity) error

// Task is an entity that a pass is to edit.
type Task struct {
	ID   string
	Rows []string
	// LatestRecorded is as in [timeline.Entity].
	LatestRecorded instant.Time

	isNew          bool
	isCounted      bool // as an earlier part of the commit wrote to it
	latestSnapshot int64
	start          instant.Time // of its window
	replayFrom     instant.Time // or None if it is not replayed
	borders        []int        // where, among its records, the window and the records aside of each stream end; nil if all are the type's window
}

// share returns the window and the records aside for the stream of a sink.
func (t *Task) share(records []timeline.Record, sink int) (window, aside []timeline.Record) {
	if t.borders == nil {
		return records, nil
	}
	first, middle, end := 0, t.borders[2*sink], t.borders[2*sink+1]
	if sink > 0 {
		first = t.borders[2*sink-1]
	}
	return records[first:middle], records[middle:end]
}

// Run runs a pass, and returns what it added to its type.
func (w *Writer) Run(ctx context.Context, p *Pass) (*Added, error) {
	if err := w.prepare(p); err != nil {
		return nil, err
	}
	p.runner = jq.NewRunner()
	defer p.runner.Close()
	// Programs that loop take their time in turn, so the first to fail stops the rest.
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	var starting sync.Mutex
	var workers []*worker
	err := parallel.Pipeline[*store.Batch[Task], []*part]{
		Serial:       p.Serial,
		SpareWorkers: min(len(p.projections), 1),
		Produce:      func(emit func(*store.Batch[Task]) error) error { return w.plan(p, emit) },
		NewWorker: func() func(*store.Batch[Task]) ([]*part, error) {
			starting.Lock()
			defer starting.Unlock()
			worker := w.newWorker(p, abort)
			workers = append(workers, worker)
			return func(b *store.Batch[Task]) ([]*part, error) { return worker.process(ctx, b) }
		},
		Consume: func(parts []*part) (err error) {
			for i := 0; err == nil && i < len(parts); i++ {
				err = p.sinks[i].store(parts[i])
			}
			return err
		},
	}.Run(ctx)
	if failure := w.failedLookup.Load(); failure != nil {
		return nil, *failure
	}
	var refused fault.Problems
	hadLargeEdit := false
	for _, worker := range workers {
		refused.Merge(&worker.refused)
		hadLargeEdit = hadLargeEdit || worker.hadLargeEdit
	}
	if hadLargeEdit { // whose states the caller may be about to read back
		defer runtime.GC()
	}
	if err = cmp.Or(err, p.replays.refusal(), refused.Err(fault.Invalid, fault.Count(refused.Count, "state")+" that the schema refuses")); err != nil {
		return nil, err
	}
	for _, s := range p.sinks {
		if err := s.finish(w); err != nil {
			return nil, err
		}
	}
	p.sinks[0].Replayed = p.replays.count
	return &p.sinks[0].Added, w.Tx.Flush(ctx)
}

// prepare reads what the register has to say about the type of a pass.
func (w *Writer) prepare(p *Pass) (err error) {
	if p.dumps, err = w.Tx.Dumps(p.Type); err != nil {
		return err
	}
	p.replays = newReplays(w, p)
	if p.schema, err = schemaOf(w.Tx.View, p.Type); err != nil {
		return err
	}
	schema, _ := w.Tx.Latest(store.KindSchema, p.Type)
	p.schemaCommit = schema.Commit
	if p.rebuild != nil {
		p.projections = []*projection{p.rebuild}
	} else if p.projections, err = projectionsOf(w.Tx.View, p.Type); err != nil {
		return err
	}
	if p.revert != nil {
		p.projections = append(p.projections, p.revert.dropped...)
	}
	typeSink, err := newSink(w.Tx, store.Stream{Name: p.Type, Type: p.Type})
	if err != nil {
		return err
	}
	typeSink.announced, p.sinks = p.Fields, []*sink{typeSink}
	for _, projection := range p.projections {
		s, err := newSink(w.Tx, store.Stream{Name: projection.name, Type: p.Type})
		if err != nil {
			return err
		}
		p.sinks = append(p.sinks, s)
		if projection.program != nil {
			s.sortFields = projection.program.FieldOrder
		}
		if projection == p.rebuild {
			s.Known = nil // a version has fields of its own
		}
	}
	return nil
}
