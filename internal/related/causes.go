package related

import (
	"slices"

	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Causes returns the snapshots of types that may have changed an entity's state in a stream at a valid
// and a recorded time: those in force that were recorded just then, of the entity and of its relatives.
func Causes(view *store.View, stream store.Stream, id string, valid, recorded instant.Time) ([]timeline.Record, error) {
	records, err := view.Records(stream.Type, id, recorded)
	records = slices.DeleteFunc(records, func(r timeline.Record) bool { return !r.IsSnapshot() || r.Valid > valid })
	if err != nil || len(records) == 0 {
		return nil, err
	}
	var causes []timeline.Record
	own := records[len(records)-1]
	if own.Recorded == recorded {
		causes = append(causes, own)
	}
	version, _ := view.Latest(store.KindProjection, stream.Name)
	links, err := LinksOf(view, version)
	if err != nil {
		return nil, err
	}
	p := Projection{Stream: stream, Links: links}
	families := make([]family, 1)
	families[0].Member = timeline.Member{ID: id, Snapshots: []timeline.Snapshot{own.Snapshot()}}
	for _, r := range p.relations() {
		source, exists := streamNamed(view, r.source())
		if !exists {
			continue
		}
		err := r.relatives(view, families, func(_ int, relative string) error {
			more, err := Causes(view, source, relative, valid, recorded)
			causes = append(causes, more...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return causes, nil
}
