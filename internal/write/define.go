package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/jq"
	"asof/internal/jsonschema"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Rebuilt says what a new version of a projection changes.
type Rebuilt struct {
	Type                string
	Version             int
	Answers             int64 // of the type's snapshots, those that now project otherwise
	Entities, Snapshots int64 // that were written
	Examples            []Example
}

func (r *Rebuilt) count(added *Added) {
	r.Answers, r.Entities, r.Snapshots, r.Examples = added.answers, added.Entities, added.Operations.Total(), added.examples
}

// SetProjection defines a projection or a new version of it, and brings all its
// history in line under a new projected time. The result is complete once the commit is.
func (w *Writer) SetProjection(ctx context.Context, name, source string, links ...Link) (*Rebuilt, error) {
	stream, err := w.projectionStream(name)
	versions := w.Tx.Definitions(store.KindProjection, name)
	result := &Rebuilt{Type: stream.Type, Version: len(versions)}
	if err = cmp.Or(checkName(store.KindProjection, name), err); err != nil {
		return result, err
	}
	if w.needsLinking(name, source, links) {
		return result, cmp.Or(w.setLinked(stream, source, links, result), w.Tx.Flush(ctx))
	}
	program, err := jq.Compile(source)
	if err != nil || len(versions) > 0 && versions[len(versions)-1].Body == source {
		return result, err
	}
	p := &Pass{
		Type: stream.Type, EveryEntity: true, rebuild: &projection{name: name, program: program},
		Earliest:  func(*Task, []timeline.Ref) instant.Time { return instant.First },
		NewEditor: func() Editor { return func(*Task, *timeline.Entity) error { return nil } },
	}
	w.SkipEntriesOfDryRun()
	w.Tx.Define(store.KindProjection, stream, source)
	w.NoteWrite(store.Stream{Name: stream.Type, Type: stream.Type}, 0, 0)
	if _, err := w.Run(ctx, p); err != nil {
		return result, err
	}
	result.Version++
	result.count(&p.sinks[1].Added)
	return result, nil
}

func (w *Writer) projectionStream(name string) (store.Stream, error) {
	if _, exists := w.Tx.Latest(store.KindProjection, name); exists {
		return w.Tx.Stream(w.Type, name)
	}
	source, err := w.Tx.Stream(w.Type, "")
	if err == nil && (name == source.Type || slices.Contains(w.Tx.Names(store.KindType), name)) {
		err = fault.New(fault.Conflict, "%s is the name of a type", fault.Quote(name)).Hint("give the projection another name")
	}
	return store.Stream{Name: name, Type: source.Type}, err
}

// SetSchema gives a type a JSON Schema, if its states from now on all meet it.
// It returns the name of the type.
func (w *Writer) SetSchema(ctx context.Context, text string) (typeName string, err error) {
	schema, err := jsonschema.Parse(text)
	if err != nil {
		return "", err
	}
	typeName, err = w.TypeToWrite(w.Type)
	if current, _ := w.Tx.Latest(store.KindSchema, typeName); err != nil || current.Body == text {
		return typeName, err
	}
	stream := store.Stream{Name: typeName, Type: typeName}
	w.NoteWrite(stream, 0, 0)
	w.Tx.Define(store.KindSchema, stream, text)
	check := func(t *Task, e *timeline.Entity) error { return w.checkFromNow(ctx, schema, t.ID, e) }
	_, err = w.Run(ctx, &Pass{
		Type: typeName, EveryEntity: true,
		Earliest: func(*Task, []timeline.Ref) instant.Time { return w.Now }, NewEditor: func() Editor { return check },
	})
	return typeName, err
}

// checkFromNow checks the current state of an entity, and those still to come.
func (w *Writer) checkFromNow(ctx context.Context, schema *jsonschema.Schema, id string, e *timeline.Entity) error {
	line := e.Timeline()
	times := []instant.Time{w.Now}
	for i := range e.Records {
		if valid := e.Records[i].Valid; valid > times[len(times)-1] {
			times = append(times, valid)
		}
	}
	for _, at := range times {
		if state := line.Answer(at); state.Exists() {
			if err := schema.Check(ctx, state); ctx.Err() != nil {
				return context.Cause(ctx)
			} else if err != nil {
				return fault.New(fault.Conflict, "%w", w.stateError(id, &timeline.Entry{Valid: cmp.Or(line.PointInForce(at), at)}, err)).
					Hint("correct the entity first, or loosen the schema")
			}
		}
	}
	return nil
}

// schemaOf returns the schema of a type, or nil.
func schemaOf(view *store.View, typeName string) (*jsonschema.Schema, error) {
	definition, ok := view.Latest(store.KindSchema, typeName)
	if !ok {
		return nil, nil
	}
	schema, err := jsonschema.ParseStored(definition.Body)
	if err != nil {
		return nil, fmt.Errorf("the schema of %s: %w", fault.Quote(typeName), err)
	}
	return schema, nil
}
