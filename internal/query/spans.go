package query

import (
	"cmp"
	"slices"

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
	live     []answer // by valid time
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
	for _, r := range sp.standing {
		now := moment{r.Recorded, max(r.Projected, sp.era.from)}
		i, found := slices.BinarySearchFunc(sp.live, r.Valid, func(a answer, at instant.Time) int { return cmp.Compare(a.record.Valid, at) })
		if found {
			sp.end(&sp.live[i], now)
			sp.live[i].record, sp.live[i].since = r, now
			continue
		}
		next := answer{r, instant.Forever, now}
		if i < len(sp.live) {
			next.validUntil = sp.live[i].record.Valid
		}
		if i > 0 {
			sp.end(&sp.live[i-1], now)
			sp.live[i-1].validUntil, sp.live[i-1].since = r.Valid, now
		}
		sp.live = slices.Insert(sp.live, i, next)
	}
	for i := range sp.live {
		sp.end(&sp.live[i], moment{instant.Forever, sp.era.until})
	}
	return nil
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
