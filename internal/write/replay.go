package write

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Replayed counts what the replays of a pass did.
type Replayed struct {
	// Entities are those of which a later event now has other entries.
	Entities int64
	// Repeats are rows that later loads had only repeated, and that are now stored.
	Repeats int64
}

// ObstaclesError is the later commits that cannot be applied again.
type ObstaclesError struct {
	error
	Commits []int64
}

func (e *ObstaclesError) Unwrap() error { return e.error }

// replays is what the workers of a pass share to replay entities. Most passes replay
// none, so it reads the catalog only when it has to.
type replays struct {
	w          *Writer
	pass       *Pass
	commit     int64
	past       func() (*timeline.Past, error)
	lastRepeat func() (instant.Time, error)
	isBlocked  atomic.Bool

	mu        sync.Mutex
	count     Replayed
	obstacles map[int64]obstacle // the first of each commit
}

type obstacle struct {
	id       string
	conflict *timeline.Conflict
}

func newReplays(w *Writer, p *Pass) *replays {
	r, view := &replays{w: w, pass: p, commit: w.Tx.Pending.No, obstacles: map[int64]obstacle{}}, w.Tx.View
	r.past = sync.OnceValues(r.readPast)
	r.lastRepeat = sync.OnceValues(func() (instant.Time, error) { return view.LastRepeat(p.Type) })
	return r
}

// from returns the recorded time from which a task's entity has to be replayed, or None.
// That is so for a write that some stored event comes after, be it only a skipped row.
// Format 1 did not note those, so a late write takes no chance.
func (r *replays) from(t *Task, refs []timeline.Ref) (instant.Time, error) {
	if r.pass.revert != nil {
		return r.pass.revert.from, nil
	}
	if r.pass.Recorded == nil || len(refs) == 0 && t.LatestRecorded == instant.None {
		return instant.None, nil
	}
	recorded := r.pass.Recorded(t)
	if !r.w.Late { // what comes before is for the editor to skip or refuse
		recorded = max(recorded, t.LatestRecorded)
	}
	if recorded >= r.w.Now {
		return instant.None, nil
	}
	lastRepeat, err := r.lastRepeat()
	isSkippedLater := func(ref timeline.Ref) bool { return ref.Mark == timeline.Skipped && ref.Recorded > recorded }
	if r.w.Late || recorded < lastRepeat || slices.ContainsFunc(refs, isSkippedLater) {
		return recorded, err
	}
	return instant.None, err
}

func (r *replays) readPast() (*timeline.Past, error) {
	view, p := r.w.Tx.View, r.pass
	past := &timeline.Past{Standing: &view.Standing, Commit: r.commit, Command: r.command}
	if p.revert != nil {
		past.IsAltered = func(commit int64) bool { return p.revert.commits[commit] }
	}
	firstVintage := p.dumps.FirstVintage
	for _, d := range slices.Concat(p.dumps.All, p.Dumps) {
		if d.Valid == instant.None {
			firstVintage = firstVintage.Earlier(d.Turn())
		} else {
			past.Dumps = append(past.Dumps, d)
		}
	}
	slices.SortStableFunc(past.Dumps, func(a, b timeline.Dump) int { return a.Turn().Compare(b.Turn()) })
	loads, err := view.PastLoads(p.Type, p.dumps)
	for i := range loads {
		l := &loads[i]
		l.ByHand, l.FirstVintage, l.LacksFields, l.MayRemove = r.w.IsByHand, firstVintage, !l.IsFormat1, true
		if l.OnEnded == timeline.RefuseEnded { // that guard has been asked
			l.OnEnded = timeline.Revive
		}
	}
	past.Loads = loads
	return past, err
}

// IsByHand is [store.View.IsByHand], for the commit in the making too. Only its corrections are ever asked about.
func (w *Writer) IsByHand(commit int64) bool {
	if commit == w.Tx.Pending.No {
		return true
	}
	byHand, err := w.Tx.IsByHand(commit)
	w.failLookup(err)
	return byHand
}

// failLookup keeps the error of a lookup that the model asked for, with which the pass then ends.
func (w *Writer) failLookup(err error) {
	if err != nil {
		w.failedLookup.CompareAndSwap(nil, new(err))
	}
}

func (r *replays) stored(commit int64, part int) *store.Commit {
	c, err := r.w.Tx.Teller(commit, part)
	r.w.failLookup(err)
	return cmp.Or(c, &store.Commit{})
}

func (r *replays) command(commit int64) timeline.Command {
	c := r.stored(commit, 0)
	verbs := map[string]timeline.Verb{"register": timeline.Register, "amend": timeline.Amend}
	return timeline.Command{Verb: cmp.Or(verbs[c.Command], timeline.Recreate), IsRepair: c.Source(0) != ""}
}

