package timeline_test

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// register stands in for the store. It holds one entity, of a type with at most one projection.
type register struct {
	t   *testing.T
	out *strings.Builder

	ofType, projected stream
	keeps             []string // the fields that the projection keeps, or nil
	lastSeqs          []int64  // of each commit
	reverts           []timeline.Revert
	standing          timeline.Standing
}

// stream is records in the order of the query rule.
type stream []timeline.Record

func (s stream) refs() []timeline.Ref {
	refs := make([]timeline.Ref, len(s))
	for i := range s {
		refs[i] = s[i].RefAt(timeline.Address{Low: uint64(i)})
	}
	return refs
}

func (s stream) at(ref *timeline.Ref) timeline.Record { return s[ref.Address.Low] }

func (s stream) where(keep func(*timeline.Record) bool) stream {
	return slices.DeleteFunc(slices.Clone(s), func(r timeline.Record) bool { return !keep(&r) })
}

func madeBy(commit int64) func(*timeline.Record) bool {
	return func(r *timeline.Record) bool { return r.Commit == commit }
}

func (s stream) sort() {
	slices.SortFunc(s, func(a, b timeline.Record) int { return timeline.CompareRefs(a.RefAt(a.Address), b.RefAt(b.Address)) })
}

func (s stream) window(start instant.Time) *timeline.Window {
	var records []timeline.Record
	timeline.InWindow(s.refs(), start, func(ref *timeline.Ref) { records = append(records, s.at(ref)) })
	w := new(timeline.Window)
	w.Load(records, start)
	return w
}

// stands returns the current records.
func (r *register) stands(s stream) (current stream) {
	for _, ref := range r.standing.Current(s.refs()) {
		current = append(current, s.at(&ref))
	}
	return current
}

// aside returns the others.
func (r *register) aside(s stream) stream {
	current := r.stands(s)
	return s.where(func(record *timeline.Record) bool {
		return !slices.ContainsFunc(current, func(c timeline.Record) bool { return c.Seq == record.Seq })
	})
}

func (r *register) head() int64 { return int64(len(r.lastSeqs)) }

func (r *register) madeAt(commit int64) instant.Time {
	return r.time(strconv.FormatInt(2100+commit, 10))
}

// outcome is what a write adds to the type and to its projection, or why it is refused.
type outcome struct {
	ofType, projected []timeline.Entry
	refusal           string
}

// write commits what edit logs, which needs the entity from a valid time on.
func (r *register) write(from instant.Time, edit func(*timeline.Window, *timeline.Log) error) {
	got := r.try(timeline.WindowStart(r.stands(r.ofType).refs(), from), edit)
	want := r.try(instant.First, edit)
	if got.refusal != want.refusal || !reflect.DeepEqual(got.ofType, want.ofType) || !slices.Equal(got.projected, want.projected) {
		r.t.Errorf("commit %d through a window:\n%+v\non the whole history:\n%+v", r.head()+1, got, want)
	}
	if got.refusal != "" {
		r.printf("%s", got.refusal)
		return
	}
	r.commit(r.covered(got, instant.First))
}

// covered adds the echoes that the type needs.
func (r *register) covered(o outcome, from instant.Time) outcome {
	if len(o.projected) > 0 { // scripts with a projection replay nothing
		return o
	}
	log := timeline.Log{Entries: o.ofType, NextSeq: r.standing.LastSeq + 1 + int64(len(o.ofType))}
	new(timeline.Shadows).Cover(&log, r.stands(r.ofType), r.aside(r.ofType), &r.standing, from)
	return outcome{ofType: log.Entries}
}

// replay commits what an edit and the events after it come to. It reports false if they are refused.
func (r *register) replay(from timeline.Turn, isAltered func(int64) bool, edit func(*timeline.Window, *timeline.Log) error) bool {
	past := &timeline.Past{Standing: &r.standing, Commit: r.head() + 1, IsAltered: isAltered}
	log := timeline.Log{NextSeq: r.standing.LastSeq + 1}
	e := timeline.Entity{Log: &log}
	e.Load(r.stands(r.ofType), instant.First)
	e.Aside = r.aside(r.ofType)
	var replay timeline.Replay
	replay.Begin(past, &e, from.Earlier(past.FirstAltered(r.ofType)))
	if edit != nil {
		e.CatchUp(from.Recorded)
		if err := edit(&e.Window, e.Log); err != nil {
			r.printf("%s", showRefusal(err))
			return false
		}
	}
	replay.Finish()
	for _, obstacle := range replay.Obstacles {
		r.printf("commit %d is in the way: %s", obstacle.Commit, showRefusal(obstacle.Conflict))
	}
	if len(replay.Obstacles) == 0 {
		r.commit(r.covered(outcome{ofType: log.Entries}, replay.From.Recorded))
	}
	return len(replay.Obstacles) == 0
}

func (r *register) try(start instant.Time, edit func(*timeline.Window, *timeline.Log) error) outcome {
	w := r.stands(r.ofType).window(start)
	log := timeline.Log{NextSeq: r.standing.LastSeq + 1}
	if err := edit(w, &log); err != nil {
		return outcome{refusal: showRefusal(err)}
	}
	projected := timeline.Log{NextSeq: log.NextSeq}
	if r.keeps != nil {
		var sources []*timeline.Entry
		for i := range log.Entries {
			sources = append(sources, &log.Entries[i])
		}
		r.stands(r.projected).window(start).Project(&projected, w.Records, sources, r.results(sources), func(int64, int) string { return "" })
	}
	return outcome{ofType: log.Entries, projected: projected.Entries}
}

