package write

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/source"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Edit is one register, amend or recreate, as it was typed.
type Edit struct {
	ID                   string
	Verb                 timeline.Verb
	Kind                 timeline.Kind // none for a move alone
	Assignments          []source.Assignment
	Valid, Until, MoveTo instant.Expr
	Spelling             Spelling
}

// Event is a single edit, or the steps of a repair.
type Event struct {
	Edit *Edit

	Steps []source.Step
	File  string // of the steps

	Recorded  instant.Expr
	ExpectSeq *int64
	// Accept, if set, has the last word before the event is committed.
	Accept func(*Written) error
}

// Written is what an event left behind.
type Written struct {
	Outcome
	Snapshots []store.Snapshot
	// Fields are those of the types that were written to, in order.
	Fields []string
	// Unsaid is what points used to say and no longer do.
	Unsaid []Unsaid
	// HasLongerUntil is set if the point of a step with an until has a change that expires later.
	HasLongerUntil bool
}

// Unsaid is what a recreate took away from a point.
type Unsaid struct {
	ID     string
	At     instant.Time
	Fields []doc.Member
	End    bool
}

// Apply writes an event.
func Apply(ctx context.Context, r Request, event Event) (written Written, err error) {
	written.Outcome, err = r.run(ctx, true, func(w *writer) error {
		ed := &eventEditor{w: w, Event: event, written: &written}
		steps, err := ed.resolve()
		if err != nil {
			return err
		}
		if r.EventID != "" {
			w.commit.Fingerprint = ed.fingerprint(steps)
		}
		isRetry, err := w.isRetry()
		if err != nil {
			return err
		}
		if event.Edit != nil && !isRetry {
			if err := ed.completeEdit(&steps[0]); err != nil {
				return err
			}
		}
		ed.nextRewrite = len(steps)
		slices.SortStableFunc(steps, func(a, b source.Step) int { return cmp.Compare(a.Type, b.Type) })
		for ofType := range timeline.Runs(steps, func(s source.Step) string { return s.Type }) {
			known, err := w.tx.Fields(ofType[0].Type)
			if written.Fields = append(written.Fields, field.Names(known)...); err == nil && !isRetry {
				err = ed.applyToType(ctx, ofType)
			}
			if err != nil {
				return err
			}
		}
		if written.Fields = field.Distinct(written.Fields, func(name string) string { return name }); event.Accept == nil {
			return nil
		}
		return event.Accept(&written)
	})
	return written, err
}

type eventEditor struct {
	w *writer
	Event
	written     *Written
	recorded    instant.Time
	steps       map[string][]timeline.Step // by id, for the type at hand
	typeName    string
	nextRewrite int
}

// resolve returns the steps of the event with their types. That of an edit is still to be completed.
func (ed *eventEditor) resolve() (steps []source.Step, err error) {
	w := ed.w
	if ed.recorded, err = recordedTime(w.Zone, ed.Recorded, w.outcome.Now); err != nil {
		return nil, err
	}
	if steps = slices.Clone(ed.Steps); ed.Edit != nil {
		steps = []source.Step{{ID: ed.Edit.ID, Step: timeline.Step{Verb: ed.Edit.Verb, Change: timeline.Change{Kind: ed.Edit.Kind}}}}
	} else {
		w.setSources([]string{ed.File})
	}
	for i := range steps {
		step := &steps[i]
		if step.Type, err = w.typeToWrite(cmp.Or(step.Type, w.Type)); err != nil {
			return nil, err
		}
		step.Step.Change.EventType = cmp.Or(step.Step.Change.EventType, w.EventType)
		if ed.ExpectSeq != nil && (step.ID != steps[0].ID || step.Type != steps[0].Type) {
			return nil, fault.New(fault.Invalid, "--expect-seq is about one entity, and the steps are about several")
		}
	}
	return steps, nil
}

// completeEdit fills in what depends on the clock and the schema, which a retry must not.
func (ed *eventEditor) completeEdit(step *source.Step) error {
	w, edit, s := ed.w, ed.Edit, &step.Step
	var errs [3]error
	s.At, errs[0] = w.Zone.Resolve(edit.Valid, w.outcome.Now)
	s.Change.Until, errs[1] = w.Zone.Resolve(edit.Until, w.outcome.Now)
	s.MoveTo, errs[2] = w.Zone.Resolve(edit.MoveTo, w.outcome.Now)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if s.At == instant.None && s.Verb == timeline.Register {
		s.At = w.outcome.Now
	}
	switch {
	case s.Change.Until != instant.None && s.Change.Until <= s.At:
		return fault.New(fault.Invalid, "--until %s is not after the valid time %s", w.Zone.Format(s.Change.Until), w.Zone.Format(s.At))
	case s.MoveTo != instant.None && s.MoveTo == s.At:
		return fault.New(fault.Invalid, "--move-to names the time at which the point already is")
	case edit.Kind != timeline.Patch && edit.Kind != timeline.Replace:
		return nil
	}
	guide, err := guideFor(w.tx.View, step.Type)
	if err != nil {
		return err
	}
	s.Change.Data, step.Fields, err = source.Assign(edit.Assignments, guide.fields, guide.accepts, edit.Kind)
	return err
}

