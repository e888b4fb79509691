package timeline

import (
	"slices"
	"sort"

	"asof/internal/bulk"
	"asof/internal/instant"
)

// Span is a box on the three axes in which a snapshot is the answer.
// It starts at the snapshot's valid time, or at a later point that changes nothing.
type Span struct {
	Snapshot                  *Record
	Valid, ValidUntil         instant.Time
	Recorded, RecordedUntil   instant.Time
	Projected, ProjectedUntil instant.Time
}

// Spanner cuts the history of entities into spans that do not overlap.
//
// While writes only add to a history, recorded and projected time rise together:
// an answer holds from the write that gave it until the one that replaced it is
// both recorded and projected, which is an L-shape of at most two boxes. A revert,
// a late write or a new version of a projection breaks that order, and starts a new era.
// A box that a new era leaves as it was goes on.
type Spanner struct {
	// Cuts are projected times at which every box ends, as it did in the exports of format 1.
	Cuts []instant.Time
	// FirstLoad is the first commit with an import of format 2, or Never. An entity that only format 1
	// has written keeps the spans that it had then, so none starts at a point without a snapshot.
	FirstLoad int64

	records  []*Record
	markers  map[instant.Time][]*Record // that supersede, by recorded time
	standing []*Record
	times    []instant.Time // of those, in order
	answers  []answer       // one for each valid time, in order, after one that stands for the time before
	live     indexSet       // those at which a span starts
	era      era
	spans    []Span
	// open and opening have the indexes of the spans that last until the era before ends, and until this one does.
	open, opening map[Span]int
}

// era is a range of projected times.
type era struct{ from, until instant.Time }

// moment is when a write was recorded, and when it became visible.
type moment struct{ recorded, projected instant.Time }

// answer is a snapshot that answers for a range of valid times, since some moment.
type answer struct {
	record            *Record
	valid, validUntil instant.Time
	next              int // the live answer from validUntil on, or 0
	since             moment

	hasSnapshot, isGone bool // of its own valid time
	isStated            bool // as in [node.isStated], but for expiries and repeats
}

// hear takes in a record at the answer's valid time.
func (a *answer) hear(r *Record) {
	if r.IsSnapshot() {
		a.record, a.hasSnapshot = r, true
	}
	if r.isAboutSnapshots() {
		a.isGone = r.Mark == Gone
	}
	if r.settlesPoint() {
		a.isStated = r.Change.Kind != Retract
	}
}

// settlesPoint reports whether an entry makes a point that is a row of the history, or retracts one.
func (e *Entry) settlesPoint() bool {
	c := &e.Change
	return e.isStatement() && !c.isRepeat() && (c.Source == Given || c.Source == Imported)
}

// Spans visits the spans of an entity, given its records, reverted ones included.
// An end has none, nor has a point while it is gone.
func (sp *Spanner) Spans(records []Record, reverts *Standing, visit func(*Span) error) (err error) {
	sp.records, sp.spans, sp.markers, sp.open = sp.records[:0], sp.spans[:0], nil, nil
	hasPoints := slices.ContainsFunc(records, func(r Record) bool { return r.Commit >= sp.FirstLoad || r.Asked != nil || r.Event != 0 })
	for i := range records {
		switch r := &records[i]; {
		case r.Mark == Supersedes:
			if sp.markers == nil {
				sp.markers = map[instant.Time][]*Record{}
			}
			sp.markers[r.Recorded] = append(sp.markers[r.Recorded], r)
		case r.Mark != Echo && r.isAboutSnapshots() || hasPoints && r.settlesPoint():
			sp.records = append(sp.records, r)
		}
	}
	sortByRecorded(sp.records)
	borders := sp.eraBorders(reverts)
	for i := 1; i < len(borders); i++ {
		sp.era, sp.opening = era{borders[i-1], borders[i]}, nil
		if sp.era.until != instant.Forever && !slices.Contains(sp.Cuts, sp.era.until) {
			sp.opening = map[Span]int{}
		}
		sp.sweep(reverts)
		sp.open = sp.opening
	}
	for i := 0; err == nil && i < len(sp.spans); i++ {
		err = visit(&sp.spans[i])
	}
	return err
}

