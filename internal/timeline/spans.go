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
// both recorded and projected, which is an L-shape of at most two boxes. A revert
// or a new version of a projection breaks that order, and starts a new era.
type Spanner struct {
	records  []*Record
	standing []*Record
	live     []answer // one for each valid time, in order
	era      era
	visit    func(*Span) error
	span     Span
	err      error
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

// Spans visits the spans of an entity's snapshots, reverted ones included. An end has none.
func (sp *Spanner) Spans(snapshots []Record, reverts *Standing, visit func(*Span) error) error {
	sp.records, sp.visit, sp.err = sp.records[:0], visit, nil
	for i := range snapshots {
		sp.records = append(sp.records, &snapshots[i])
	}
	slices.SortFunc(sp.records, func(a, b *Record) int {
		return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Seq, b.Seq))
	})
	borders := sp.eraBorders(reverts)
	for i := 1; sp.err == nil && i < len(borders); i++ {
		sp.era = era{borders[i-1], borders[i]}
		sp.sweep(reverts)
	}
	return sp.err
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
	slices.Sort(borders)
	return slices.Compact(borders)
}

// sweep makes the boxes of the current era.
func (sp *Spanner) sweep(reverts *Standing) {
	sp.standing, sp.live = sp.standing[:0], sp.live[:0]
	for _, r := range sp.records {
		if r.Projected < sp.era.until && reverts.RevertOf(r.Seq).Projected > sp.era.from {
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
	if sp.err == nil && recorded < recordedUntil && projected < projectedUntil && a.record.State.Exists() {
		sp.span = Span{a.record, a.validUntil, recorded, recordedUntil, projected, projectedUntil}
		sp.err = sp.visit(&sp.span)
	}
}
