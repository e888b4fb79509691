package write

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"asof/internal/extsort"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Reverted says what a revert did.
type Reverted struct {
	Ranges store.Ranges
	// Restored are the commits that count again, as their revert was reverted.
	Restored store.Ranges
	// Lifted and Reinstated describe the constraints, schemas and projections that go out of force, and come into it.
	Lifted, Reinstated []string
	Replayed
}

// Revert makes the register answer, from now on, as though some commits had never been made.
//
// It masks their entries, which is all it takes if nothing was written on top of
// them. Otherwise it replays the entities that they concern.
func (w *Writer) Revert(ctx context.Context, asked store.Ranges) (result Reverted, err error) {
	before := w.Tx.View
	if w.origin.Part > 1 {
		return result, fault.New(fault.Invalid, "a revert has to be the first write of its job").Hint("one revert takes any number of commits")
	}
	if result.Ranges, err = w.revertible(asked); err != nil {
		return result, err
	}
	if err := w.Tx.Revert(result.Ranges); err != nil {
		return result, err
	}
	if err := w.Tx.Flush(ctx); err != nil {
		return result, err
	}
	if result.Lifted, result.Reinstated, err = compareRules(before, w.Tx.View); err != nil {
		return result, err
	}
	r := &reverter{Writer: w, before: before, altered: map[int64]bool{}, types: map[string]*alteration{}}
	restored := r.findAltered(result.Ranges)
	result.Restored = store.RangesOf(restored)
	isOnTop, err := r.survey()
	switch {
	case err != nil:
		return result, err
	case len(r.types) == 0 && !r.hasRevert:
		return result, fault.New(fault.Conflict, "a commit that only adds or drops an index has nothing to revert").Try(fault.ChangeIndex)
	case isOnTop:
		return result, nil
	}
	if err := cmp.Or(r.checkNames(), r.checkEventIDs(restored)); err != nil {
		return result, err
	}
	for _, name := range slices.Sorted(maps.Keys(r.types)) {
		replayed, err := r.replayType(ctx, name, r.types[name])
		if err != nil {
			return result, err
		}
		result.Replayed = Replayed{result.Entities + replayed.Entities, result.Repeats + replayed.Repeats}
	}
	return result, nil
}

// RevertClosure returns the commits that have to be reverted along with some, whose revert has failed with obstacles.
func RevertClosure(ctx context.Context, db *store.DB, r Request, asked store.Ranges, obstacles *ObstaclesError) store.Ranges {
	r.DryRun = true
	for isBlocked := true; isBlocked; {
		asked = store.RangesOf(slices.AppendSeq(obstacles.Commits, asked.Commits()))
		_, err := Commit(ctx, db, r, func(w *Writer) error {
			_, err := w.Revert(ctx, asked)
			return err
		})
		obstacles, isBlocked = errors.AsType[*ObstaclesError](err)
		isBlocked = isBlocked && !slices.Contains(slices.Collect(asked.Commits()), obstacles.Commits[0])
	}
	return asked
}

// revertible returns the commits to revert. It passes over those that are
// reverted already and will stay so, unless that leaves none.
func (w *Writer) revertible(asked store.Ranges) (store.Ranges, error) {
	for _, r := range asked {
		if latest := w.before.Head.No; r.To > latest {
			return nil, fault.New(fault.NotFound, "there is no commit %d; the latest is %d", r.To, latest).Try(fault.SeeLog)
		}
	}
	var commits []int64
	for standing := w.Tx.Standing; ; {
		count := len(commits)
		for no := range asked.Commits() {
			if standing.RevertedBy(no) == 0 {
				commits = append(commits, no)
			}
		}
		if len(commits) == count {
			break
		}
		reverts := slices.Clone(w.Tx.Reverts)
		for _, r := range store.RangesOf(commits) {
			reverts = append(reverts, timeline.Revert{Commit: w.Tx.Pending.No, From: r.From, To: r.To})
		}
		standing = timeline.NewStanding(0, reverts) // under which others may have come back
	}
	if first := asked[0].From; len(commits) == 0 {
		return nil, fault.New(fault.Conflict, "commit %d was already reverted, by commit %d", first, w.Tx.RevertedBy(first))
	}
	return store.RangesOf(commits), nil
}

