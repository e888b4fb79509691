package query

import (
	"context"
	"math"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/pack"
	"asof/internal/store"
)

// filteredFeed is the feed under filters on data. Beside the snapshots that pass
// them, it has those that take over from one that did: the entity ends there, or
// leaves the filter. Without those a reader would keep the row for ever.
func (s *Scope) filteredFeed(ctx context.Context, t *table, after int64, ids []string, notices []*row, out Output) (err error) {
	isOnData := func(f filter) bool { return f.column.path != nil }
	onData := slices.DeleteFunc(slices.Clone(t.filters), func(f filter) bool { return !isOnData(f) })
	t.filters = slices.DeleteFunc(t.filters, isOnData)
	if len(t.order) > 0 { // ties fall as they do without filters
		t.order, t.keys = append(t.order, field.Key{}), append(t.keys, idColumn)
	}
	t.order, t.keys = append(t.order, field.Key{}, field.Key{}), append(t.keys, ownColumn("", 1), seqColumn())
	if ids == nil {
		if ids, err = s.writtenAfter(after); err != nil {
			return err
		}
	}
	source := s.readEntities(entityReader{
		ids: ids,
		choose: func(b *batcher, id string, refs []pack.Ref) error {
			if !slices.ContainsFunc(refs, func(ref pack.Ref) bool { return ref.Seq > after }) {
				return nil
			}
			for i := range refs {
				if s.takesIn(&refs[i]) {
					b.want(id, &refs[i])
				}
			}
			return nil
		},
		newWorker: func() func([]store.Want, []store.Record, adder) error {
			return (&feedFilter{scope: s, filters: onData, after: after}).rows
		},
	}, nil)
	produce := source.produce
	source.produce = func(emit func(*wantBatch) error) error {
		if err := emit(&wantBatch{ready: notices}); err != nil {
			return err
		}
		return produce(emit)
	}
	return list(ctx, t, source, out)
}

// writtenAfter returns the ids that have entries after a seq, or nil if there may be many.
func (s *Scope) writtenAfter(after int64) ([]string, error) {
	last := s.View.Head.LastSeq
	if last-after > maxNarrowed {
		return nil, nil
	}
	ids, source := []string{}, s.storedBetween(after, last, nil)
	work := source.newWorker()
	err := source.produce(func(batch packBatch) error {
		return work(batch, func(r *row) error {
			ids = append(ids, r.id)
			return nil
		})
	})
	return ids, err
}

// feedFilter picks the snapshots of a filtered feed, on one goroutine.
type feedFilter struct {
	scope   *Scope
	filters []filter
	after   int64
	passes  []bool
	row     row
}

// never is the place of a snapshot that the feed leaves out, and when one that stands is reverted.
const never = math.MaxInt64

func (f *feedFilter) rows(_ []store.Want, snapshots []store.Record, add adder) error {
	r := &f.row
	f.passes = f.passes[:0]
	for i := range snapshots {
		r.setRecord(&snapshots[i])
		passes, err := matchesAll(f.filters, f.scope, r)
		if err != nil {
			return err
		}
		f.passes = append(f.passes, passes)
	}
	if !slices.Contains(f.passes, true) {
		return nil
	}
	for i := range snapshots {
		if place := f.place(snapshots, i); f.after < place && place != never {
			r.setRecord(&snapshots[i])
			r.own = append(r.own[:0], doc.Null, doc.Int(place))
			if err := add(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// place returns the seq at which the feed gives one of an entity's snapshots, which
// are in the order of the query rule. That is its own seq, except after a back-fill:
// if Tilburg from 2021 was written first, it comes along with Breda from 2020.
func (f *feedFilter) place(snapshots []store.Record, i int) int64 {
	own := &snapshots[i]
	if f.passes[i] {
		return own.Seq
	}
	place := int64(never)
	for j := i - 1; j >= 0; j-- {
		earlier := &snapshots[j]
		if f.revertedAt(earlier) < own.Seq || f.revertedAt(own) < earlier.Seq {
			continue // the two never stood together
		}
		if f.passes[j] {
			place = min(place, max(own.Seq, earlier.Seq))
		}
		if earlier.Seq < own.Seq && earlier.Recorded <= own.Recorded {
			break // it hides those before it wherever own counts
		}
	}
	return place
}

func (f *feedFilter) revertedAt(r *store.Record) int64 {
	for _, revert := range f.scope.View.Reverts() {
		if revert.FirstSeq <= r.Seq && r.Seq <= revert.LastSeq {
			return revert.Seq
		}
	}
	return never
}
