package write

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/rules"
	"asof/internal/store"
	"asof/internal/timeline"
)

// projection is a version of a projection that a pass keeps up.
type projection struct {
	name    string
	program *rules.Program

	answers  atomic.Int64 // that a new version changes: one for each snapshot of the type
	mu       sync.Mutex
	examples []Example // of what a new version changes: the first few by id
}

// Example is an answer that a new version of a projection changes.
type Example struct {
	ID              string
	Valid, Recorded instant.Time
	From, To        doc.Object
}

const maxExamples = 10

func projectionsOf(view *store.View, typeName string) ([]*projection, error) {
	var projections []*projection
	for _, stream := range view.Streams() {
		if !stream.IsProjection() || stream.Type != typeName {
			continue
		}
		version, _ := view.Latest(store.KindProjection, stream.Name)
		program, err := rules.Compile(version.Body)
		if err != nil {
			return nil, fmt.Errorf("projection %s: %w", fault.Quote(stream.Name), err)
		}
		projections = append(projections, &projection{name: stream.Name, program: program})
	}
	return projections, nil
}

// projector is a worker's part in a projection.
type projector struct {
	*projection
	history  // of the projection
	runner   *rules.Runner
	builder  *partBuilder
	line     timeline.Timeline
	former   timeline.Timeline // in a rebuild, as the older versions alone have it
	w        *writer
	sources  []*timeline.Entry
	examples int
	changed  int64 // answers of the entity at hand
}

func (w *writer) newProjector(p *projection, builder *partBuilder) *projector {
	return &projector{projection: p, runner: p.program.NewRunner(), builder: builder, w: w}
}

func recordedAt(e *timeline.Entry) instant.Time { return e.Recorded }

// follow projects the snapshots that were just logged for an entity.
func (p *projector) follow(ctx context.Context, e *entity) error {
	p.sources = p.sources[:0]
	for i := range e.log.Entries {
		p.sources = append(p.sources, &e.log.Entries[i])
	}
	if len(p.sources) == 0 {
		return nil
	}
	p.restore(&p.line, nil)
	for i := range e.byValid {
		if old := &e.byValid[i]; old.IsSnapshot() {
			p.line.Hold(old.Valid)
		}
	}
	for group := range timeline.Runs(p.sources, recordedAt) {
		if err := p.project(ctx, e.id, group); err != nil {
			return err
		}
	}
	return nil
}

// rebuild goes through an entity's whole history in the order in which it was
// recorded, and adds a snapshot wherever those of older versions answer otherwise.
func (p *projector) rebuild(ctx context.Context, e *entity) error {
	p.line.Reset(nil)
	p.former.Reset(nil)
	p.builder.log.Repair = true
	older := p.inOrder()
	for group := range timeline.Runs(e.inOrder(), recordedAt) {
		p.former.RestoreUntil(older, group[0].Recorded)
		older = p.line.RestoreUntil(older, group[0].Recorded)
		if err := p.project(ctx, e.id, group); err != nil {
			return err
		}
	}
	p.answers.Add(p.changed)
	p.changed = 0
	return nil
}

// project logs what the projection makes of entries with one recorded time.
func (p *projector) project(ctx context.Context, id string, group []*timeline.Entry) error {
	log := &p.builder.log
	for _, source := range group {
		if !source.IsSnapshot() {
			continue
		}
		var state doc.Object
		if source.State.Exists() {
			var err error
			if state, err = p.runner.Project(ctx, source.State); err != nil {
				return fmt.Errorf("projection %s: %w", fault.Quote(p.name), p.w.stateError(id, source, err))
			}
		}
		if log.Repair {
			p.noteResult(Example{id, source.Valid, source.Recorded, p.former.Answer(source.Valid), state})
		}
		p.line.Follow(source, state, p.w.EventType)
	}
	first := len(log.Entries)
	log.NextRewrite = 1
	p.line.Settle(log, group[0].Recorded)
	if log.Repair {
		for i := first; i < len(log.Entries); i++ {
			log.Entries[i].Origin = timeline.Origin{} // the line belongs to another commit's file
		}
	}
	return nil
}

// noteResult sees each result of a new version, also where nothing is written.
func (p *projector) noteResult(result Example) {
	if result.To.Exists() {
		p.builder.tally.add(result.To)
	}
	if result.To == result.From {
		return
	}
	if p.changed++; p.examples == maxExamples {
		return
	}
	p.examples++
	p.mu.Lock()
	defer p.mu.Unlock()
	all := slices.Concat(p.projection.examples, []Example{result})
	slices.SortStableFunc(all, func(a, b Example) int { return strings.Compare(a.ID, b.ID) })
	p.projection.examples = all[:min(len(all), maxExamples)]
}
