package write

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/timeline"
)

// batch is events that wait to be written together, in one pass for each type. A command
// has one; the edits of a job share what a pass costs.
type batch struct {
	Written
	w      *Writer
	known  map[string]source.Known             // by type, as it was before the batch
	named  map[string][]string                 // likewise, the fields that the events name
	events map[string]map[string][]entityEvent // by type and id
}

// entityEvent is what an event has for one entity.
type entityEvent struct {
	*eventEditor
	steps []timeline.Step
}

// PartError is the error of a part of a job, which may show only once later parts have begun.
type PartError struct {
	error
	Line int
}

func (e *PartError) Unwrap() error { return e.error }

func newBatch(w *Writer) *batch {
	return &batch{w: w, known: map[string]source.Known{}, named: map[string][]string{}, events: map[string]map[string][]entityEvent{}}
}

func (b *batch) learn(typeName string) error {
	if _, isKnown := b.known[typeName]; isKnown {
		return nil
	}
	known, err := b.w.known(typeName)
	b.known[typeName] = known.Remembering()
	return err
}

// add resolves an event and, unless it is a retry, has it wait. It reports whether
// the event tells its type something that bears on how later values are read.
func (b *batch) add(event Event) (teaches bool, err error) {
	w, ed := b.w, &eventEditor{batch: b, Event: event, origin: b.w.origin}
	steps, err := ed.resolve()
	if err != nil {
		return false, err
	}
	if w.EventID != "" {
		w.SetFingerprint(ed.fingerprint(steps))
	}
	if isRetry, err := w.IsRetry(); err != nil || isRetry {
		return false, err
	}
	if event.Edit != nil {
		if err := ed.completeEdit(&steps[0]); err != nil {
			return false, err
		}
	}
	ed.nextRewrite = len(steps)
	for _, s := range steps {
		if b.events[s.Type] == nil {
			b.events[s.Type] = map[string][]entityEvent{}
		}
		events := b.events[s.Type][s.ID]
		if len(events) == 0 || events[len(events)-1].eventEditor != ed {
			events = append(events, entityEvent{eventEditor: ed})
		}
		own := &events[len(events)-1]
		own.steps, b.events[s.Type][s.ID] = append(own.steps, s.Step), events
		b.named[s.Type] = append(b.named[s.Type], s.Fields...)
		teaches = teaches || hasNewForm(s.Step.Change.Data, b.known[s.Type].Fields)
	}
	return teaches, nil
}

func hasNewForm(data doc.Object, fields []field.Field) bool {
	for name, value := range data.Members() {
		i := slices.IndexFunc(fields, func(f field.Field) bool { return f.Name == name })
		if i < 0 || value.Form()&^fields[i].Forms != 0 {
			return true
		}
	}
	return len(fields) == 0 // the type itself may be new
}

// run writes the events that wait.
func (b *batch) run(ctx context.Context) error {
	for _, typeName := range slices.Sorted(maps.Keys(b.events)) {
		if err := b.runType(ctx, typeName, b.events[typeName]); err != nil {
			return err
		}
	}
	clear(b.known)
	clear(b.named)
	clear(b.events)
	return nil
}

func (b *batch) runType(ctx context.Context, typeName string, events map[string][]entityEvent) error {
	edit := func(t *Task, e *timeline.Entity) error {
		for _, event := range events[t.ID] {
			if err := event.edit(typeName, t, e, event.steps); err != nil {
				return &PartError{err, event.origin.Line}
			}
		}
		return nil
	}
	added, err := b.w.Run(ctx, &Pass{
		Type: typeName, Fields: b.named[typeName], Serial: true, NewEditor: func() Editor { return edit },
		Earliest: func(t *Task, _ []timeline.Ref) instant.Time { return earliestOf(events[t.ID]) },
		Recorded: func(t *Task) instant.Time { return events[t.ID][0].recorded },
		Entities: func(visit func(string, []string) error) error {
			for _, id := range slices.Sorted(maps.Keys(events)) {
				if err := visit(id, nil); err != nil {
					return err
				}
			}
			return nil
		},
	})
	if err == nil {
		b.NewFields = append(b.NewFields, added.NewFields()...)
	}
	return err
}

func earliestOf(events []entityEvent) instant.Time {
	earliest := instant.Forever
	for _, event := range events {
		for _, s := range event.steps {
			earliest = min(earliest, max(s.At, instant.First), cmp.Or(s.MoveTo, instant.Forever))
		}
	}
	return earliest
}
