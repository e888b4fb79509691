package timeline

import (
	"cmp"
	"slices"
	"sort"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Row is a row of an import.
type Row struct {
	Valid, Recorded instant.Time
	HasRecorded     bool // the file or a flag gave that time
	Implied         bool // it is the end that a version's TO implies, and no row of its own
	Change          Change
	Origin          Origin
}

// Shape is what the rows of a file amount to.
type Shape uint8

// The shapes.
const (
	ChangeLog Shape = iota // events or periods, each by itself
	FullDump               // every entity, at one valid time
	Vintages               // every timeline, at each of some recorded times
)

// Load is what the rows of an import have in common.
type Load struct {
	Shape     Shape
	Valid     instant.Time   // of a dump
	Releases  []instant.Time // the recorded times of a dump or of vintages, in order
	EventType string
}

// ReleaseTally counts the entities that a dump or a vintage found, and those that it took something from.
type ReleaseTally struct{ Present, Ended int64 }

// Loader applies the rows of an import to entities, on one goroutine.
type Loader struct {
	*Load
	// TooLate is told of a row that was recorded before the entity's latest event, and says something new.
	TooLate func(*Row)
	// Replaced is told of each state that a row takes the place of.
	Replaced func(doc.Object)

	Skipped int64
	Tallies []ReleaseTally // one for each release

	entity *Entity
	// lastSkipped no longer counts as skipped if the end that its row implies is applied.
	lastSkipped Origin
	pastEntries []*Entry // those not yet in the past of the entity
	hasPast     bool
}

// Earliest returns the first valid time that a load needs of an entity, given the
// earliest times among its rows.
func (l *Load) Earliest(valid, recorded, latestRecorded instant.Time) instant.Time {
	if l.Shape == FullDump {
		valid, recorded = l.Valid, l.Releases[0]
	}
	if l.Shape == Vintages || recorded < latestRecorded { // which is compared with the timeline as it was then
		return instant.First
	}
	return valid
}

// Apply applies an entity's rows, which are sorted by recorded and then valid time.
func (l *Loader) Apply(e *Entity, rows []*Row) error {
	l.entity, l.hasPast = e, false
	e.Log.Entries = slices.Grow(e.Log.Entries, len(rows))
	switch l.Shape {
	case FullDump:
		return l.applyDump(rows)
	case Vintages:
		return l.applyVintages(rows)
	}
	for group := range Runs(rows, func(r *Row) instant.Time { return r.Recorded }) {
		for _, r := range group {
			if l.isRetry(r) || l.isInPast(r) {
				l.skip(r)
			} else if err := l.apply(r); err != nil {
				return err
			}
		}
		if e.restored {
			e.line.Settle(e.Log, group[0].Recorded)
		}
	}
	return nil
}

// applyDump gives an entity its row of the dump, or an end if it has none.
func (l *Loader) applyDump(rows []*Row) error {
	r := &Row{Valid: l.Valid, Recorded: l.Releases[0], Change: Change{Kind: End, EventType: l.EventType}}
	if len(rows) > 0 {
		r = rows[0]
	}
	r.Change.Source = Dumped
	line, tally := l.entity.Timeline(), &l.Tallies[0]
	before := line.Answer(r.Valid)
	l.Replaced(before)
	if before.Exists() {
		tally.Present++
	}
	_, isRedump := FindDump(l.entity.Dumps, r.Valid)
	isImplied := line.implies(r.Valid, r.Change.Data)
	if isRedump && isImplied || l.isRetry(r) || l.isInPast(r) || isImplied {
		l.skip(r)
		return nil
	}
	if before.Exists() && len(rows) == 0 {
		tally.Ended++
	}
	err := l.apply(r)
	line.Settle(l.entity.Log, r.Recorded)
	return err
}

// applyVintages makes an entity's points those of each vintage in turn.
func (l *Loader) applyVintages(rows []*Row) error {
	for i, recorded := range l.Releases {
		n := sort.Search(len(rows), func(n int) bool { return rows[n].Recorded > recorded })
		if err := l.applyVintage(rows[:n], recorded, &l.Tallies[i]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (l *Loader) applyVintage(rows []*Row, recorded instant.Time, tally *ReleaseTally) error {
	isPast, line := recorded < l.entity.LatestRecorded, l.entity.Timeline()
	if isPast {
		line = l.asRecorded(recorded)
	}
	points := line.Points()
	if len(points) > 0 {
		tally.Present++
	}
	lacking := slices.DeleteFunc(points, func(at instant.Time) bool {
		_, found := slices.BinarySearchFunc(rows, at, func(r *Row, at instant.Time) int { return cmp.Compare(r.Valid, at) })
		return found
	})
	if len(lacking) > 0 && !isPast {
		tally.Ended++
	}
	for _, at := range lacking {
		retraction := &Row{Valid: at, Recorded: recorded, Change: Change{Kind: Retract, EventType: l.EventType}}
		if isPast {
			l.TooLate(retraction)
		} else if err := l.apply(retraction); err != nil {
			return err
		}
	}
	for _, r := range rows {
		l.Replaced(line.Answer(r.Valid))
		if r.HasRecorded && l.isRetry(r) || l.isInPast(r) || line.lastSays(r.Valid, &r.Change) {
			l.skip(r)
		} else if err := l.apply(r); err != nil {
			return err
		}
	}
	l.entity.Timeline().Settle(l.entity.Log, recorded)
	return nil
}

func (l *Loader) skip(r *Row) {
	if r.Origin.Line > 0 && !r.Implied {
		l.Skipped++
		l.lastSkipped = r.Origin
	}
}

func (l *Loader) apply(r *Row) error {
	line := l.entity.Timeline()
	if r.Implied && r.Origin == l.lastSkipped {
		l.Skipped--
	}
	if r.Change.Kind == Replace && l.Shape == ChangeLog {
		l.Replaced(line.Answer(r.Valid))
	}
	step := Step{Verb: Recreate, At: r.Valid, Change: r.Change, Origin: r.Origin}
	if r.Change.Kind != Retract {
		step.Verb = line.verbFor(r.Valid)
	}
	return line.apply(step)
}

// isRetry reports whether a row equals the last one that was imported for its
// valid time and, if it has one, its recorded time. What was done to the point
// since then is not to be undone.
func (l *Loader) isRetry(r *Row) bool {
	if len(l.entity.Records) == 0 {
		return false
	}
	earlier := l.entity.at(r.Valid)
	from := sort.Search(len(earlier), func(i int) bool { return earlier[i].Recorded >= r.Recorded })
	to := sort.Search(len(earlier), func(i int) bool { return earlier[i].Recorded > r.Recorded })
	switch {
	case r.Change.Source == Dumped:
		// A dump stores no row that it repeats, so its row may bear an earlier time.
		return equalsLastRow(earlier, r) || equalsLastRow(earlier[:to], r)
	case r.HasRecorded:
		return equalsLastRow(earlier[from:to], r)
	}
	return equalsLastRow(earlier, r)
}

func equalsLastRow(records []Record, r *Row) bool {
	for i := len(records) - 1; i >= 0; i-- {
		if c := &records[i].Change; c.Source == r.Change.Source && c.Kind != Retract {
			return r.Implied || c.SaysSame(&r.Change)
		}
	}
	return false
}

// isInPast reports whether a row was recorded before the entity's latest event.
// It is then too late for it, which is a conflict unless it tells nothing new.
func (l *Loader) isInPast(r *Row) bool {
	if r.Recorded >= l.entity.LatestRecorded {
		return false
	}
	past := l.asRecorded(r.Recorded)
	state := past.Answer(r.Valid)
	dump, isDump := FindDump(l.entity.Dumps, r.Valid)
	if !past.says(r.Valid, &r.Change) && (!isDump || dump.Recorded > r.Recorded || r.Change.Apply(state) != state) {
		l.TooLate(r)
	}
	return true
}

// asRecorded returns the entity's timeline as it was at a recorded time. For one
// entity, those times must not go back.
func (l *Loader) asRecorded(recorded instant.Time) *Timeline {
	if !l.hasPast {
		l.entity.past.Reset(nil)
		l.pastEntries, l.hasPast = l.entity.InOrder(), true
	}
	l.pastEntries = l.entity.past.restoreUntil(l.pastEntries, recorded)
	return &l.entity.past
}
