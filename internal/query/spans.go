package query

import (
	"cmp"
	"slices"
	"sort"

	"asof/internal/instant"
	"asof/internal/store"
)

// spanner cuts the history of entities into boxes, on one goroutine.
//
// While writes only add to a history, recorded and projected time rise together:
// an answer holds from the write that gave it until the one that replaced it is
// both recorded and projected, which is an L-shape of at most two boxes. A revert
// or a new version of a projection breaks that order, and starts a new era.
type spanner struct {
	scope    *Scope
	records  []*store.Record
	standing []*store.Record
	live     []answer // one for each valid time, in order
	era      era
	row      row
	add      adder
	err      error
}

// era is a range of projected times.
type era struct{ from, until instant.Time }

// moment is when a write was recorded, and when it became visible.
type moment struct{ recorded, projected instant.Time }

// answer is a snapshot that answers for a range of valid times, since some moment.
type answer struct {
	record     *store.Record
	validUntil instant.Time
	since      moment

	valid instant.Time
	first int // the index in spanner.standing of the first snapshot at that time
	// before and after are the answers beside it when that is written, or out of range.
	before, after int
}

func (sp *spanner) rows(_ []store.Want, records []store.Record, add adder) error {
	sp.records, sp.add, sp.err = sp.records[:0], add, nil
	for i := range records {
		sp.records = append(sp.records, &records[i])
	}
	slices.SortFunc(sp.records, func(a, b *store.Record) int {
		return cmp.Or(cmp.Compare(a.Recorded, b.Recorded), cmp.Compare(a.Seq, b.Seq))
	})
	starts, err := sp.eraStarts()
	for i := 0; err == nil && sp.err == nil && i < len(starts); i++ {
		if sp.era = (era{starts[i], instant.Forever}); i+1 < len(starts) {
			sp.era.until = starts[i+1]
		}
		err = sp.sweep()
	}
	return cmp.Or(err, sp.err)
}

// revertedAt returns the projected time of the revert that undid a record, or Forever.
func (sp *spanner) revertedAt(r *store.Record) (instant.Time, error) {
	revert := sp.scope.View.RevertOfSeq(r.Seq)
	if revert == nil {
		return instant.Forever, nil
	}
	commit, err := sp.scope.View.Commit(revert.Commit)
	if err != nil {
		return instant.None, err
	}
	return commit.ProjectedAt, nil
}

func (sp *spanner) eraStarts() ([]instant.Time, error) {
	starts, earliestAfter := []instant.Time{instant.First}, instant.Forever
	for _, r := range slices.Backward(sp.records) {
		// Something recorded later was visible first.
		if r.Projected > earliestAfter {
			starts = append(starts, r.Projected)
		}
		earliestAfter = min(earliestAfter, r.Projected)
		if at, err := sp.revertedAt(r); err != nil {
			return nil, err
		} else if at != instant.Forever {
			starts = append(starts, at)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts), nil
}

// sweep makes the boxes of the current era.
func (sp *spanner) sweep() error {
	sp.standing, sp.live = sp.standing[:0], sp.live[:0]
	for _, r := range sp.records {
		if reverted, err := sp.revertedAt(r); err != nil {
			return err
		} else if r.Projected < sp.era.until && reverted > sp.era.from {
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
	return nil
}

// findNeighbours makes the answers, and takes them out of a linked list from the
// last written to the first. Inserting into a sorted list would take quadratic time.
func (sp *spanner) findNeighbours() {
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

func (sp *spanner) place(r *store.Record) int {
	return sort.Search(len(sp.live), func(i int) bool { return sp.live[i].valid >= r.Valid })
}

// end makes the boxes in which an answer held, up to a moment.
func (sp *spanner) end(a *answer, at moment) {
	sp.box(a, a.since.recorded, at.recorded, a.since.projected, sp.era.until)
	sp.box(a, at.recorded, instant.Forever, a.since.projected, at.projected)
}

func (sp *spanner) box(a *answer, recorded, recordedUntil, projected, projectedUntil instant.Time) {
	valid := sp.scope.Pin.Valid
	if sp.err != nil || recorded >= recordedUntil || projected >= projectedUntil || !a.record.State.Exists() ||
		valid != instant.None && (valid < a.record.Valid || valid >= a.validUntil) {
		return
	}
	r := &sp.row
	r.setRecord(a.record)
	r.validUntil, r.recorded, r.recordedUntil, r.projected, r.projectedUntil = a.validUntil, recorded, recordedUntil, projected, projectedUntil
	sp.err = sp.add(r)
}
