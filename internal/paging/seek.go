package paging

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"asof/internal/field"
	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// The ways to find a page. Each starts just beyond the pager's boundary.

// beyond returns the part of a range that lies past a key.
func beyond(r store.KeyRange, key string, backward bool) store.KeyRange {
	if backward {
		return r.Intersect(store.KeyRange{To: key})
	}
	return r.Intersect(store.KeyRange{From: key + "\x00", To: store.EndKey})
}

// byID yields the states of the entities with the given sorted ids, or of all.
func (p *Pager) byID(ids []string) candidates {
	descending := len(p.table.Order) > 0
	r, backward := listing.IDRange(p.table.Filters), descending != p.walk.Backward
	if p.boundary != nil {
		r = beyond(r, p.boundary.ID, backward)
	}
	return func(yield func(string, *timeline.Ref) error) error {
		visit := func(id string, refs []timeline.Ref) error {
			if ref := p.Winner(refs); ref != nil && ref.HasState {
				return yield(id, ref)
			}
			return nil
		}
		if ids == nil {
			return p.Latest.Scan(p.Stream.Name, r, backward, visit)
		}
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !r.Contains(id) })
		if backward {
			slices.Reverse(ids)
		}
		directory := p.Latest.Directory(p.Stream.Name)
		for _, id := range ids {
			if err := cmp.Or(visit(id, directory.Find(id)), directory.Err()); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p *Pager) findInIndex(ctx context.Context, plan *indexPlan, skip, limit int) (all []listing.Row, err error) {
	if len(plan.segments) == 1 {
		return p.take(ctx, p.inIndex(plan, plan.segments[0], limit), skip, limit)
	}
	keys := map[*timeline.Record]string{}
	for _, segment := range plan.segments {
		rows, err := p.take(ctx, p.inIndex(plan, segment, limit), 0, skip+limit)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			keys[rows[i].Record] = string(p.appendTravelKey(nil, &rows[i]))
		}
		all = append(all, rows...)
	}
	slices.SortFunc(all, func(a, b listing.Row) int { return strings.Compare(keys[a.Record], keys[b.Record]) })
	return all[min(skip, len(all)):min(skip+limit, len(all))], nil
}

// candidate is an entity under one key of an index, and the snapshots that it has there.
type candidate struct {
	id   string
	seqs []int64
}

// inIndex yields the states in a segment of an index. An index holds every state
// that an entity ever had, so each is checked against the directory, in batches
// that start at a size and grow.
func (p *Pager) inIndex(plan *indexPlan, s segment, batchLimit int) candidates {
	const maxBatch = 1 << 15
	if p.boundary != nil {
		s.KeyRange = beyond(s.KeyRange, s.prefix+string(p.table.AppendKey(nil, p.boundary)), p.walk.Backward)
	}
	return func(yield func(string, *timeline.Ref) error) error {
		var batch []candidate
		var seqs []int64
		flush := func() error {
			if err := plan.budget.spend(len(batch) * lookupCost); err != nil {
				return err
			}
			answers, err := p.winners(batch)
			for i := 0; err == nil && i < len(batch); i++ {
				if c, ref := &batch[i], answers[batch[i].id]; slices.Contains(c.seqs, ref.Seq) {
					err = yield(c.id, &ref)
				} else {
					p.rowsRead++
				}
			}
			batch, seqs, batchLimit = batch[:0], seqs[:0], min(batchLimit+batchLimit/4+1, maxBatch)
			return err
		}
		err := p.Latest.Scan(plan.index.Name, s.KeyRange, p.walk.Backward, func(key string, refs []timeline.Ref) error {
			if err := plan.budget.spend(len(refs)); err != nil {
				return err
			}
			first := len(seqs)
			seqs = p.appendPossibleSeqs(seqs, refs)
			if len(seqs) > first {
				batch = append(batch, candidate{field.IDOf(key), seqs[first:]})
			}
			if len(batch) < batchLimit {
				return nil
			}
			return flush()
		})
		if err != nil {
			return err
		}
		return flush()
	}
}

// appendPossibleSeqs appends the seqs of the snapshots that the pin takes in.
func (p *Pager) appendPossibleSeqs(seqs []int64, refs []timeline.Ref) []int64 {
	for i := range refs {
		if p.MayAnswer(&refs[i]) {
			seqs = append(seqs, refs[i].Seq)
		}
	}
	return seqs
}

// winners returns the snapshots that the query rule picks for the entities of some candidates.
func (p *Pager) winners(batch []candidate) (map[string]timeline.Ref, error) {
	ids, winners := make([]string, len(batch)), make(map[string]timeline.Ref, len(batch))
	for i := range batch {
		ids[i] = batch[i].id
	}
	return winners, p.Winners(ids, func(id string, refs []timeline.Ref) error {
		if ref := p.Winner(refs); ref != nil {
			winners[id] = *ref
		}
		return nil
	})
}

func (p *Pager) findBySeq(ctx context.Context, skip, limit int) ([]listing.Row, error) {
	r := store.LogRange{First: 1, Last: p.View.LastSeq, Backward: !p.walk.Backward}
	if p.boundary != nil && r.Backward {
		r.Last = p.boundary.Record.Seq - 1
	} else if p.boundary != nil {
		r.First = p.boundary.Record.Seq + 1
	}
	g := gatherer{pager: p, skip: skip, limit: limit}
	err := p.LogSource(r, nil)(func(job listing.Job) error {
		return cmp.Or(job(func(r *listing.Row) error { return g.add(r.Record) }), context.Cause(ctx))
	})
	return g.rows, err
}

// appendTravelKey appends bytes that sort as rows come in the direction of travel.
func (p *Pager) appendTravelKey(dst []byte, r *listing.Row) []byte {
	start := len(dst)
	dst = append(p.table.AppendKey(dst, r), 0)
	for i := start; p.walk.Backward && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// findSorted sorts bookmarks of the rows of a source, and reads only those of the page again.
func (p *Pager) findSorted(source listing.Source) func(context.Context, int, int) ([]listing.Row, error) {
	return func(ctx context.Context, skip, limit int) ([]listing.Row, error) {
		var boundary []byte
		if p.boundary != nil {
			boundary = p.appendTravelKey(nil, p.boundary)
		}
		bookmarks := listing.Encoding{
			Key: func(dst []byte, r *listing.Row) ([]byte, bool) {
				key := p.appendTravelKey(dst, r)
				return key, bytes.Compare(key[len(dst):], boundary) > 0
			},
			NewEncoder: func() func([]byte, *listing.Row) []byte {
				return func(dst []byte, r *listing.Row) []byte { return store.AppendBookmark(dst, r.Record) }
			},
		}
		rows, err := p.take(ctx, func(yield func(string, *timeline.Ref) error) error {
			read, err := p.table.Sorted(ctx, source, bookmarks, func(bookmark string) error {
				if skip > 0 {
					skip--
					return nil
				}
				id, ref, err := store.ParseBookmark(bookmark)
				if err != nil {
					return err
				}
				return yield(id, &ref)
			})
			p.rowsRead += read
			return err
		}, 0, limit)
		p.rowsRead -= int64(len(rows)) // which were counted when they were sorted
		return rows, err
	}
}