func showRefusal(err error) string {
	conflict, ok := errors.AsType[*timeline.Conflict](err)
	if !ok {
		return "invalid: " + err.Error()
	}
	return "conflict: " + map[timeline.Reason]string{
		timeline.RewritesPast:   "rewrites the past up to ",
		timeline.NoPoint:        "no point at ",
		timeline.MovesExpiring:  "moves a change that holds until ",
		timeline.MovesOverEnd:   "a move and an end meet at ",
		timeline.LeavesFragment: "leaves a fragment at ",
	}[conflict.Reason] + showTime(conflict.At)
}

func (r *register) commit(o outcome) {
	no := r.head() + 1
	record := func(e timeline.Entry) timeline.Record {
		r.standing.LastSeq = e.Seq
		return timeline.Record{Commit: no, Projected: r.madeAt(no), Entry: e}
	}
	for _, e := range o.ofType {
		r.ofType = append(r.ofType, record(e))
	}
	for _, e := range o.projected {
		r.projected = append(r.projected, record(e))
	}
	r.ofType.sort()
	r.projected.sort()
	r.lastSeqs = append(r.lastSeqs, r.standing.LastSeq)
	if _, err := new(timeline.Verifier).Verify(r.ofType, &r.standing, false); err != nil {
		r.t.Errorf("commit %d does not verify: %v", no, err)
	}
}

func (r *register) event(isRepair bool, lines ...string) {
	verbs := map[string]timeline.Verb{"register": timeline.Register, "amend": timeline.Amend, "recreate": timeline.Recreate}
	var steps []timeline.Step
	isLate := false
	from, recorded := instant.Forever, r.madeAt(r.head()+1)
	for i, line := range lines {
		a := r.parse(line)
		request := timeline.Request{
			Verb: verbs[a.words[0]], At: r.time(a.words[1]), Until: a.until, MoveTo: a.moveTo,
			HasData: a.data.Exists(), Replace: a.replace, End: a.end, Retract: a.retract,
		}
		if err := request.Check(func(key string) string { return "<" + key + ">" }); err != nil {
			r.printf("%s", showRefusal(err))
			return
		}
		change := timeline.Change{Kind: request.Kind(), Data: a.data, Until: a.until, EventType: a.event}
		steps = append(steps, timeline.Step{Verb: request.Verb, At: request.At, Change: change, MoveTo: a.moveTo, Index: i})
		from = min(from, request.At, cmp.Or(a.moveTo, instant.Forever))
		recorded, isLate = cmp.Or(a.recorded, recorded), a.late
	}
	edit := func(w *timeline.Window, log *timeline.Log) error {
		if err := w.Timeline().ApplyAll(steps); err != nil {
			return err
		}
		log.Repair, log.NextRewrite = isRepair, len(steps)
		w.Timeline().Settle(log, recorded)
		return nil
	}
	if isLate {
		r.replay(timeline.Turn{Recorded: recorded, Commit: r.head() + 1}, nil, edit)
	} else {
		r.write(from, edit)
	}
}

func (r *register) revert(a args) {
	before := *r
	from, to := r.number(a.words[0]), r.number(a.words[len(a.words)-1])
	seqsUpTo := append([]int64{0}, r.lastSeqs...)
	r.standing.LastSeq++ // a revert has a seq of its own
	r.reverts = append(r.reverts, timeline.Revert{
		Commit: r.head() + 1, Seq: r.standing.LastSeq, Projected: r.madeAt(r.head() + 1),
		From: from, To: to, FirstSeq: seqsUpTo[from-1] + 1, LastSeq: seqsUpTo[to],
	})
	r.standing = timeline.NewStanding(r.standing.LastSeq, r.reverts)
	isAltered := func(commit int64) bool { return before.standing.RevertedBy(commit) != r.standing.RevertedBy(commit) }
	if !r.replay(timeline.LastTurn, isAltered, nil) {
		*r = before
	}
}

// project also prints each answer that the new version changes.
func (r *register) project(a args) {
	isFirst := r.keeps == nil
	r.keeps = a.words
	sources := r.stands(r.ofType).window(instant.First).InOrder()
	log := timeline.Log{NextSeq: r.standing.LastSeq + 1}
	w := r.stands(r.projected).window(instant.First)
	w.Reproject(&log, sources, r.results(sources), "", func(source *timeline.Entry, from, to doc.Object) {
		if from != to && !isFirst {
			r.printf("%s as recorded in %s: %s becomes %s", showTime(source.Valid), showTime(source.Recorded), showState(from), showState(to))
		}
	})
	r.commit(outcome{projected: log.Entries})
}

func (r *register) results(sources []*timeline.Entry) []doc.Object {
	results := make([]doc.Object, len(sources))
	for i, source := range sources {
		results[i] = r.result(source.State)
	}
	return results
}

// result is the projection's program. It gives nothing for a state with none of its fields.
func (r *register) result(state doc.Object) (result doc.Object) {
	for _, name := range r.keeps {
		if value := state.Get(name); value != doc.Missing {
			result = result.Merge(doc.NewObject([]doc.Member{{Name: name, Value: value}}))
		}
	}
	return result
}

func (r *register) tamper(a args) {
	seq := r.number(a.words[0])
	e := &r.ofType[slices.IndexFunc(r.ofType, func(record timeline.Record) bool { return record.Seq == seq })]
	e.State = cmp.Or(a.data, e.State)
	e.PreviousSeq = cmp.Or(a.previous, e.PreviousSeq)
	e.Recorded = cmp.Or(a.recorded, e.Recorded)
	if a.drop {
		e.Operation, e.State = timeline.NoSnapshot, doc.Object{}
	} else if !e.IsSnapshot() {
		e.Operation = timeline.UpdateToAppend
	}
}
