package timeline

import (
	"slices"
	"sort"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Release is one dump or one vintage of a file.
type Release struct {
	Valid, Recorded instant.Time // Valid is None for a vintage
	// Commit is that of a standing release with the same times, or 0.
	Commit int64
	// Origin is that of the ends and retractions that it implies.
	Origin Origin
}

// ReleaseTally counts what a release found, and what it took away.
type ReleaseTally struct {
	Present, Ended    int64 // entities, and those that ended or lost points
	Points, Retracted int64 // of a vintage
	Emptied           int64 // entities of which a vintage retracted every point
	Applied           int64 // rows of a dump, and ends
}

// cut splits off the rows of a release, which come first.
func (release *Release) cut(rows []*Row) (own, rest []*Row) {
	n := sort.Search(len(rows), func(i int) bool {
		return rows[i].Recorded > release.Recorded || release.Valid != instant.None && rows[i].Valid > release.Valid
	})
	return rows[:n], rows[n:]
}

// applyDumps gives an entity its row of each dump, or an end where it has none.
func (l *Loader) applyDumps(rows []*Row) error {
	for i := range l.Releases {
		release := &l.Releases[i]
		own, rest := release.cut(rows)
		l.entity.CatchUp(release.Recorded)
		r := &l.lacking
		if len(own) > 0 {
			r, rows = own[0], rest
		} else {
			*r = Row{Valid: release.Valid, Recorded: release.Recorded, HasRecorded: release.Recorded != l.Now, Implied: true, Change: Change{Kind: End, EventType: l.EventType}}
			r.Origin = release.Origin
		}
		if err := l.applyDump(r, release, &l.PerRelease[i]); err != nil {
			return err
		}
		if i+1 == len(l.Releases) || l.Releases[i+1].Recorded != release.Recorded {
			l.settle(release.Recorded)
		}
	}
	return nil
}

func (l *Loader) applyDump(r *Row, release *Release, tally *ReleaseTally) error {
	e := l.entity
	line := e.Timeline()
	before := line.stateAt(r.Valid)
	r.Change.Source = Dumped
	l.Replaced(before)
	if before.Exists() {
		tally.Present++
	}
	l.respell(r, line)
	earlier, isRedump := FindDump(e.Dumps, r.Valid)
	mayBeImplied := r.Recorded >= e.LatestRecorded
	if isRedump { // a row that has caught up with an amendment is new, though it changes nothing
		mayBeImplied = e.snapshotBy(r.Valid, earlier.Turn()).State == r.Change.Data
	}
	if mayBeImplied && line.implies(r.Valid, r.Change.Data) {
		l.skip(r)
		return nil
	}
	var undone int64
	if !isRedump && r.Change.Data.Exists() && len(l.HandSeqs) > 0 {
		undone = line.undoneAmendments(r.Valid-1, r.Change.Data)
	}
	isApplied, err := l.offer(r, release.Commit)
	if isApplied {
		l.Overridden += undone
		tally.Applied++
	} else if l.stateAsRecorded(r) != r.Change.Data {
		l.keepSkipped(r)
	}
	if isApplied && before.Exists() && r.Implied {
		tally.Ended++
	}
	return err
}

// stateAsRecorded returns the state at both times of a row.
func (l *Loader) stateAsRecorded(r *Row) doc.Object {
	if r.Recorded < l.entity.LatestRecorded {
		return l.asRecorded(r.Recorded).Answer(r.Valid)
	}
	return l.entity.Timeline().stateAt(r.Valid)
}

// applyVintages makes an entity's points those of each vintage in turn.
func (l *Loader) applyVintages(rows []*Row) error {
	for i, release := range l.Releases {
		own, rest := release.cut(rows)
		rows = rest
		if len(own) == 0 && l.Shape == PartialVintages {
			continue
		}
		l.entity.CatchUp(release.Recorded)
		if len(own) == 0 && len(l.entity.Timeline().nodes) == 0 { // nothing has named the entity yet, so it keeps its dumps
			continue
		}
		if mention := l.mentionAt(release.Recorded); mention != nil && release.Recorded != l.Now {
			release.Commit = mention.EventCommit()
		}
		if err := l.applyVintage(own, &release, &l.PerRelease[i]); err != nil {
			return err
		}
		l.settle(release.Recorded)
		if l.Shape == PartialVintages {
			l.mention(&release)
		}
	}
	return nil
}

// mention notes that a partial vintage had the entity.
func (l *Loader) mention(release *Release) {
	mention := Change{Kind: Mention, Source: Imported, EventType: l.EventType}
	if release.Commit == 0 && release.Recorded >= l.entity.LatestRecorded {
		l.entity.Log.append(&Entry{Valid: instant.First, Change: mention}, release.Recorded)
	} else {
		l.noteSkipped(&Row{Valid: instant.First, Recorded: release.Recorded, HasRecorded: true, Change: mention})
	}
}

// mentionAt returns the record of a partial vintage that had the entity, and a recorded time.
func (l *Loader) mentionAt(recorded instant.Time) *Record {
	records := l.entity.at(instant.First)
	if i := slices.IndexFunc(records, func(r Record) bool { return r.Change.Kind == Mention && r.Recorded == recorded }); i >= 0 {
		return &records[i]
	}
	return nil
}

func (l *Loader) applyVintage(rows []*Row, release *Release, tally *ReleaseTally) error {
	line := l.knownAt(release.Recorded)
	points, retracted := line.Points(), int64(0)
	for _, at := range points {
		if rowAt(rows, at) != nil || !line.HasPoint(at) { // one that only held a repeat has gone with its origin
			continue
		}
		retraction := &Row{Valid: at, Recorded: release.Recorded, HasRecorded: release.Recorded != l.Now, Implied: true, Change: Change{Kind: Retract, Source: Imported, EventType: l.EventType}}
		retraction.Origin = release.Origin
		isApplied, err := l.offer(retraction, release.Commit)
		if err != nil {
			return err
		}
		if isApplied {
			retracted++
		} else if line.lastRow(at) != nil {
			l.keepSkipped(retraction)
		}
	}
	tally.count(int64(len(points)), retracted)
	for _, r := range rows {
		l.Replaced(line.Answer(r.Valid))
		r.nest(instant.First) // any period around it is of the same vintage
		if !line.lastSays(r.Valid, &r.Change) {
			l.respell(r, line)
		}
		if line.lastSays(r.Valid, &r.Change) {
			l.skip(r)
			continue
		}
		if l.repeatsImpliedDump(r, line) {
			l.skip(r)
			l.keepSkipped(r)
			continue
		}
		isApplied, err := l.offer(r, release.Commit)
		if err != nil {
			return err
		}
		if !isApplied {
			l.keepSkipped(r)
		}
	}
	return nil
}

// repeatsImpliedDump is [Timeline.lastSays] for a point that is not stored.
func (l *Loader) repeatsImpliedDump(r *Row, line *Timeline) bool {
	if _, isImplied := line.impliedDump(r.Valid, r.Valid); !isImplied {
		return false
	}
	said := l.entity.withImplied(r.Valid, line)
	isHeld := func(said Record) bool { return said.Change.Source == Held }
	return !slices.ContainsFunc(said, isHeld) && slices.ContainsFunc(said, func(said Record) bool { return said.Change.SaysSame(&r.Change) })
}

// count adds an entity that had some points before a vintage.
func (t *ReleaseTally) count(points, retracted int64) {
	t.Points, t.Retracted = t.Points+points, t.Retracted+retracted
	t.Present, t.Ended = t.Present+min(points, 1), t.Ended+min(retracted, 1)
	if retracted > 0 && retracted == points {
		t.Emptied++
	}
}