// eventType returns that of an [timeline.Entry.Event] and a part.
func (r *replays) eventType(event int64, part int) string {
	if event == 0 || event == r.commit {
		return r.w.teller(part).EventType
	}
	return r.stored(event, part).EventType
}

// editInTurn lets the editor change the worker's entity, within a replay if stored events
// come after its own. It returns the recorded time at which that began, or None if nothing has to follow from there.
func (wk *worker) editInTurn(ctx context.Context, t *Task, records []timeline.Record) (from instant.Time, err error) {
	e, r := &wk.entity, wk.replays
	if t.replayFrom == instant.None {
		return instant.None, wk.edit(t, e)
	}
	past, err := r.past()
	if err != nil {
		return instant.None, err
	}
	turn := timeline.Turn{Recorded: t.replayFrom, Commit: r.commit, Part: wk.w.origin.Part}
	if wk.revert != nil {
		turn.Commit, turn.Part = 0, 0
	}
	wk.replay.Begin(past, e, turn.Earlier(past.FirstAltered(records)))
	if err := wk.edit(t, e); err != nil {
		return instant.None, err
	}
	repeats := wk.replay.Finish()
	isRewritten := slices.ContainsFunc(e.Log.Entries, func(e timeline.Entry) bool { return e.Event != 0 || e.Mark == timeline.Supersedes })
	r.note(t.ID, wk.replay.Obstacles, isRewritten, repeats)
	if wk.schema != nil && (wk.revert != nil || isRewritten) && len(wk.replay.Obstacles) == 0 {
		err = wk.w.checkFromNow(ctx, wk.schema, t.ID, e)
	}
	if wk.revert == nil && !e.Log.HasChanges() { // else a projection that was set since would be stored again, with other operations
		return instant.None, err
	}
	return wk.replay.From.Recorded, err
}

func (r *replays) note(id string, obstacles []timeline.Obstacle, isRewritten bool, repeats int64) {
	if !isRewritten && len(obstacles) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count = Replayed{r.count.Entities + 1, r.count.Repeats + repeats}
	for _, o := range obstacles {
		r.isBlocked.Store(true)
		if first, isKnown := r.obstacles[o.Commit]; !isKnown || id < first.id {
			r.obstacles[o.Commit] = obstacle{id, o.Conflict}
		}
	}
}

// refusal returns the error for the events that could not be applied again, if there are any.
func (r *replays) refusal() error {
	if len(r.obstacles) == 0 {
		return nil
	}
	commits := slices.Sorted(maps.Keys(r.obstacles))
	var problems fault.Problems
	for i, commit := range commits {
		problems.Add(fault.Place{Line: i}, func() error { return fmt.Errorf("commit %d %s", commit, r.describe(r.obstacles[commit])) })
	}
	err := problems.List(fault.Conflict, fault.Count(len(commits), "later commit")+" that cannot be applied again")
	return &ObstaclesError{err.Hint("a correction that is recorded now, such as an amend or a retraction, leaves the later commits alone"), commits}
}

func (r *replays) describe(o obstacle) string {
	id := fault.Quote(o.id)
	if o.conflict == nil {
		return fmt.Sprintf("was stored in format 1, which does not say all that it may have said of %s", id)
	}
	at, obstacle := r.w.Zone.Format(o.conflict.Step.At), r.w.Zone.Format(o.conflict.At)
	switch o.conflict.Reason {
	case timeline.NoPoint:
		return fmt.Sprintf("corrects the point of %s at %s, which would not be there", id, at)
	case timeline.OtherInput:
		return fmt.Sprintf("computed the state of %s at %s with --jq, from values that would be others", id, at)
	case timeline.LeavesFragment:
		return fmt.Sprintf("would leave a fragment of %s, as the patch at %s would find it ended", id, obstacle)
	}
	return fmt.Sprintf("moves the point of %s at %s, which an end or an until at %s would be in the way of", id, at, obstacle)
}

// CheckInTurn readies an entity for an event by hand, or refuses one that comes too late.
func (w *Writer) CheckInTurn(id string, e *timeline.Entity, recorded instant.Time) error {
	if recorded < e.LatestRecorded {
		return fault.New(fault.Conflict, "%s was last recorded at %s, so nothing can be recorded for it at %s",
			fault.Quote(id), w.Zone.Format(e.LatestRecorded), w.Zone.Format(recorded)).
			Hint("if this was known then, add --late: it takes its place in the past, and what was recorded afterwards applies again").
			Hint("if it is known only now, leave out --recorded-at")
	}
	e.CatchUp(recorded)
	return nil
}