// reverter is a revert in progress.
type reverter struct {
	*Writer
	before    *store.View
	altered   map[int64]bool // the commits that go or come back
	hasRevert bool           // among them
	types     map[string]*alteration
}

// alteration is what a revert means for a type.
type alteration struct {
	commits map[int64]bool
	// from is where every entity has to be replayed from, or Forever if only those need a replay that have some of the seqs.
	from instant.Time
	seqs []seqRange
	// dropped are the projections that the revert takes away.
	dropped []*projection
	// streams are those that the commits wrote to, each with the first that did.
	streams map[string]int64
	// hasFields is set for those to which they brought a field or a form.
	hasFields map[string]bool
}

// seqRange is the entries of a stream in a range of seqs, or only those of them that are in some runs.
type seqRange struct {
	store.LogRange
	only timeline.SeqRuns
}

// findAltered returns the commits that come back.
func (r *reverter) findAltered(ranges store.Ranges) (restored []int64) {
	for no := range ranges.Commits() {
		r.altered[no] = true
	}
	for _, revert := range slices.Concat(r.before.Undone, r.Tx.Undone) {
		if r.before.RevertedBy(revert.Commit) == r.Tx.RevertedBy(revert.Commit) {
			continue
		}
		for no := revert.From; no <= revert.To; no++ {
			wasReverted, isReverted := r.before.RevertedBy(no) != 0, r.Tx.RevertedBy(no) != 0
			r.altered[no] = r.altered[no] || wasReverted != isReverted
			if wasReverted && !isReverted {
				restored = append(restored, no)
			}
		}
	}
	maps.DeleteFunc(r.altered, func(_ int64, isAltered bool) bool { return !isAltered })
	return restored
}

// survey finds the types that the revert concerns, and reports whether its commits lie on top of all that stands in them.
func (r *reverter) survey() (isOnTop bool, err error) {
	for _, no := range slices.Sorted(maps.Keys(r.altered)) {
		if err := r.surveyCommit(no); err != nil {
			return false, err
		}
	}
	isOnTop = !r.hasRevert
	for _, a := range r.types {
		for stream, first := range a.streams {
			later, err := r.Tx.Writers(stream, first, true)
			if err != nil {
				return false, err
			}
			isOnTop = isOnTop && len(later) == 0 && r.before.Masked.By(first) == 0
		}
	}
	return isOnTop, nil
}

func (r *reverter) surveyCommit(no int64) error {
	contents, contentsErr := r.Tx.ContentsOf(no)
	first, last, err := r.Tx.Seqs(store.Range{From: no, To: no})
	if err = cmp.Or(contentsErr, err); err != nil {
		return err
	}
	r.hasRevert = r.hasRevert || len(r.Tx.RangesOf(no)) > 0
	for _, write := range contents.Writes {
		a := r.alterationOf(write.Stream, no)
		a.streams[write.Stream] = cmp.Or(a.streams[write.Stream], no)
		a.seqs = append(a.seqs, seqRange{LogRange: store.LogRange{Stream: write.Stream, First: first, Last: last}})
	}
	for _, repeats := range contents.Repeats {
		runs, err := repeats.Runs()
		if err != nil {
			return err
		}
		if a := r.alterationOf(repeats.Type, no); len(runs) > 0 {
			a.seqs = append(a.seqs, seqRange{store.LogRange{Stream: repeats.Type, First: runs[0].First, Last: runs[len(runs)-1].Last}, runs})
		}
	}
	for _, d := range contents.Dumps {
		a := r.alterationOf(d.Type, no)
		a.from = min(a.from, d.Recorded)
	}
	for _, d := range contents.Definitions {
		switch d.Kind {
		case store.KindProjection:
			r.alterationOf(d.Type, no).from = instant.First
		case store.KindSchema: // which every entity has to meet
			a := r.alterationOf(d.Type, no)
			a.from = min(a.from, instant.Last)
		default:
		}
	}
	for _, f := range contents.Fields {
		r.alterationOf(f.Stream, no).hasFields[f.Stream] = true
	}
	return nil
}

