package write

import (
	"cmp"
	"context"
	"sync"

	"asof/internal/fault"

	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/jsonschema"
	"asof/internal/parallel"
	"asof/internal/store"
)

// pass takes entities of one type, by id, through the write pipeline:
//
//  1. plan finds the stored entries that each needs;
//  2. workers fetch those, let an editor change the timeline, check and project
//     the new snapshots, and encode packs;
//  3. sinks number the packs and store them.
type pass struct {
	typeName string
	// entities visits the entities that the write names, each with its rows if it has any.
	entities func(visit func(id string, rows []string) error) error
	// everyEntity adds all the other entities of the type.
	everyEntity bool
	// earliest returns the first valid time that the editor will need.
	earliest func(*task) instant.Time
	// newEditor returns a function that edits entities on one goroutine. Calls never overlap.
	newEditor func() func(*entity) error
	// fields is the order in which new fields came.
	fields []string
	// serial keeps to one editor, and keepSnapshots has the type's sink return what was written.
	serial, keepSnapshots bool
	// rebuild is a new version of a projection, to be run over all history.
	rebuild *projection

	dumps       store.Dumps
	schema      *jsonschema.Schema
	projections []*projection
	runner      *jq.Runner
	sinks       []*sink // of the type, and then of each projection
}

// task is one entity's share of a batch.
type task struct {
	id             string
	rows           []string
	latestRecorded instant.Time
	latestSnapshot int64
	windows        []window // one for each sink
}

// window locates in a batch the entries of a stream from some valid time on.
type window struct {
	first, end int
	hasBase    bool // the first is the snapshot in force before that time
}

type batch struct {
	tasks   []task
	rows    []string
	windows []window
	wants   []store.Want
	size    int
	parts   []part // one for each sink
}

// taskOverhead is added to the size of an entity, so that tiny ones also fill a batch.
const taskOverhead = 64

// runPass leaves the counts of the pass in its sinks.
func (w *writer) runPass(ctx context.Context, p *pass) error {
	if err := w.prepare(p); err != nil {
		return err
	}
	p.runner = jq.NewRunner()
	defer p.runner.Close()
	// Programs that loop take their time in turn, so the first to fail stops the rest.
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	var starting sync.Mutex
	var workers []*worker
	var batches parallel.Pool[batch]
	err := parallel.Pipeline[*batch, *batch]{
		Serial:  p.serial,
		Produce: func(emit func(*batch) error) error { return w.plan(p, &batches, emit) },
		NewWorker: func() func(*batch) (*batch, error) {
			starting.Lock()
			defer starting.Unlock()
			worker := w.newWorker(p, abort)
			workers = append(workers, worker)
			return func(b *batch) (*batch, error) { return b, worker.process(ctx, b) }
		},
		Consume: func(b *batch) error {
			defer batches.Put(b)
			for i, s := range p.sinks {
				if err := s.store(&b.parts[i]); err != nil {
					return err
				}
			}
			return nil
		},
	}.Run(ctx)
	refused := problems{kind: fault.Invalid, noun: "state", summary: "that the schema refuses"}
	for _, worker := range workers {
		refused.merge(&worker.refused)
	}
	if err = cmp.Or(err, refused.err()); err != nil {
		return err
	}
	for _, s := range p.sinks {
		if err := s.finish(); err != nil {
			return err
		}
	}
	return nil
}

// prepare reads what the register has to say about the type of a pass.
func (w *writer) prepare(p *pass) (err error) {
	if p.dumps, err = w.tx.Dumps(p.typeName); err != nil {
		return err
	}
	if p.schema, err = schemaOf(w.tx.View, p.typeName); err != nil {
		return err
	}
	if p.rebuild != nil {
		p.projections = []*projection{p.rebuild}
	} else if p.projections, err = projectionsOf(w.tx.View, p.typeName); err != nil {
		return err
	}
	typeSink, err := w.newSink(store.Stream{Name: p.typeName, Type: p.typeName})
	if err != nil {
		return err
	}
	typeSink.announced, p.sinks = p.fields, []*sink{typeSink}
	for _, projection := range p.projections {
		s, err := w.newSink(store.Stream{Name: projection.name, Type: p.typeName})
		if err != nil {
			return err
		}
		if s.sortFields, p.sinks = projection.program.FieldOrder, append(p.sinks, s); projection == p.rebuild {
			s.known = nil // a version has fields of its own
		}
	}
	return nil
}