// applyToType applies the steps that concern one type.
func (ed *eventEditor) applyToType(ctx context.Context, steps []source.Step) error {
	ed.typeName, ed.steps = steps[0].Type, map[string][]timeline.Step{}
	p := &pass{
		typeName: ed.typeName, serial: true, keepSnapshots: true,
		earliest:  ed.earliest,
		newEditor: func() func(*entity) error { return ed.edit },
		entities: func(visit func(string, []string) error) error {
			for _, id := range slices.Sorted(maps.Keys(ed.steps)) {
				if err := visit(id, nil); err != nil {
					return err
				}
			}
			return nil
		},
	}
	for _, s := range steps {
		ed.steps[s.ID], p.fields = append(ed.steps[s.ID], s.Step), append(p.fields, s.Fields...)
	}
	if err := ed.w.runPass(ctx, p); err != nil {
		return err
	}
	for _, record := range p.sinks[0].snapshots {
		ed.written.Snapshots = append(ed.written.Snapshots, store.Snapshot{Type: ed.typeName, Record: record})
	}
	ed.written.Fields = append(ed.written.Fields, p.fields...)
	return nil
}

func (ed *eventEditor) earliest(t *task) instant.Time {
	earliest := instant.Forever
	for _, s := range ed.steps[t.id] {
		earliest = min(earliest, max(s.At, instant.First), cmp.Or(s.MoveTo, instant.Forever))
	}
	return earliest
}

func (ed *eventEditor) edit(e *entity) error {
	if ed.ExpectSeq != nil && *ed.ExpectSeq != e.latestSnapshot {
		return fault.New(fault.Conflict, "the latest snapshot of %s has seq %d, not the expected %d", fault.Quote(e.id), e.latestSnapshot, *ed.ExpectSeq).
			Hint("see what was written meanwhile: %s", ed.spelling().Command("snapshots", []string{e.id}))
	}
	if ed.recorded < e.latestRecorded {
		return fault.New(fault.Conflict, "%s was last recorded at %s, so nothing can be recorded for it at %s",
			fault.Quote(e.id), ed.w.Zone.Format(e.latestRecorded), ed.w.Zone.Format(ed.recorded)).
			Hint("leave out --recorded-at, or give a time that is not earlier")
	}
	line, steps := e.timeline(), slices.Clone(ed.steps[e.id])
	said := map[instant.Time][]timeline.Change{}
	for i := range steps {
		s := &steps[i]
		if s.At == instant.None {
			s.At = cmp.Or(pointInForce(line.Points(), ed.w.outcome.Now), ed.w.outcome.Now)
		}
		if s.Verb == timeline.Recreate && s.MoveTo == instant.None && s.Change.Until == instant.None {
			said[s.At] = line.ChangesAt(s.At)
		}
		if until := s.Change.Until; until != instant.None {
			ed.written.HasLongerUntil = slices.ContainsFunc(line.ChangesAt(s.At), func(c timeline.Change) bool { return c.Until > until })
		}
	}
	if err := line.ApplyAll(steps); err != nil {
		if conflict, ok := errors.AsType[*timeline.Conflict](err); ok {
			return ed.explain(e, conflict)
		}
		return err
	}
	for _, at := range slices.Sorted(maps.Keys(said)) {
		ed.noteUnsaid(e.id, at, said[at], line.ChangesAt(at))
	}
	e.log.Repair, e.log.NextRewrite = ed.Edit == nil, ed.nextRewrite
	line.Settle(e.log, ed.recorded)
	ed.nextRewrite = e.log.NextRewrite
	return nil
}

// pointInForce returns the last of the sorted points at or before a time, or None.
func pointInForce(points []instant.Time, at instant.Time) instant.Time {
	if i, _ := slices.BinarySearch(points, at+1); i > 0 {
		return points[i-1]
	}
	return instant.None
}

func (ed *eventEditor) noteUnsaid(id string, at instant.Time, before, after []timeline.Change) {
	was, wasEnd := sumOf(before)
	is, isEnd := sumOf(after)
	unsaid := Unsaid{ID: id, At: at, End: wasEnd && !isEnd}
	for d := range doc.Differences(was, is) {
		if d.From != doc.Missing {
			unsaid.Fields = append(unsaid.Fields, doc.Member{Name: d.Name, Value: d.From})
		}
	}
	if unsaid.End || len(unsaid.Fields) > 0 {
		ed.written.Unsaid = append(ed.written.Unsaid, unsaid)
	}
}

// sumOf returns what a point's changes say between them.
func sumOf(changes []timeline.Change) (data doc.Object, ends bool) {
	for _, c := range changes {
		data, ends = c.Apply(data), c.Kind == timeline.End
	}
	return data, ends
}
