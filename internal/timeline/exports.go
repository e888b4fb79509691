package timeline

import (
	"maps"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// An export that comes back is compared with what the register showed, and not with what it
// holds now. A cell that differs is a correction for the period of its row. All else stays as it is.

// Added is the [Row.Exported] of a row that someone has added to an export.
const Added = instant.First

// reading is a row of an export, compared with what one edition showed.
type reading struct {
	isShown bool
	state   doc.Object
	hasEnd  bool            // its _ended and _valid_until are as shown
	edited  map[string]bool // its other cells that are not
}

func (r *reading) isUnedited() bool { return r.hasEnd && len(r.edited) == 0 }

// correction is what a row of an export does, up to the next row of its entity.
type correction struct {
	reading
	// The edited cells are set up to setUntil, and carry forward like any amendment up to carriedUntil.
	setUntil, carriedUntil instant.Time
}

// applyExported applies a row of an export, whose entity's next row is at some time or Forever.
// It reports false for a row that this register has not exported.
func (l *Loader) applyExported(r *Row, next instant.Time) (isOwn bool, err error) {
	switch {
	case r.Recorded < l.entity.LatestRecorded:
		return false, nil
	case r.Exported == Added && r.Change.Data.Exists() && !r.Change.PeriodEnd.IsReal():
		added := reading{state: doc.Empty, edited: l.editedCells(r, doc.Empty)}
		return true, l.correct(r, correction{added, r.Valid + 1, next}, next)
	case r.Exported == Added || l.entity.IsNew && len(l.entity.Aside) == 0 && !l.IsTypeInDoubt:
		return false, nil
	}
	shown, refusal := l.identify(r)
	switch until := r.Change.PeriodEnd; {
	case refusal != nil:
		l.Refuse(*refusal)
		return true, nil
	case !shown.isShown:
		return false, nil
	case until == instant.None:
		return true, l.correct(r, correction{shown, l.edition().endOfRun(r, shown.state, next), next}, next)
	default:
		return true, l.correct(r, correction{shown, until, until}, next)
	}
}

// identify finds what a row showed when it was exported, and refuses it where that is in doubt.
func (l *Loader) identify(r *Row) (reading, *Refusal) {
	current := l.read(r, l.edition())
	if current.isUnedited() {
		return current, nil
	}
	wasShown, edited := false, slices.Sorted(maps.Keys(current.edited))
	for _, edition := range l.formerEditions() {
		former := l.read(r, edition)
		wasShown = wasShown || former.isShown
		if former.isUnedited() && !current.hasEnd {
			return former, nil
		}
		for _, name := range edited {
			if current.hasEnd && former.hasEnd && !former.edited[name] {
				return current, &Refusal{Cause: MayBeStale, Row: r, Field: name}
			}
		}
	}
	for _, name := range edited {
		if l.MayBeMangled(current.state.Get(name), r.Change.Data.Get(name)) {
			return current, &Refusal{Cause: MayBeMangled, Row: r, Field: name}
		}
	}
	switch {
	case l.isProjected(r, &current):
		return current, &Refusal{Cause: IsProjected, Row: r}
	case current.isShown && !current.hasEnd:
		return current, &Refusal{Cause: EditsEnd, Row: r}
	case !current.isShown && wasShown:
		return current, &Refusal{Cause: EditsGone, Row: r}
	case l.IsTypeInDoubt: // one job gives the same times to entities of several types
		return current, &Refusal{Cause: MayBeForeign, Row: r}
	case !current.isShown && l.edition().hasRowNear(r.Valid, r.Exported, l.TimeSlack):
		return current, &Refusal{Cause: RoundsTime, Row: r}
	}
	return current, nil
}

func (l *Loader) edition() *edition {
	if l.editions.current == nil {
		l.editions.current = newEdition(l.entity.Records)
	}
	return l.editions.current
}

func (l *Loader) formerEditions() []*edition {
	if e := l.entity; !l.editions.hasFormer {
		all := new(story)
		if e.replay != nil {
			all = &e.replay.story
		} else {
			all.load(e.Records, e.Aside)
		}
		l.editions.former, l.editions.hasFormer = all.formerEditions(l.Standing), true
	}
	return l.editions.former
}

func (l *Loader) read(r *Row, e *edition) reading {
	state, isShown := e.stateOf(r.Valid, r.Exported)
	if !isShown {
		return reading{}
	}
	isAlike := func(other doc.Object) bool { // as history --changes=FIELDS joins rows that differ in other fields
		for d := range doc.Differences(state, other) {
			if l.Fields[d.Name] {
				return false
			}
		}
		return other.Exists() == state.Exists()
	}
	hasEnd := state.Exists() == r.Change.Data.Exists() && (r.Change.PeriodEnd == instant.None || e.hadPeriod(r, isAlike))
	return reading{isShown: true, state: state, hasEnd: hasEnd, edited: l.editedCells(r, state)}
}

// cells returns a row's values. Each is whole, and no patch of the value that it showed.
func (r *Row) cells() doc.Object {
	isEmpty := map[string]bool{}
	for name, value := range r.Change.values() {
		isEmpty[name] = value == doc.Missing
	}
	return withFields(r.Change.Data, doc.Empty, isEmpty)
}

// editedCells names the fields of the file in which a row differs from a state.
func (l *Loader) editedCells(r *Row, state doc.Object) map[string]bool {
	edited := map[string]bool{}
	for d := range doc.Differences(state, r.cells()) {
		if (l.Fields[d.Name] || l.MayRemove) && !l.sameness(r)(d.Name, d.From, d.To) && !l.Survives(d.From, d.To) {
			edited[d.Name] = true
		}
	}
	return edited
}

// isProjected reports whether a row is more like one of a projection than like that of its
// type. Both have the same times, so only the values that the projection computes tell.
func (l *Loader) isProjected(r *Row, ofType *reading) bool {
	for _, records := range l.entity.Projected {
		for _, result := range recordsAt(records, r.Valid) {
			if !result.IsSnapshot() || result.Recorded != r.Exported {
				continue
			}
			edited := l.editedCells(r, result.State)
			isComputed := func(name string) bool { return ofType.edited[name] && !edited[name] }
			if !ofType.isShown || len(edited) < len(ofType.edited) && slices.ContainsFunc(slices.Collect(result.State.Shape.Names()), isComputed) {
				return true
			}
		}
	}
	return false
}

// correct gives each point and expiry from a row to the next the state that the file says.
// Where the row has no edit, that undoes what those of earlier rows would carry forward.
func (l *Loader) correct(r *Row, c correction, next instant.Time) error {
	l.weighEdits(r, c.edited)
	if len(c.edited) == 0 && !l.isTouched {
		l.skip(r)
		return nil
	}
	line, cells := l.entity.Timeline(), r.cells()
	first := line.Answer(r.Valid)
	if len(c.edited) == 0 {
		c.carriedUntil, c.setUntil = r.Valid, r.Valid
	} else if until := r.Change.PeriodEnd; c.isShown && (!first.Exists() || !line.IsEdge(r.Valid) || until.IsReal() && !line.IsEdge(until)) {
		l.Refuse(Refusal{Cause: EditsGone, Row: r})
		return nil
	}
	edits := l.Edits
	for at := r.Valid; at < next; at = line.nextEdge(at) {
		before := line.Answer(at)
		want, limit := before, next
		if at < c.carriedUntil {
			limit = min(next, c.carriedUntil)
		}
		switch {
		case at < c.setUntil && !c.isShown:
			want = withFields(line.stateAt(at), cells, c.edited)
		case at < c.setUntil && before.Exists():
			names := maps.Clone(c.edited)
			maps.DeleteFunc(names, func(name string, _ bool) bool { // a later point has had news since
				return before.Get(name) != c.state.Get(name) && before.Get(name) != first.Get(name)
			})
			want = withFields(before, cells, names)
		case c.setUntil <= at && at < c.carriedUntil:
			continue
		}
		if err := l.amendTo(r, at, want, limit); err != nil {
			return err
		}
	}
	if l.Edits == edits {
		l.skip(r)
	}
	return nil
}

// weighEdits drops the edits that are retries, and counts the newer corrections that stay or give way.
func (l *Loader) weighEdits(r *Row, edited map[string]bool) {
	for name := range edited {
		isRetry := l.wasLoaded(r, name)
		if isRetry {
			delete(edited, name)
		}
		switch {
		case l.entity.Timeline().Answer(r.Valid).Get(name) == r.cells().Get(name) || !l.isCorrectedSince(r, name):
		case isRetry:
			l.Spared++
		default:
			l.Overridden++
		}
	}
}

// isCorrectedSince reports whether the last word on a field at a row's point is a correction that is newer than the row.
func (l *Loader) isCorrectedSince(r *Row, name string) bool {
	for _, stored := range slices.Backward(l.entity.at(r.Valid)) {
		if stored.isStatement() && stored.Change.gives(name) {
			return stored.Recorded > r.Exported && stored.Asked != nil && !stored.Asked.Restores
		}
	}
	return false
}

// wasLoaded reports whether a file has made the edit of a cell before, so that this is a retry.
func (l *Loader) wasLoaded(r *Row, name string) bool {
	value := r.cells().Get(name)
	return slices.ContainsFunc(l.entity.at(r.Valid), func(stored Record) bool {
		said, isNamed := stored.Change.values()[name]
		if stored.IsSnapshot() {
			said = stored.State.Get(name) // a patch has only part of an object
		}
		isEdit := stored.Asked != nil && stored.Origin.Line > 0 && !stored.Asked.Restores
		return isEdit && stored.Recorded > r.Exported && (isNamed || stored.Change.Kind == Replace) && said == value
	})
}

// amendTo makes a row's correction give a state at a time, unless that is the state already. It holds through dumps up to a limit.
func (l *Loader) amendTo(r *Row, at instant.Time, want doc.Object, limit instant.Time) error {
	line := l.entity.Timeline()
	state, restores := line.stateAt(at), want == line.Answer(at)
	if state == want || restores && !line.IsEdge(at) {
		return nil
	}
	if !restores && line.IsEdge(at) && line.needsPointToHold(at) {
		point := Row{Valid: at, Change: Change{Kind: Patch, Data: doc.Empty, EventType: l.EventType}, Origin: r.Origin, asked: &Asked{}}
		if err := l.apply(&point); err != nil {
			return err
		}
	}
	amendment := Row{Valid: at, Change: leastChange(state, want), Origin: r.Origin, asked: &Asked{Restores: restores, Until: limit}}
	amendment.Change.EventType = l.EventType
	if !restores {
		l.Edits++
	}
	return l.apply(&amendment)
}

// checkExport refuses a row of an export that adds to an event which is stored: an export has all
// of each event that it has, so a time in it has been edited.
func (l *Loader) checkExport(r *Row, rows []*Row) *Refusal {
	e, until := l.entity, r.Change.PeriodEnd
	isOfEvent := func(stored Record) bool { return stored.Recorded == r.Recorded }
	startsAtEnd := func(other *Row) bool { return other.Valid == until }
	hasNewEnd := until.IsReal() && len(e.at(until)) == 0
	if r.Recorded > e.LatestRecorded || slices.ContainsFunc(e.at(r.Valid), isOfEvent) && (!hasNewEnd || slices.ContainsFunc(rows, startsAtEnd)) {
		return nil
	}
	if event := slices.IndexFunc(e.Records, isOfEvent); event >= 0 {
		return &Refusal{Cause: Contradicts, Row: r, Commit: e.Records[event].EventCommit()}
	}
	return nil
}

// isAsShown reports whether a row with its own recorded time is just as the register has shown it.
func (l *Loader) isAsShown(r Row) bool {
	r.Exported = r.Recorded
	shown := l.read(&r, l.edition())
	return shown.isUnedited()
}
