package write

import (
	"context"
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// A commit notes a type, a field or a form only if it is the first to have it. So when
// a revert takes away that commit and leaves later ones, it has to say what remains.

// restateCatalog brings the definition and the fields of a type and its projections in line with the commits that stand.
func (r *reverter) restateCatalog(ctx context.Context, name string, a *alteration, isNoted bool) error {
	stream := store.Stream{Name: name, Type: name}
	if !isNoted { // so that no later revert takes an earlier commit to lie on top
		r.Tx.Contents.Writes = append(r.Tx.Contents.Writes, store.Write{Stream: name})
	}
	writers, err := r.Tx.Writers(name, 1, false)
	if err != nil {
		return err
	}
	switch _, isDefined := r.Tx.Latest(store.KindType, name); {
	case len(writers) > 0 && !isDefined:
		r.Tx.Define(store.KindType, stream, "")
	case len(writers) == 0 && isDefined:
		r.Tx.Define(store.KindDropType, stream, "")
	}
	streams := []store.Stream{stream}
	for _, s := range r.Tx.Streams() {
		if s.IsProjection() && s.Type == name {
			streams = append(streams, s)
		}
	}
	for _, s := range streams {
		if s.IsProjection() && r.Tx.IsLinked(s.Name) {
			r.restating[s.Name] = func() error { return r.restateFields(ctx, s, a) }
		} else if err := r.restateFields(ctx, s, a); err != nil {
			return err
		}
	}
	return r.Tx.Flush(ctx)
}

func (r *reverter) restateFields(ctx context.Context, s store.Stream, a *alteration) error {
	changes, err := r.Tx.FieldChanges(s.Name, 0)
	if err != nil {
		return err
	}
	first := slices.Min(slices.Collect(maps.Keys(a.commits)))
	isRestatedSince := func(c store.FieldChange) bool { return c.Forms == store.ForgetFields && c.Commit > first }
	// A projection that has another version now is replayed from the first time on.
	if !a.hasFields[s.Name] && !slices.ContainsFunc(changes, isRestatedSince) && a.from != instant.First {
		return nil
	}
	candidates, err := r.candidateFields(s, changes)
	if err != nil {
		return err
	}
	forms, err := r.formsInUse(ctx, s.Name, candidates)
	if err != nil {
		return err
	}
	if err := r.addAnnounced(s, changes, forms); err != nil {
		return err
	}
	restated := []store.FieldChange{{Stream: s.Name, Field: field.Field{Forms: store.ForgetFields}}}
	for _, f := range candidates {
		if used, isUsed := forms[f.Name]; isUsed {
			restated = append(restated, store.FieldChange{Stream: s.Name, Field: field.Field{Name: f.Name, Forms: used}})
		}
	}
	r.Tx.Contents.Fields = append(r.Tx.Contents.Fields, restated...)
	return nil
}

// candidateFields returns the fields that a stream had before the revert or has been given since, with all their forms.
func (r *reverter) candidateFields(s store.Stream, changes []store.FieldChange) ([]field.Field, error) {
	fields, err := r.before.Fields(s.Name)
	version, _ := r.Tx.Latest(store.KindProjection, s.Name)
	for _, c := range changes {
		if c.Forms != store.ForgetFields && c.Commit >= version.Commit {
			fields = append(fields, c.Field)
		}
	}
	return field.Unite(fields), err
}

// formsInUse returns the forms of the fields in a stream's current states. It
// stops once it has seen all that may be there, which is mostly at once.
func (r *reverter) formsInUse(ctx context.Context, stream string, candidates []field.Field) (map[string]doc.Forms, error) {
	view, forms := r.Tx.View, map[string]doc.Forms{}
	plan := func(p *store.Planner[struct{}]) error {
		return view.Entities(stream, nil, func(id string, refs []timeline.Ref) error {
			p.WantEach(view.Current(refs), func(ref *timeline.Ref) bool { return ref.HasState })
			return p.Add(id, struct{}{}, 0)
		})
	}
	var tally field.Tally
	err := store.Read(view, store.Reading{FirstCount: 16}, plan, func(b *store.Batch[struct{}]) error {
		err := b.Each(func(_ *struct{}, records []timeline.Record) error {
			for i := range records {
				tally.Add(records[i].State)
			}
			return context.Cause(ctx)
		})
		for name, seen := range tally.Take() {
			forms[name] |= seen
		}
		if err == nil && !slices.ContainsFunc(candidates, func(f field.Field) bool { return f.Forms&^forms[f.Name] != 0 }) {
			return store.ErrEnough
		}
		return err
	})
	return forms, err
}

// addAnnounced adds the fields that standing writes have named, with or without a value.
func (r *reverter) addAnnounced(s store.Stream, changes []store.FieldChange, forms map[string]doc.Forms) error {
	if s.IsProjection() {
		return nil
	}
	for _, c := range changes {
		if c.Forms == 0 && len(r.Tx.RangesOf(c.Commit)) == 0 {
			forms[c.Name] |= 0
		}
	}
	writers, err := r.Tx.Writers(s.Name, 1, false)
	for i := 0; err == nil && i < len(writers); i++ {
		var loads []store.Load
		loads, err = r.Tx.Loads(writers[i])
		for _, load := range loads {
			for _, name := range load.FieldNames() {
				forms[name] |= 0
			}
		}
	}
	return err
}
