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
	eventType string
	log       timeline.Log
	part      *part
	id        string          // of the entity at hand
	window    timeline.Window // of its projection
	examples  int
}

// noteResult sees each result of a new version, also where nothing is written.
func (p *projector) noteResult(source *timeline.Entry, from, to doc.Object) {
	if to.Exists() {
		p.part.tally.Add(to)
	}
	if to == from {
		return
	}
	p.answers.Add(1)
	if p.examples == maxExamples {
		return
	}
	p.examples++
	p.mu.Lock()
	defer p.mu.Unlock()
	all := slices.Concat(p.projection.examples, []Example{{p.id, source.Valid, source.Recorded, from, to}})
	slices.SortStableFunc(all, func(a, b Example) int { return strings.Compare(a.ID, b.ID) })
	p.projection.examples = all[:min(len(all), maxExamples)]
}
