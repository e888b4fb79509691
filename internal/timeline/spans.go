package timeline

import (
	"cmp"
	"slices"
	"sort"

	"asof/internal/instant"
)

// Span is a box on the three axes in which a snapshot is the answer. It starts at the snapshot's valid time.
type Span struct {
	Snapshot                  *Record
	ValidUntil                instant.Time
	Recorded, RecordedUntil   instant.Time
	Projected, ProjectedUntil instant.Time
}

// Spanner cuts the history of entities into spans that do not overlap. The zero Spanner is ready.
//
// While writes only add to a history, recorded and projected time rise together:
// an answer holds from the write that gave it until the one that replaced it is
// both recorded and projected, which is an L-shape of at most two boxes. A revert,
// a late write or a new version of a projection breaks that order, and starts a new era.
// A box that a new era leaves as it was goes on.
type Spanner struct {
	// Cuts are projected times at which every box ends, as it did in the exports of format 1.
	Cuts []instant.Time

	records  []*Record
	markers  map[instant.Time][]*Record // that supersede, by recorded time
	standing []*Record
	live     []answer // one for each valid time, in order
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
	record     *Record
	validUntil instant.Time
	since      moment

	valid instant.Time
	first int // the index in Spanner.standing of the first snapshot at that time
	// before and after are the answers beside it when that is written, or out of range.
	before, after int
}

// Spans visits the spans of an entity's snapshots, given those and the entries that
// supersede any, reverted ones included. An end has none.
func (sp *Spanner) Spans(records []Record, reverts *Standing, visit func(*Span) error) (err error) {
	sp.records, sp.spans, sp.markers, sp.open = sp.records[:0], sp.spans[:0], nil, nil
	for i := range records {
		switch r := &records[i]; r.Mark {
		case Echo:
		case Supersedes:
			if sp.markers == nil {
				sp.markers = map[instant.Time][]*Record{}
			}
			sp.markers[r.Recorded] = append(sp.markers[r.Recorded], r)
		default:
			sp.records = append(sp.records, r)
		}
	}
	slices.SortFunc(sp.records, compareRecorded)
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
	sp.standing, sp.live = sp.standing[:0], sp.live[:0]
	stands := func(r *Record) bool {
		return r.Projected < sp.era.until && reverts.RevertOf(r.Seq).Projected > sp.era.from
	}
	for _, r := range sp.records {
		if stands(r) && !slices.ContainsFunc(sp.markers[r.Recorded], func(marker *Record) bool { return marker.Seq > r.Seq && stands(marker) }) {
			sp.standing = append(sp.standing, r)
		}
	}
	sp.findNeighbours()
	for _, r := range sp.standing {
		a, now := &sp.live[sp.place(r)], moment{r.Recorded, max(r.Projected, sp.era.from)}
		if a.record != nil {
			sp.end(a, now)
		} else {
			if a.after < len(sp.live) {
				a.validUntil = sp.live[a.after].valid
			}
			if a.before >= 0 {
				before := &sp.live[a.before]
				sp.end(before, now)
				before.validUntil, before.since = r.Valid, now
			}
		}
		a.record, a.since = r, now
	}
	for i := range sp.live {
		sp.end(&sp.live[i], moment{instant.Forever, sp.era.until})
	}
}

// findNeighbours makes the answers, and takes them out of a linked list from the
// last written to the first. Inserting into a sorted list would take quadratic time.
func (sp *Spanner) findNeighbours() {
	for i, r := range sp.standing {
		sp.live = append(sp.live, answer{valid: r.Valid, first: i, validUntil: instant.Forever})
	}
	slices.SortFunc(sp.live, func(a, b answer) int { return cmp.Or(cmp.Compare(a.valid, b.valid), a.first-b.first) })
	sp.live = slices.CompactFunc(sp.live, func(a, b answer) bool { return a.valid == b.valid })
	for i := range sp.live {
		sp.live[i].before, sp.live[i].after = i-1, i+1
	}
	for i, r := range slices.Backward(sp.standing) {
		a := &sp.live[sp.place(r)]
		if a.first == i && a.before >= 0 {
			sp.live[a.before].after = a.after
		}
		if a.first == i && a.after < len(sp.live) {
			sp.live[a.after].before = a.before
		}
	}
}

func (sp *Spanner) place(r *Record) int {
	return sort.Search(len(sp.live), func(i int) bool { return sp.live[i].valid >= r.Valid })
}

// end makes the boxes in which an answer held, up to a moment.
func (sp *Spanner) end(a *answer, at moment) {
	sp.box(a, a.since.recorded, at.recorded, a.since.projected, sp.era.until)
	sp.box(a, at.recorded, instant.Forever, a.since.projected, at.projected)
}

func (sp *Spanner) box(a *answer, recorded, recordedUntil, projected, projectedUntil instant.Time) {
	if recorded >= recordedUntil || projected >= projectedUntil || !a.record.State.Exists() {
		return
	}
	ground := Span{Snapshot: a.record, ValidUntil: a.validUntil, Recorded: recorded, RecordedUntil: recordedUntil}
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