func (sp *Spanner) eraBorders(reverts *Standing) []instant.Time {
	borders, earliestAfter := []instant.Time{instant.First, instant.Forever}, instant.Forever
	for _, r := range slices.Backward(sp.records) {
		if r.Projected > earliestAfter { // something recorded later was visible first
			borders = append(borders, r.Projected)
		}
		earliestAfter = min(earliestAfter, r.Projected)
		if revert := reverts.RevertOf(r.Seq); revert.Seq != Never {
			borders = append(borders, revert.Projected)
		}
	}
	for _, markers := range sp.markers {
		for _, marker := range markers {
			borders = append(borders, marker.Projected, reverts.RevertOf(marker.Seq).Projected)
		}
	}
	slices.Sort(borders)
	return slices.Compact(borders)
}

// sweep makes the boxes of the current era.
func (sp *Spanner) sweep(reverts *Standing) {
	sp.standing = sp.standing[:0]
	stands := func(r *Record) bool {
		return r.Projected < sp.era.until && reverts.RevertOf(r.Seq).Projected > sp.era.from
	}
	for _, r := range sp.records {
		if stands(r) && !slices.ContainsFunc(sp.markers[r.Recorded], func(marker *Record) bool { return marker.Seq > r.Seq && stands(marker) }) {
			sp.standing = append(sp.standing, r)
		}
	}
	sp.resetAnswers()
	for _, r := range sp.standing {
		sp.take(r)
	}
	for i := range sp.answers {
		if sp.live.has(i) {
			sp.end(&sp.answers[i], moment{instant.Forever, sp.era.until})
		}
	}
}

func (sp *Spanner) resetAnswers() {
	sp.times = sp.times[:0]
	for _, r := range sp.standing {
		sp.times = append(sp.times, r.Valid)
	}
	slices.Sort(sp.times)
	sp.answers = append(sp.answers[:0], answer{valid: instant.None, validUntil: instant.Forever})
	for _, valid := range slices.Compact(sp.times) {
		bulk.Extend(&sp.answers).valid = valid
	}
	sp.live.reset(len(sp.answers))
	sp.live.set(0, true)
}

// take ends the answers that a record changes, and starts those that follow.
func (sp *Spanner) take(r *Record) {
	i := sort.Search(len(sp.answers), func(i int) bool { return sp.answers[i].valid >= r.Valid })
	a, now := &sp.answers[i], moment{r.Recorded, max(r.Projected, sp.era.from)}
	wasLive := sp.live.has(i)
	if wasLive && r.IsSnapshot() {
		sp.restart(a, now)
	}
	a.hear(r)
	isLive := a.isStated || a.hasSnapshot && !a.isGone
	sp.live.set(i, isLive)
	before := &sp.answers[sp.live.before(i)]
	switch {
	case isLive && !wasLive:
		sp.restart(before, now)
		a.validUntil, a.next, a.since = before.validUntil, before.next, now
		before.validUntil, before.next = a.valid, i
	case wasLive && !isLive:
		sp.restart(before, now)
		sp.end(a, now)
		before.validUntil, before.next = a.validUntil, a.next
	}
	if !a.hasSnapshot {
		a.record = before.record
	}
	if isLive {
		sp.carry(a, now)
	} else {
		sp.carry(before, now)
	}
}

// carry hands an answer's snapshot on to the later points without their own.
func (sp *Spanner) carry(from *answer, now moment) {
	for i := from.next; i != 0 && !sp.answers[i].hasSnapshot && sp.answers[i].record != from.record; i = sp.answers[i].next {
		sp.restart(&sp.answers[i], now)
		sp.answers[i].record = from.record
	}
}

func (sp *Spanner) restart(a *answer, now moment) {
	sp.end(a, now)
	a.since = now
}

// end makes the boxes in which an answer held, up to a moment.
func (sp *Spanner) end(a *answer, at moment) {
	sp.box(a, a.since.recorded, at.recorded, a.since.projected, sp.era.until)
	sp.box(a, at.recorded, instant.Forever, a.since.projected, at.projected)
}

func (sp *Spanner) box(a *answer, recorded, recordedUntil, projected, projectedUntil instant.Time) {
	if recorded >= recordedUntil || projected >= projectedUntil || a.record == nil || !a.record.State.Exists() {
		return
	}
	ground := Span{Snapshot: a.record, Valid: a.valid, ValidUntil: a.validUntil, Recorded: recorded, RecordedUntil: recordedUntil}
	i, goesOn := sp.open[ground]
	if !goesOn || projected != sp.era.from {
		i, sp.spans = len(sp.spans), append(sp.spans, ground)
		sp.spans[i].Projected = projected
	}
	sp.spans[i].ProjectedUntil = projectedUntil
	if sp.opening != nil && projectedUntil == sp.era.until {
		sp.opening[ground] = i
	}
}