// alterationOf returns that of the type to which a stream belonged in a commit.
func (r *reverter) alterationOf(stream string, commit int64) *alteration {
	typeName := stream
	for _, d := range r.Tx.AllDefinitions() {
		if d.Stream == stream && d.Commit <= commit && (d.Kind == store.KindType || d.Kind == store.KindProjection) {
			typeName = d.Type
		}
	}
	if r.types[typeName] == nil {
		r.types[typeName] = &alteration{commits: r.altered, from: instant.Forever, streams: map[string]int64{}, hasFields: map[string]bool{}}
	}
	return r.types[typeName]
}

// checkNames refuses to touch a stream whose name has passed to another.
func (r *reverter) checkNames() error {
	for typeName, a := range r.types {
		for _, s := range slices.Concat(r.before.Streams(), r.Tx.Streams()) {
			if _, isTouched := a.streams[s.Name]; isTouched && s.Type != typeName {
				return fault.New(fault.Conflict, "the name %s has since been given to another type or projection", fault.Quote(s.Name)).
					Hint("first revert the commits that use it now").Try(fault.SeeLog)
			}
		}
	}
	return nil
}

// checkEventIDs refuses to bring back an event whose id has been given to another.
func (r *reverter) checkEventIDs(restored []int64) error {
	for _, no := range restored {
		c, commitErr := r.Tx.Commit(no)
		contents, err := r.Tx.ContentsOf(no)
		if err = cmp.Or(commitErr, err); err == nil {
			err = r.checkEventID(no, c.EventID)
		}
		for i := 0; err == nil && i < len(contents.Parts); i++ {
			err = r.checkEventID(no, contents.Parts[i].EventID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reverter) checkEventID(commit int64, id string) error {
	others, err := r.Tx.Events(id)
	for _, other := range others {
		if other.No != commit && r.Tx.RevertedBy(other.No) == 0 {
			err := fault.New(fault.Conflict, "commit %d would come back, and commit %d has the same event id, %s", commit, other.No, fault.Quote(id))
			return &ObstaclesError{err, []int64{max(commit, other.No)}}
		}
	}
	return err
}

func (r *reverter) replayType(ctx context.Context, name string, a *alteration) (Replayed, error) {
	for _, s := range r.before.Streams() {
		if _, stays := r.Tx.Latest(store.KindProjection, s.Name); s.IsProjection() && s.Type == name && !stays && !r.Tx.IsLinked(s.Name) {
			a.dropped = append(a.dropped, &projection{name: s.Name})
		}
	}
	var ids extsort.Sorter
	defer ids.Close()
	p := &Pass{
		Type: name, revert: a, EveryEntity: a.from != instant.Forever,
		NewEditor: func() Editor { return func(*Task, *timeline.Entity) error { return nil } },
	}
	if !p.EveryEntity {
		if err := r.gatherIDs(ctx, a, &ids); err != nil {
			return Replayed{}, err
		}
		p.Entities = func(visit func(string, []string) error) error {
			return ids.DrainGroups(func(id string, _ []string) error { return visit(id, nil) })
		}
	}
	added, err := r.Run(ctx, p)
	if fault.KindOf(err) == fault.Invalid { // a state that a program or the schema does not take
		err = fault.New(fault.Conflict, "after the revert, %w", err).Hint("first correct the entity, or set a projection or schema that takes it")
	}
	if err != nil {
		return Replayed{}, err
	}
	return added.Replayed, r.restateCatalog(ctx, name, a, added.Entities > 0)
}

func (r *reverter) gatherIDs(ctx context.Context, a *alteration, ids *extsort.Sorter) error {
	for _, seqs := range a.seqs {
		var last string
		err := r.Tx.EachRecord(ctx, seqs.LogRange, func(_ string, record *timeline.Record) error {
			if record.ID == last || seqs.only != nil && !seqs.only.Has(record.Seq) {
				return nil
			}
			last = record.ID
			return ids.Add([]byte(last), nil)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
