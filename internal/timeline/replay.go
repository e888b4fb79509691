package timeline

import (
	"cmp"
	"errors"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Past is what the replays of one commit have to know of their type. They may share it.
type Past struct {
	// Standing is that of the commit, with what it reverts.
	Standing *Standing
	Commit   int64
	Loads    []PastLoad // those that stand, by commit
	Dumps    []Dump     // those that stand and the commit's own, in turn
	// IsAltered reports whether the commit reverts another or brings it back. It is nil for a write.
	IsAltered func(commit int64) bool
	// Command describes a commit that was no import.
	Command func(commit int64) Command
}

// Command is what a commit of format 1 says of its steps.
type Command struct {
	Verb     Verb
	IsRepair bool
}

// FirstAltered returns the first turn at which some records are no longer as they should be, or LastTurn.
func (p *Past) FirstAltered(records []Record) Turn {
	first := LastTurn
	for i := 0; p.IsAltered != nil && i < len(records); i++ {
		switch r := &records[i]; {
		case r.Mark >= Supersedes && r.Mark != Skipped && p.IsAltered(r.Commit): // it is of no one event
			first = first.Earlier(Turn{Recorded: r.Recorded})
		case p.IsAltered(r.Commit) || r.Event != 0 && p.IsAltered(r.Event):
			first = first.Earlier(r.turn())
		}
	}
	return first
}

// Obstacle is a stored event that a replay cannot apply.
type Obstacle struct {
	Commit int64
	// Conflict is nil where a commit of format 1 did not store enough.
	Conflict *Conflict
}

// firstDraftSeq is where a replay starts to number the entries that it may or may not store.
const firstDraftSeq = 1 << 60

// Replay tells an entity its standing events again, in turn, and stores what comes out
// otherwise than before. It serves a late write, whose editor adds events of its own
// on the way, and a revert. One Replay takes one entity after another.
type Replay struct {
	// From is the turn at which the replay of the entity started.
	From Turn
	// Obstacles are its events that could not be applied.
	Obstacles []Obstacle

	past   *Past
	entity *Entity
	whole  []Record // the current records
	story  story
	events []event // still to come
	dumps  []Dump  // likewise
	loader Loader

	out    *Log
	draft  Log
	stored []*Record // the current records from the recorded time of From on
	retold []*Record // the same, as they come out now
	kept   []*Record // the skipped rows of the editor's own
	buffer struct {
		events  []event
		records []Record
		dumps   []Dump
	}
}

// Begin sets an entity back to a turn, or to an earlier one if a commit that comes back needs
// that. Its window must be its whole history, with all its other records aside.
func (r *Replay) Begin(past *Past, e *Entity, from Turn) {
	r.past, r.entity, r.dumps, r.Obstacles = past, e, past.Dumps, r.Obstacles[:0]
	r.whole = e.Records
	r.story.load(e.Records, e.Aside)
	r.buffer.events = r.story.events(r.buffer.events[:0], past)
	first := slices.IndexFunc(r.buffer.events, func(e event) bool {
		return !e.Before(from) || past.IsAltered != nil && past.IsAltered(e.Commit)
	})
	r.From, r.events = from, nil
	if first >= 0 {
		r.events = r.buffer.events[first:]
		r.From = from.Earlier(r.events[0].Turn)
	}

	r.stored, r.retold, r.kept = r.stored[:0], r.retold[:0], r.kept[:0]
	for _, record := range r.story.current(past.Standing) {
		if record.Recorded >= r.From.Recorded {
			r.stored = append(r.stored, record)
		}
		if record.Recorded == r.From.Recorded && record.turn().Before(r.From) {
			r.retold = append(r.retold, record)
		}
	}
	earlier := slices.DeleteFunc(append(r.buffer.records[:0], e.Records...), func(record Record) bool { return !record.turn().Before(r.From) })
	e.Load(earlier, instant.First)
	r.out, r.draft = e.Log, Log{Entries: r.draft.Entries[:0], NextSeq: firstDraftSeq, Part: e.Log.Part}
	e.Aside, e.Dumps, e.Log, e.replay = r.story.records, r.buffer.dumps[:0], &r.draft, r
	e.LatestRecorded = min(e.LatestRecorded, r.From.Recorded)
	r.learnDumps(r.From)
}

// learnDumps lets the entity know the dumps before a turn.
func (r *Replay) learnDumps(before Turn) {
	e := r.entity
	for ; len(r.dumps) > 0 && r.dumps[0].Turn().Before(before); r.dumps = r.dumps[1:] {
		later := dumpsFrom(e.Dumps, r.dumps[0].Valid)
		if len(later) == 0 || later[0].Valid != r.dumps[0].Valid {
			e.Dumps = slices.Insert(e.Dumps, len(e.Dumps)-len(later), r.dumps[0])
		}
	}
	e.line.dumps = e.Dumps
}

func (r *Replay) catchUp(recorded instant.Time) {
	e := r.entity
	e.replay = nil // the loader asks too
	ownPart := r.draft.Part
	for ; len(r.events) > 0 && r.events[0].Recorded <= recorded; r.events = r.events[1:] {
		next := &r.events[0]
		r.absorb()
		r.learnDumps(next.Turn)
		r.draft.Event, r.draft.Part, r.draft.Repair = next.Commit, next.Part, false
		r.tell(next)
		r.absorb()
		r.draft.Event, r.draft.Part, r.draft.Repair = 0, ownPart, false
		r.learnDumps(Turn{next.Recorded, next.Commit, next.Part + 1})
	}
	e.replay = r
}

// absorb moves the drafted entries into the window, where a later write would have found them.
func (r *Replay) absorb() {
	e := r.entity
	if len(r.draft.Entries) == 0 {
		return
	}
	drafted := make([]Record, 0, len(r.draft.Entries))
	for _, entry := range r.draft.Entries {
		record := Record{Commit: r.past.Commit, Entry: entry}
		if entry.Mark == Skipped {
			r.kept = append(r.kept, &record)
			continue
		}
		drafted = append(drafted, record)
		r.retold = append(r.retold, &drafted[len(drafted)-1])
		if entry.Change.isRepeat() {
			e.line.noteSeq(&entry)
		}
	}
	r.draft.Entries = r.draft.Entries[:0]
	e.Records, e.sorted = mergeRecords(e.Records, slices.SortedFunc(slices.Values(drafted), compareRecords)), e.sorted[:0]
}

// noteSeq gives a change the seq that it would have been restored from.
func (t *Timeline) noteSeq(e *Entry) {
	changes := t.inForce(e.Valid).changes
	if i := slices.IndexFunc(changes, func(c change) bool { return c.seq == 0 && c.Change == e.Change }); i >= 0 {
		changes[i].seq = e.Seq
	}
}

// tell applies a stored event, or notes why it cannot and leaves it out.
func (r *Replay) tell(e *event) {
	tell := r.tellCommand
	if e.load != nil {
		tell = r.tellLoad
	}
	if err := tell(e); err != nil {
		conflict, _ := errors.AsType[*Conflict](err)
		r.Obstacles = append(r.Obstacles, Obstacle{e.Commit, conflict})
		r.draft.Entries, r.entity.restored = r.draft.Entries[:0], false
	}
}

var errNotStored = errors.New("not enough was stored")

func (r *Replay) tellLoad(e *event) error {
	load, rows := e.load.Load, e.rows
	if e.releases != nil {
		load.Releases, rows = e.releases, r.story.rowsOfRelease(e, r.past.Standing)
	}
	if i := slices.IndexFunc(e.told, func(r *Record) bool { return r.Origin.Line == WholeFile }); i >= 0 && load.Shape.IsVintage() {
		load.Releases = []Release{{Recorded: e.Recorded, Origin: e.told[i].Origin}} // its retractions are worked out anew
	}
	if r.story.hidesRow(e, r.entity.Dumps) {
		return errNotStored
	}
	l := &r.loader
	l.Load, l.isReplay, l.Replaced = &load, true, func(doc.Object) {}
	l.PerRelease = slices.Grow(l.PerRelease[:0], len(load.Releases))[:len(load.Releases)]
	return l.Apply(r.entity, rows)
}

func (r *Replay) tellCommand(e *event) error {
	steps, firstRewrite := stepsOf(e.told)
	if steps == nil {
		command := r.past.Command(e.Commit)
		if steps = r.story.inferSteps(e, command, r.past.Standing); steps == nil {
			return errNotStored
		}
		if command.IsRepair {
			firstRewrite = 1 + slices.MaxFunc(steps, func(a, b Step) int { return cmp.Compare(a.Index, b.Index) }).Index
		}
	}
	line := r.entity.Timeline()
	if err := r.checkInputs(e, steps, line); err != nil {
		return err
	}
	if err := line.ApplyAll(steps); err != nil {
		return err
	}
	for _, step := range steps {
		if step.Change.Kind != Patch || !line.startsWithPatch(step.At) || !line.existedBefore(step.At) {
			continue
		}
		then := r.past.Standing.upTo(e.told[len(e.told)-1].Seq)
		if !r.story.timelineThen(then, e.Recorded).startsWithPatch(step.At) { // or it was meant to stand by itself
			return &Conflict{LeavesFragment, step, step.At}
		}
	}
	r.draft.Repair, r.draft.NextRewrite = firstRewrite > 0, firstRewrite
	line.Settle(&r.draft, e.Recorded)
	return nil
}

// checkInputs refuses a step that was computed from other values than a timeline now has.
// With 900 mistyped as 9000 and then doubled, a revert of the typo would leave 18000.
func (r *Replay) checkInputs(e *event, steps []Step, line *Timeline) error {
	for _, step := range steps {
		if step.Reads == "" {
			continue
		}
		then := r.past.Standing.upTo(e.told[0].Seq - 1)
		was, is := r.story.timelineThen(then, e.Recorded).stateAt(step.At), line.stateAt(step.At)
		if step.Reads != WholeState {
			was, is = was.Restrict(step.Reads), is.Restrict(step.Reads)
		}
		if was != is {
			return &Conflict{OtherInput, step, step.At}
		}
	}
	return nil
}

// Finish applies the remaining events, and logs what makes the stored history the new one.
// It returns how many rows it stores that their loads had only repeated.
func (r *Replay) Finish() (repeats int64) {
	e := r.entity
	r.catchUp(instant.Forever)
	r.absorb()
	r.checkFormat1()
	r.buffer.records, r.buffer.dumps = e.Records, e.Dumps
	e.Log, e.replay = r.out, nil
	for _, skipped := range r.kept {
		e.Log.append(&skipped.Entry, skipped.Recorded)
	}
	return e.Log.rewrite(r.stored, r.retold)
}

// checkFormat1 notes the first log that may have skipped a row which now counts.
func (r *Replay) checkFormat1() {
	if len(r.past.Loads) == 0 || !r.past.Loads[0].IsFormat1 {
		return
	}
	var altered []*Record
	for i := range r.story.records {
		if record := &r.story.records[i]; r.past.IsAltered != nil && record.isStatement() && r.past.IsAltered(record.Commit) {
			altered = append(altered, record)
		}
	}
	for _, record := range r.retold {
		if record.EventCommit() == r.past.Commit && record.isStatement() {
			altered = append(altered, record)
		}
	}
	for i := range r.past.Loads {
		if load := &r.past.Loads[i]; r.story.isUnsure(load, altered) {
			r.Obstacles = append(r.Obstacles, Obstacle{Commit: load.Commit})
		}
	}
}

// Sources returns what a projection needs to follow the replay: the records that were
// recorded before it began, in the order of the query rule, and the new history from then on.
func (r *Replay) Sources() (earlier []Record, later []Entry) {
	for _, record := range r.entity.Records {
		if record.Recorded < r.From.Recorded {
			earlier = append(earlier, record)
		}
	}
	for _, record := range r.retold {
		entry := record.Entry
		if record.Seq < firstDraftSeq {
			entry.Event = record.EventCommit()
		}
		later = append(later, entry)
	}
	return earlier, later
}
