package write

import (
	"fmt"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/store"
)

// projection is a version of a projection that a pass keeps up.
type projection struct {
	name    string
	program *jq.Program // nil if a revert has taken the projection away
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
		if !stream.IsProjection() || stream.Type != typeName || view.IsLinked(stream.Name) {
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

// noteResult sees each result of a projection's new version, also where nothing is written.
func (p *part) noteResult(e Example) {
	if e.To.Exists() {
		p.tally.Add(e.To)
	}
	if e.To != e.From {
		p.addAnswers(1, e)
	}
}

// addAnswers counts answers that a new version changes, and keeps the first few examples.
func (a *Added) addAnswers(count int64, examples ...Example) {
	a.answers += count
	a.examples = append(a.examples, examples[:min(len(examples), maxExamples-len(a.examples))]...)
}
