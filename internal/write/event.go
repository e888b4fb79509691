package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	ID string
	// Request leaves its times to be resolved from those below.
	Request              timeline.Request
	Valid, Until, MoveTo instant.Expr
	Assignments          []source.Assignment
}

// Event is a single edit, or the steps of a repair.
type Event struct {
	Edit *Edit

	Steps []source.Step
	File  string // of the steps

	Recorded  instant.Expr
	ExpectSeq *int64
}

// Written is what an event left behind.
type Written struct {
	Snapshots []Snapshot
	// Fields are those of the types that were written to, in order.
	Fields []string
	// NewFields are those of them that are new to a type that had others.
	NewFields []string
	// Unsaid is what points used to say and no longer do.
	Unsaid []Unsaid
	// HasLongerUntil is set if the point of a step with an until has a change that expires later.
	HasLongerUntil bool
}

// Snapshot is a record that holds a snapshot, and the type of its entity.
type Snapshot struct {
	Type string
	timeline.Record
	// Earlier is the commit of its event, if that was applied again.
	Earlier *store.Commit
}

// Unsaid is what a recreate took away from a point.
type Unsaid struct {
	ID     string
	At     instant.Time
	Fields []doc.Member
	End    bool
}

// ConflictError is a step that an entity's timeline refuses.
type ConflictError struct {
	*timeline.Conflict
	Type, ID string
	Timeline *timeline.Timeline // whole, as it was before the event
	Place    string             // of the step, if it came from a file
}

// StaleError is an entity that has another latest snapshot than the event expects.
type StaleError struct {
	Type, ID         string
	Latest, Expected int64
}

func (e *StaleError) Error() string {
	return fmt.Sprintf("the latest snapshot of %s has seq %d, not the expected %d", fault.Quote(e.ID), e.Latest, e.Expected)
}

// Apply writes an event.
func (w *Writer) Apply(ctx context.Context, event Event) (*Written, error) {
	b, first := newBatch(w), w.Tx.Pending.LastSeq+1
	if _, err := b.add(event); err != nil {
		return nil, err
	}
	types := slices.Sorted(maps.Keys(b.known))
	for _, name := range types {
		b.Fields = slices.Concat(b.Fields, field.Names(b.known[name].Fields), b.named[name])
	}
	b.Fields = field.Distinct(b.Fields, func(name string) string { return name })
	if err := b.run(ctx); err != nil || w.RetryOf != 0 {
		return &b.Written, err
	}
	return &b.Written, w.Tx.EachRecord(ctx, store.LogRange{First: first, Last: w.Tx.LastSeq}, func(stream string, r *timeline.Record) (err error) {
		if !r.IsSnapshot() || !slices.Contains(types, stream) {
			return nil
		}
		snapshot := Snapshot{Type: stream, Record: *r}
		if r.Event != 0 {
			snapshot.Earlier, err = w.Tx.Teller(r.Event, r.Origin.Part)
		}
		b.Snapshots = append(b.Snapshots, snapshot)
		return err
	})
}

// eventEditor is an event on its way to its entities.
type eventEditor struct {
	*batch
	Event
	origin      timeline.Origin
	recorded    instant.Time
	nextRewrite int
}

// resolve returns the steps of the event with their types. That of an edit is still to be completed.
func (ed *eventEditor) resolve() (steps []source.Step, err error) {
	w := ed.w
	if ed.recorded, err = RecordedTime(w.Zone, ed.Recorded, w.Now); err != nil {
		return nil, err
	}
	if ed.Edit != nil {
		r := &ed.Edit.Request
		steps = []source.Step{{ID: ed.Edit.ID, Step: timeline.Step{Verb: r.Verb, Origin: ed.origin, Change: timeline.Change{Kind: r.Kind()}}}}
	} else {
		steps = slices.Clone(ed.Steps)
		w.SetSources([]string{ed.File})
	}
	for i := range steps {
		step := &steps[i]
		if step.Type, err = w.TypeToWrite(cmp.Or(step.Type, w.Type)); err != nil {
			return nil, err
		}
		step.Step.Change.EventType = cmp.Or(step.Step.Change.EventType, w.EventType)
		if err := cmp.Or(ed.learn(step.Type), ed.matchID(step)); err != nil {
			return nil, err
		}
		if ed.ExpectSeq != nil && (step.ID != steps[0].ID || step.Type != steps[0].Type) {
			return nil, fault.New(fault.Invalid, "--expect-seq is about one entity, and the steps are about several")
		}
	}
	return steps, nil
}

// matchID gives a step from a file the id of the entity that it means.
func (ed *eventEditor) matchID(step *source.Step) (err error) {
	if ed.Edit != nil {
		return nil
	}
	known := ed.known[step.Type]
	if step.ID, err = known.MatchID(step.ID); err != nil {
		return fmt.Errorf("%s: %w", ed.w.Place(step.Step.Origin), err)
	}
	return nil
}

