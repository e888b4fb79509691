package store

import "asof/internal/field"

// Description is what the catalog says of a stream.
type Description struct {
	Stream
	Fields      []field.Field
	Indexes     []Index
	Projections []string
	HasSchema   bool
}

// Describe describes all the streams, in the order of [View.Streams]. It reads the
// catalog once, where asking about each stream would read it once for each.
func (v *View) Describe() ([]Description, error) {
	changes, err := queryAll(v.session, (*FieldChange).columns, "SELECT * FROM fields WHERE commit_no <= ?", v.Head.No)
	if err != nil {
		return nil, err
	}
	changesOf, definitionsOf, projectionsOf := map[string][]FieldChange{}, map[string][]Definition{}, map[string][]string{}
	for _, c := range changes {
		changesOf[c.Stream] = append(changesOf[c.Stream], c)
	}
	for _, d := range v.definitions {
		definitionsOf[d.Stream] = append(definitionsOf[d.Stream], d)
	}
	streams := v.Streams()
	for _, s := range streams {
		if s.IsProjection() {
			projectionsOf[s.Type] = append(projectionsOf[s.Type], s.Name)
		}
	}
	descriptions := make([]Description, len(streams))
	for i, s := range streams {
		narrow := *v
		narrow.definitions = definitionsOf[s.Name]
		indexes, err := narrow.Indexes(s.Name)
		if err != nil {
			return nil, err
		}
		version, _ := narrow.Latest(KindProjection, s.Name)
		_, hasSchema := narrow.Latest(KindSchema, s.Name)
		descriptions[i] = Description{s, v.foldFields(changesOf[s.Name], version.Commit), indexes, projectionsOf[s.Name], hasSchema}
	}
	return descriptions, nil
}
