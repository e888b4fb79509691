package write

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/store"
	"asof/internal/timeline"
)

// projection is a version of a projection that a pass keeps up.
type projection struct {
	name    string
	program *jq.Program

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
		program, err := jq.Compile(version.Body)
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
	builder  *partBuilder
	line     timeline.Timeline
	former   timeline.Timeline // in a rebuild, as the older versions alone have it
	w        *writer
	results  []doc.Object // of the program, for the entries of the entity at hand that are still to be projected
	examples int
	changed  int64 // answers of the entity at hand
}

func (w *writer) newProjector(p *projection, builder *partBuilder) *projector {
	return &projector{projection: p, builder: builder, w: w}
}

func recordedAt(e *timeline.Entry) instant.Time { return e.Recorded }

// follow projects the entries that were just logged for an entity, beside its stored ones.
func (p *projector) follow(id string, stored []store.Record, logged []*timeline.Entry) {
	p.restore(&p.line, nil)
	for i := range stored {
		if old := &stored[i]; old.IsSnapshot() {
			p.line.Hold(old.Valid)
		}
	}
	for group := range timeline.Runs(logged, recordedAt) {
		p.project(id, group)
	}
}

// rebuild goes through an entity's whole history in the order in which it was
// recorded, and adds a snapshot wherever those of older versions answer otherwise.
func (p *projector) rebuild(id string, entries []*timeline.Entry) {
	p.line.Reset(nil)
	p.former.Reset(nil)
	p.builder.log.Repair = true
	older := p.inOrder()
	for group := range timeline.Runs(entries, recordedAt) {
		p.former.RestoreUntil(older, group[0].Recorded)
		older = p.line.RestoreUntil(older, group[0].Recorded)
		p.project(id, group)
	}
	p.answers.Add(p.changed)
	p.changed = 0
}

// project logs what the projection makes of entries with one recorded time.
func (p *projector) project(id string, group []*timeline.Entry) {
	log := &p.builder.log
	for i, source := range group {
		if !source.IsSnapshot() {
			continue
		}
		state := p.results[i]
		if log.Repair {
			p.noteResult(Example{id, source.Valid, source.Recorded, p.former.Answer(source.Valid), state})
		}
		p.line.Follow(source, state, p.w.EventType)
	}
	p.results = p.results[len(group):]
	first := len(log.Entries)
	log.NextRewrite = 1
	p.line.Settle(log, group[0].Recorded)
	if log.Repair {
		for i := first; i < len(log.Entries); i++ {
			log.Entries[i].Origin = timeline.Origin{} // the line belongs to another commit's file
		}
	}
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
