package timeline

import (
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// Loader applies the rows of an import to entities, on one goroutine.
type Loader struct {
	*Load
	Tally
	Refuse func(Refusal)
	// Replaced is told of each state that a row takes the place of.
	Replaced func(doc.Object)

	entity      *Entity
	isReplay    bool // the rows were accepted once, and nothing refuses them now
	hasSnapshot bool // the rows have given the entity one
	isTouched   bool // a row has been applied to the entity
	wasPresent  bool // at the end of its timeline, before that
	lastSkipped Origin
	pastEntries []*Entry // those not yet in the past of the entity
	hasPast     bool
	said        []Statement
	reaches     []instant.Time // for each row of a group, the latest end up to it; filled on first use
	versions    []Row
	ordered     []*Row // of versions
	lacking     Row    // the end that a dump gives an entity without a row
	editions    editions
}

// Apply applies an entity's rows, which are sorted by recorded and then valid time.
func (l *Loader) Apply(e *Entity, rows []*Row) (err error) {
	l.entity, l.isTouched, l.hasSnapshot, l.hasPast = e, false, false, false
	e.Log.Entries = bulk.Grow(e.Log.Entries, len(rows))
	switch l.Shape {
	case ChangeLog:
		err = l.applyLog(rows)
	case FullDumps:
		err = l.applyDumps(rows)
	case Versions:
		err = l.applyVersions(rows)
	case Bitemporal:
		err = l.applyBitemporal(rows)
	default:
		err = l.applyVintages(rows)
	}
	l.countEntity()
	return err
}

func (l *Loader) applyLog(rows []*Row) error {
	if !l.isReplay { // which has seen all the rows of the file
		nestAll(rows)
	}
	for group := range bulk.Runs(rows, func(r *Row) instant.Time { return r.Recorded }) {
		l.entity.CatchUp(group[0].Recorded)
		l.reaches, l.editions = l.reaches[:0], editions{}
		for i := range group {
			if err := l.offerFromLog(rows, group, i); err != nil {
				return err
			}
		}
		l.settle(group[0].Recorded)
	}
	return nil
}

// offerFromLog offers a row of a group with one recorded time. Rows are all those of the entity.
func (l *Loader) offerFromLog(rows, group []*Row, i int) error {
	r := group[i]
	switch {
	case r.asked != nil && r.asked.Restores:
		return l.amendTo(r, r.Valid, l.entity.Timeline().Answer(r.Valid), r.asked.Until)
	case r.asked != nil:
		return l.apply(r)
	case r.Exported != instant.None:
		next := instant.Forever
		if i+1 < len(group) {
			next = group[i+1].Valid
		}
		if isOwn, err := l.applyExported(r, next); isOwn {
			return err
		}
	case l.IsExport && !l.isReplay:
		if refusal := l.checkExport(r, rows); refusal != nil {
			if l.isAsShown(*r) { // at a point that took its state from the event
				l.skip(r)
			} else {
				l.Refuse(*refusal)
			}
			return nil
		}
	}
	// The period before implies such a row. As a point of its own, it would stay when that period is extended.
	isOwnEnd := (l.IsExport || r.Exported != instant.None) && r.Change.Kind == End && r.Change.PeriodEnd != instant.None
	if isOwnEnd && !l.entity.Timeline().stateAt(r.Valid).Exists() {
		l.skip(r)
		l.noteSkipped(r)
		return nil
	}
	return l.offerWithBorder(group, i)
}

// nestAll says how the periods of one file stand to each other.
func nestAll(rows []*Row) {
	firstOpen := instant.Forever
	for _, r := range rows {
		if r.Change.PeriodEnd == instant.Forever {
			firstOpen = min(firstOpen, r.Valid)
		}
	}
	for _, r := range rows {
		r.nest(firstOpen)
	}
}

// nest says how a row's period, if it has one, stands to those before it.
func (r *Row) nest(firstOpen instant.Time) {
	switch end := r.Change.PeriodEnd; {
	case end == instant.None:
	case end != instant.Forever && firstOpen < r.Valid:
		r.Change.Nesting = InsideAny
	default:
		r.Change.Nesting = InsideClosed
	}
}

func (l *Loader) settle(recorded instant.Time) {
	e := l.entity
	if !e.restored || len(e.line.steps) == 0 {
		return
	}
	first := len(e.Log.Entries)
	e.line.Settle(e.Log, recorded)
	l.hasSnapshot = l.hasSnapshot || slices.ContainsFunc(e.Log.Entries[first:], func(e Entry) bool { return e.IsSnapshot() })
}

func (l *Loader) skip(r *Row) {
	if !r.Implied {
		l.Skipped++
		l.lastSkipped = r.Origin
	}
}

// apply adds a row to the timeline, with the verb that its position calls for.
func (l *Loader) apply(r *Row) error {
	line := l.entity.Timeline()
	if !l.isTouched {
		l.isTouched, l.wasPresent = true, line.Answer(instant.Forever).Exists()
	}
	if r.Implied && r.Origin.Line > 0 && r.Origin == l.lastSkipped { // a version whose end is new was not skipped
		l.Skipped--
		l.lastSkipped = Origin{}
	}
	l.noteApplied(r.Origin)
	step := Step{Verb: Recreate, At: r.Valid, Change: r.Change, Origin: r.Origin}
	if r.asked != nil {
		step.restores, step.heldUntil = r.asked.Restores, r.asked.Until
	}
	switch {
	case r.asked != nil && r.asked.Verb == Amend:
		step.Verb = Amend
	case r.asked != nil && line.IsEdge(r.Valid) && !line.HasPoint(r.Valid): // only a row of a period may register at an expiry
	case r.Change.Kind != Retract:
		step.Verb = line.verbFor(r.Valid)
	}
	switch {
	case step.restores:
	case r.Change.Kind == Retract:
		l.Points.Removed++
	case r.Change.Kind == End:
		l.Points.Ended++
	case step.Verb == Amend:
		l.Points.Changed++
	default:
		l.Points.Added++
	}
	return line.apply(step)
}

func (l *Loader) countEntity() {
	e := l.entity
	if !l.isTouched || !l.hasSnapshot {
		return
	}
	isPresent := e.line.Answer(instant.Forever).Exists()
	switch {
	case e.IsNew:
		l.Entities.Added++
	case !isPresent && (l.Shape.IsVintage() || l.Shape == Bitemporal) && len(e.line.Points()) == 0:
		l.Entities.Removed++
	case !isPresent && l.wasPresent:
		l.Entities.Ended++
	default:
		l.Entities.Changed++
	}
}