// completeEdit fills in what depends on the clock and the schema, which a retry must not.
func (ed *eventEditor) completeEdit(step *source.Step) error {
	w, r, s := ed.w, ed.Edit.Request, &step.Step
	var errs [3]error
	r.At, errs[0] = w.Zone.Resolve(ed.Edit.Valid, w.Now)
	r.Until, errs[1] = w.Zone.Resolve(ed.Edit.Until, w.Now)
	r.MoveTo, errs[2] = w.Zone.Resolve(ed.Edit.MoveTo, w.Now)
	if r.At == instant.None && r.Verb == timeline.Register {
		r.At = w.Now
	}
	s.At, s.Change.Until, s.MoveTo = r.At, r.Until, r.MoveTo
	if err := cmp.Or(cmp.Or(errs[:]...), r.Check(flagFor)); err != nil || !r.HasData {
		return err
	}
	var err error
	s.Change.Data, step.Fields, err = source.Assign(ed.Edit.Assignments, ed.known[step.Type], r.Kind())
	return err
}

// flagFor returns how the command line gives a key of a step.
func flagFor(key string) string {
	if key == "data" {
		return "fields (name=value or --data)"
	}
	return "--" + strings.ReplaceAll(key, "_", "-")
}

// edit applies those of the event's steps that concern an entity.
func (ed *eventEditor) edit(typeName string, t *Task, e *timeline.Entity, steps []timeline.Step) error {
	if ed.ExpectSeq != nil && *ed.ExpectSeq != t.latestSnapshot {
		return fault.New(fault.Conflict, "%w", &StaleError{typeName, t.ID, t.latestSnapshot, *ed.ExpectSeq})
	}
	if err := ed.w.CheckInTurn(t.ID, e, ed.recorded); err != nil {
		return err
	}
	line := e.Timeline()
	said := map[instant.Time][]timeline.Change{}
	for i := range steps {
		s := &steps[i]
		if conflict := line.Place(s, ed.w.Now); conflict != nil {
			return ed.explain(typeName, t.ID, e, conflict)
		}
		if ed.Edit == nil && !ed.Steps[s.Index].HasOp && said[s.At] == nil {
			if err := ed.checkKeepsFields(t.ID, s, line); err != nil {
				return err
			}
		}
		if until := s.Change.Until; until != instant.None {
			ed.HasLongerUntil = slices.ContainsFunc(line.ChangesAt(s.At), func(c timeline.Change) bool { return c.Until > until })
		} else if s.Verb == timeline.Recreate && s.MoveTo == instant.None {
			said[s.At] = line.ChangesAt(s.At)
		}
	}
	err := line.ApplyAll(steps)
	if conflict, ok := errors.AsType[*timeline.Conflict](err); ok {
		return ed.explain(typeName, t.ID, e, conflict)
	}
	for _, at := range slices.Sorted(maps.Keys(said)) {
		ed.noteUnsaid(t.ID, at, said[at], line.ChangesAt(at))
	}
	e.Log.Repair, e.Log.NextRewrite, e.Log.Part = ed.Edit == nil, ed.nextRewrite, ed.origin.Part
	line.Settle(e.Log, ed.recorded)
	ed.nextRewrite, e.LatestRecorded = e.Log.NextRewrite, ed.recorded
	return err
}

// checkKeepsFields refuses a step that is a recreate only by default, and would drop fields of its point.
func (ed *eventEditor) checkKeepsFields(id string, s *timeline.Step, line *timeline.Timeline) error {
	if s.Change.Kind != timeline.Patch || s.Change.Until != instant.None || s.MoveTo != instant.None {
		return nil
	}
	said, _ := sumOf(line.ChangesAt(s.At))
	dropped := slices.DeleteFunc(slices.Collect(said.Shape.Names()), func(name string) bool { return s.Change.Data.Get(name) != doc.Missing })
	if len(dropped) == 0 {
		return nil
	}
	return fault.New(fault.Conflict, "%s: the step has no op, and would drop %s from the point of %s at %s",
		ed.w.Place(s.Origin), fault.List(dropped), fault.Quote(id), ed.w.Zone.Format(s.At)).
		Hint(`give it "op": "amend" to keep the other fields, or "op": "recreate" to drop them`)
}

// explain adds the whole timeline to a conflict, as the write saw only a window of it.
func (ed *eventEditor) explain(typeName, id string, e *timeline.Entity, conflict *timeline.Conflict) error {
	records, err := ed.w.Tx.Records(typeName, id, ed.recorded)
	if err != nil {
		return err
	}
	for _, entry := range e.Log.Entries { // of the earlier lines of a job
		entry.Seq += ed.w.Tx.LastSeq
		records = append(records, timeline.Record{Entry: entry})
	}
	whole, place := timeline.Window{Records: records, Dumps: slices.Clone(e.Dumps)}, ""
	if ed.Edit == nil {
		place = ed.w.Place(conflict.Step.Origin)
	}
	return fault.New(fault.Conflict, "%w", &ConflictError{conflict, typeName, id, whole.Timeline(), place})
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
		ed.Unsaid = append(ed.Unsaid, unsaid)
	}
}

// sumOf returns what a point's changes say between them.
func sumOf(changes []timeline.Change) (data doc.Object, ends bool) {
	for _, c := range changes {
		data, ends = c.Apply(data), c.Kind == timeline.End
	}
	return data, ends
}
