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
	Outcome
	Type                string
	Version             int
	Answers             int64 // of the type's snapshots, those that now project otherwise
	Entities, Snapshots int64 // that were written
	Examples            []Example
}

// SetProjection defines a projection or a new version of it, and brings all its
// history in line under a new projected time.
func SetProjection(ctx context.Context, r Request, name, source string) (result Rebuilt, err error) {
	program, err := jq.Compile(source)
	if err = cmp.Or(checkName(store.KindProjection, name), err); err != nil {
		return result, err
	}
	result.Outcome, err = r.run(ctx, false, func(w *writer) error {
		stream, err := w.projectionStream(name)
		if err != nil {
			return err
		}
		versions := w.tx.Definitions(store.KindProjection, name)
		if result.Type, result.Version = stream.Type, len(versions); len(versions) > 0 && versions[len(versions)-1].Body == source {
			return nil
		}
		p := &pass{
			typeName: stream.Type, everyEntity: true, rebuild: &projection{name: name, program: program},
			earliest:  func(*task) instant.Time { return instant.First },
			newEditor: func() func(*entity) error { return func(*entity) error { return nil } },
		}
		w.define(store.KindProjection, stream, source)
		w.noteWrite(store.Stream{Name: stream.Type, Type: stream.Type}, 0, 0)
		if err := w.runPass(ctx, p); err != nil {
			return err
		}
		result.Version, result.Answers = result.Version+1, p.rebuild.answers.Load()
		result.Entities, result.Snapshots, result.Examples = p.sinks[1].entities, p.sinks[1].operations.Total(), p.rebuild.examples
		return nil
	})
	return result, err
}

func (w *writer) projectionStream(name string) (store.Stream, error) {
	if _, exists := w.tx.Latest(store.KindProjection, name); exists {
		return w.tx.Stream(w.Type, name)
	}
	source, err := w.tx.Stream(w.Type, "")
	if err == nil && (name == source.Type || slices.Contains(w.tx.Names(store.KindType), name)) {
		err = fault.New(fault.Conflict, "%s is the name of a type", fault.Quote(name)).Hint("give the projection another name")
	}
	return store.Stream{Name: name, Type: source.Type}, err
}

// SetSchema gives a type a JSON Schema, if its states from now on all meet it.
// It returns the name of the type.
func SetSchema(ctx context.Context, r Request, text string) (typeName string, outcome Outcome, err error) {
	schema, err := jsonschema.Parse(text)
	if err != nil {
		return "", outcome, err
	}
	outcome, err = r.run(ctx, true, func(w *writer) (err error) {
		if typeName, err = w.typeToWrite(r.Type); err != nil {
			return err
		}
		if current, _ := w.tx.Latest(store.KindSchema, typeName); current.Body == text {
			return nil
		}
		stream := store.Stream{Name: typeName, Type: typeName}
		w.noteWrite(stream, 0, 0)
		w.define(store.KindSchema, stream, text)
		return w.runPass(ctx, &pass{
			typeName: typeName, everyEntity: true,
			earliest:  func(*task) instant.Time { return w.outcome.Now },
			newEditor: func() func(*entity) error { return func(e *entity) error { return w.checkFromNow(ctx, schema, e) } },
		})
	})
	return typeName, outcome, err
}

// checkFromNow checks the current state of an entity, and those still to come.
func (w *writer) checkFromNow(ctx context.Context, schema *jsonschema.Schema, e *entity) error {
	line := e.timeline()
	times := []instant.Time{w.outcome.Now}
	for i := range e.byValid {
		if valid := e.byValid[i].Valid; valid > times[len(times)-1] {
			times = append(times, valid)
		}
	}
	for _, at := range times {
		if state := line.Answer(at); state.Exists() {
			if err := schema.Check(ctx, state); ctx.Err() != nil {
				return context.Cause(ctx)
			} else if err != nil {
				return fault.New(fault.Conflict, "%w", w.stateError(e.id, &timeline.Entry{Valid: at}, err)).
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
