package timeline

import (
	"cmp"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Reviser brings the entries of a linked projection in line with a joined timeline, whatever made them differ.
//
// It drafts the entries that the results call for, and stores those that are missing. Such a
// projection has a point exactly where its result changes, so its rows, with their valid and
// recorded times, do not depend on the order in which the register learned things.
type Reviser struct {
	Standing *Standing
	// Commit is the one being made, and EventType its event type.
	Commit    int64
	EventType string
	// IsNewVersion makes every snapshot an upend.
	IsNewVersion bool
	// Compare, if set, hears each result, and what the stored snapshots answered in its place.
	Compare func(p *JoinedPoint, from, to doc.Object)

	region         Region
	line, past     Timeline
	refs           []Ref
	current, aside []Record
	stored         []*Entry // the current ones, as they were recorded
	shadows        Shadows
	draft          Log
	seqs           []int64 // that each entry of the draft has or gets
}

// Revise logs what the projection lacks of the results for the points that [Join.Run] visited.
// Stored is what [Standing.ForRevision] chose.
func (r *Reviser) Revise(log *Log, stored []Record, region Region, points []JoinedPoint, results []doc.Object) {
	r.reset(stored, region)
	earlier, later := cutBefore(r.stored, region.Recorded)
	r.restore(earlier)
	for recorded := region.Recorded; recorded != instant.Forever; {
		var was []*Entry
		was, later = cutBefore(later, recorded+1)
		count := 0
		for count < len(points) && points[count].Recorded == recorded {
			count++
		}
		r.reviseAt(log, recorded, was, points[:count], results[:count])
		points, results, recorded = points[count:], results[count:], instant.Forever
		if len(points) > 0 {
			recorded = points[0].Recorded
		}
		if len(later) > 0 {
			recorded = min(recorded, later[0].Recorded)
		}
	}
	log.Event = 0
	r.shadows.Cover(log, r.current, r.aside, r.Standing, region.Recorded)
}

func (r *Reviser) reset(stored []Record, region Region) {
	r.region, r.refs, r.current, r.aside, r.stored, r.seqs = region, r.refs[:0], r.current[:0], r.aside[:0], r.stored[:0], r.seqs[:0]
	r.draft = Log{Entries: r.draft.Entries[:0], NextSeq: firstDraftSeq, Repair: r.IsNewVersion}
	r.line.Reset(nil)
	r.past.Reset(nil)
	for i := range stored {
		r.refs = append(r.refs, stored[i].RefAt(Address{}))
	}
	for i := range stored {
		if r.Standing.IsCurrent(r.refs, &r.refs[i]) {
			r.current, r.stored = append(r.current, stored[i]), append(r.stored, &stored[i].Entry)
		} else {
			r.aside = append(r.aside, stored[i])
		}
	}
	sortEntries(r.stored)
}

// cutBefore splits entries, in the order in which they were recorded, at a recorded time.
func cutBefore(entries []*Entry, recorded instant.Time) (before, rest []*Entry) {
	i, _ := slices.BinarySearchFunc(entries, recorded, func(e *Entry, t instant.Time) int { return cmp.Compare(e.Recorded, t) })
	return entries[:i], entries[i:]
}

// restore takes entries as they are. Those before the region become points, which keep their results.
func (r *Reviser) restore(entries []*Entry) {
	r.line.restore(entries)
	for _, e := range entries {
		if e.Valid >= r.region.Valid {
			continue
		}
		n := r.line.nodeAt(e.Valid)
		n.markedGone = false
		if e.IsSnapshot() {
			r.line.setState(n, e.State)
		}
	}
}

// reviseAt deals with one recorded time, at which the projection has some entries.
func (r *Reviser) reviseAt(log *Log, recorded instant.Time, was []*Entry, points []JoinedPoint, results []doc.Object) {
	if r.Compare != nil {
		r.past.restore(was)
		for i := range points {
			r.Compare(&points[i], r.past.Answer(points[i].Valid), results[i])
		}
	}
	slices.SortStableFunc(was, func(a, b *Entry) int { return cmp.Compare(a.Valid, b.Valid) })
	first, _ := slices.BinarySearchFunc(was, r.region.Valid, entryAt)
	outside, was := was[:first], was[first:]
	r.restore(outside)
	wanted := r.draftAt(recorded, points, results)
	if !canOverlay(wanted, was) {
		log.Event, was = 0, nil
		log.append(&Entry{Valid: instant.First, Mark: Supersedes}, recorded)
		for _, e := range outside {
			again := *e
			log.Event = r.storedEvent(e)
			log.append(&again, recorded)
		}
	}
	for i := range wanted {
		e := &wanted[i]
		end, _ := slices.BinarySearchFunc(was, e.Valid+1, entryAt)
		if end > 0 && was[end-1].saysSame(e) {
			r.seqs = append(r.seqs, was[end-1].Seq)
			continue
		}
		if e.PreviousSeq >= firstDraftSeq {
			e.PreviousSeq = r.seqs[e.PreviousSeq-firstDraftSeq]
		}
		log.Event = r.eventBehind(e.Valid, points)
		r.seqs = append(r.seqs, log.append(e, recorded).Seq)
	}
}

func entryAt(e *Entry, valid instant.Time) int { return cmp.Compare(e.Valid, valid) }

// draftAt returns, by valid time, the entries that the results of one recorded time call for.
func (r *Reviser) draftAt(recorded instant.Time, points []JoinedPoint, results []doc.Object) []Entry {
	t := &r.line
	for i := range points {
		p := &points[i]
		step := Step{Verb: Recreate, At: p.Valid, Origin: p.Cause.origin, Change: Change{EventType: r.EventType}}
		if p.Cause.Valid == p.Valid {
			step.Verb = p.Cause.operation.verb()
		}
		n := t.nodeAt(p.Valid)
		t.steps = append(t.steps, step)
		n.step = len(t.steps)
		t.setState(n, results[i])
	}
	t.evaluate()
	for _, n := range t.evaluated {
		i, _ := t.find(n.at)
		n.followsGone = n.at >= r.region.Valid && n.state == t.before(i).state
	}
	r.draft.Entries, r.draft.NextRewrite = r.draft.Entries[:0], 1
	t.Settle(&r.draft, recorded)
	return r.draft.Entries
}

// canOverlay reports whether new entries can take the place of all the stored ones of their recorded
// time, just by their later seqs. Both are sorted by valid time.
func canOverlay(wanted []Entry, stored []*Entry) bool {
	for _, e := range stored {
		i, found := slices.BinarySearchFunc(wanted, e.Valid, func(w Entry, at instant.Time) int { return cmp.Compare(w.Valid, at) })
		if !found || e.IsSnapshot() && !wanted[i].IsSnapshot() {
			return false
		}
	}
	return true
}

func (e *Entry) saysSame(other *Entry) bool {
	return e.Valid == other.Valid && e.IsSnapshot() == other.IsSnapshot() && e.State == other.State && e.Mark == other.Mark
}

// eventBehind returns the [Entry.Event] for an entry at a valid time: that of the last point up to there.
func (r *Reviser) eventBehind(valid instant.Time, points []JoinedPoint) int64 {
	end, _ := slices.BinarySearchFunc(points, valid+1, func(p JoinedPoint, at instant.Time) int { return cmp.Compare(p.Valid, at) })
	if len(points) == 0 {
		return 0
	}
	return r.unlessOwn(points[max(end, 1)-1].Cause.event)
}

// storedEvent returns the [Entry.Event] for a copy of one of the current entries.
func (r *Reviser) storedEvent(e *Entry) int64 {
	i, _ := slices.BinarySearchFunc(r.current, Record{Entry: *e}, compareRecords)
	return r.unlessOwn(r.current[i].EventCommit())
}

func (r *Reviser) unlessOwn(commit int64) int64 {
	if commit == r.Commit {
		return 0
	}
	return commit
}
