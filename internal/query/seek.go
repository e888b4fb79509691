package query

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"asof/internal/field"
	"asof/internal/pack"
	"asof/internal/store"
	"asof/internal/tree"
)

// The ways to find a page. Each starts just beyond the pager's boundary.

// scan visits the keys in a range of a tree.
func scan(leaves tree.Reader, r keyRange, backward bool, visit func(key string, refs []pack.Ref) error) (err error) {
	c, start := tree.NewCursor(leaves, backward), r.from
	if backward {
		start = r.to
	}
	for c.Seek(start); err == nil && c.Next(); {
		if r.contains(c.Key()) {
			err = visit(c.Key(), c.Refs())
		} else if !backward || c.Key() < r.from {
			break
		}
	}
	return cmp.Or(err, c.Err())
}

// beyond returns the part of a range that lies past a key.
func (r keyRange) beyond(key string, backward bool) keyRange {
	if backward {
		return r.intersect(keyRange{"", key})
	}
	return r.intersect(keyRange{key + "\x00", tree.End})
}

// byID yields the states of the entities with the given sorted ids, or of all.
func (p *Pager) byID(ids []string) candidates {
	descending := len(p.table.order) > 0
	r, backward := idRange(p.table.filters), descending != p.walk.Backward
	if p.boundary != nil {
		r = r.beyond(p.boundary.id, backward)
	}
	return func(yield func(store.Want) error) error {
		visit := func(id string, refs []pack.Ref) error {
			if ref := p.winner(refs); ref != nil && ref.HasState {
				return yield(store.Want{ID: id, Ref: *ref})
			}
			return nil
		}
		if ids == nil {
			return scan(p.latest.Tree(p.Stream.Name), r, backward, visit)
		}
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !r.contains(id) })
		if backward {
			slices.Reverse(ids)
		}
		directory := p.latest.Cursor(p.Stream.Name)
		for _, id := range ids {
			if err := cmp.Or(visit(id, directory.Find(id)), directory.Err()); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p *Pager) findInIndex(ctx context.Context, plan *indexPlan, skip, limit int) ([]row, error) {
	if len(plan.segments) == 1 {
		return p.take(ctx, p.inIndex(plan.index, plan.segments[0], limit), skip, limit)
	}
	type keyed struct {
		key []byte
		row row
	}
	var all []keyed
	for _, segment := range plan.segments {
		rows, err := p.take(ctx, p.inIndex(plan.index, segment, limit), 0, skip+limit)
		if err != nil {
			return nil, err
		}
		for i := range rows {
			if _, err := p.table.admits(&rows[i]); err != nil {
				return nil, err
			}
			all = append(all, keyed{p.appendTravelKey(nil, &rows[i]), rows[i]})
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return bytes.Compare(a.key, b.key) })
	var rows []row
	for _, k := range all[min(skip, len(all)):min(skip+limit, len(all))] {
		rows = append(rows, k.row)
	}
	return rows, nil
}

// inIndex yields the states in a segment of an index. An index holds every state
// that an entity ever had, so each is checked against the directory, in batches
// that start at a size and grow.
func (p *Pager) inIndex(index *store.Index, s segment, batchLimit int) candidates {
	const maxBatch = 1 << 15
	if p.boundary != nil {
		s.keyRange = s.beyond(s.prefix+string(p.table.appendKey(nil, p.boundary)), p.walk.Backward)
	}
	return func(yield func(store.Want) error) error {
		var batch []store.Want
		flush := func() error {
			answers, err := p.thoseThatAnswer(batch)
			for i := 0; err == nil && i < len(answers); i++ {
				err = yield(answers[i])
			}
			batch, batchLimit = batch[:0], min(batchLimit+batchLimit/4+1, maxBatch)
			return err
		}
		err := scan(p.latest.Tree(index.Tree), s.keyRange, p.walk.Backward, func(key string, refs []pack.Ref) error {
			if ref := p.winner(refs); ref != nil {
				batch = append(batch, store.Want{ID: field.IDOf(key), Ref: *ref})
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

// thoseThatAnswer keeps, in place, the snapshots that the query rule picks for their entities.
func (p *Pager) thoseThatAnswer(wants []store.Want) ([]store.Want, error) {
	byID := make([]*store.Want, len(wants))
	for i := range wants {
		byID[i] = &wants[i]
	}
	slices.SortFunc(byID, func(a, b *store.Want) int { return strings.Compare(a.ID, b.ID) })
	directory := p.latest.Cursor(p.Stream.Name)
	for _, want := range byID {
		if ref := p.winner(directory.Find(want.ID)); ref == nil || ref.Seq != want.Ref.Seq {
			want.ID = ""
			p.rowsRead.Add(1)
		}
	}
	return slices.DeleteFunc(wants, func(w store.Want) bool { return w.ID == "" }), directory.Err()
}

func (p *Pager) findBySeq(ctx context.Context, skip, limit int) ([]row, error) {
	r := store.PackRange{Stream: p.Stream.Name, First: 1, Last: p.View.Head.LastSeq, Backward: !p.walk.Backward}
	if p.boundary != nil && r.Backward {
		r.Last = p.boundary.record.Seq - 1
	} else if p.boundary != nil {
		r.First = p.boundary.record.Seq + 1
	}
	g, decoder := gatherer{pager: p, skip: skip, limit: limit}, pack.Decoder{SkipData: true}
	var records []store.Record
	return g.result(p.View.Packs(r, func(packs []store.StoredPack) (err error) {
		for i := 0; err == nil && i < len(packs); i++ {
			records = records[:0]
			err = packs[i].Records(&decoder, func(record *store.Record, ref *pack.Ref) error {
				if r.First <= ref.Seq && ref.Seq <= r.Last && p.takesIn(ref) {
					records = append(records, *record)
				}
				return nil
			})
			if r.Backward {
				slices.Reverse(records)
			}
			for j := 0; err == nil && j < len(records); j++ {
				err = g.add(&records[j])
			}
		}
		return cmp.Or(err, context.Cause(ctx))
	}))
}

// appendTravelKey appends bytes that sort as rows come in the direction of travel.
func (p *Pager) appendTravelKey(dst []byte, r *row) []byte {
	start := len(dst)
	if dst = append(p.table.appendKey(dst, r), 0); p.walk.Backward {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

// findSorted sorts where the rows of a source are stored, and fetches only those of the page again.
func findSorted[Batch any](p *Pager, source rowSource[Batch]) func(context.Context, int, int) ([]row, error) {
	return func(ctx context.Context, skip, limit int) ([]row, error) {
		var boundary []byte
		if p.boundary != nil {
			boundary = p.appendTravelKey(nil, p.boundary)
		}
		places := encoding{
			key: func(dst []byte, r *row) ([]byte, bool) {
				key := p.appendTravelKey(dst, r)
				return key, bytes.Compare(key[len(dst):], boundary) > 0
			},
			newEncoder: func() func([]byte, *row) []byte {
				return func(dst []byte, r *row) []byte { return tree.AppendRef(append(append(dst, r.id...), 0), r.ref) }
			},
		}
		var wants []store.Want
		err := collectSorted(ctx, p.table, counted(source, &p.rowsRead), places, func(place string) error {
			if skip > 0 {
				skip--
				return nil
			}
			id, ref, _ := strings.Cut(place, "\x00")
			wants = append(wants, store.Want{ID: id})
			if err := tree.ParseRef(&wants[len(wants)-1].Ref, ref); err != nil || len(wants) < limit {
				return err
			}
			return errEnough
		})
		if err != nil && !errors.Is(err, errEnough) {
			return nil, err
		}
		records, err := p.View.NewFetcher(false).Fetch(wants)
		rows := make([]row, len(records))
		for i := range records {
			rows[i].setRecord(&records[i])
		}
		return rows, err
	}
}

// counted returns a source that also counts its rows.
func counted[Batch any](source rowSource[Batch], total *atomic.Int64) rowSource[Batch] {
	return rowSource[Batch]{source.produce, func() func(Batch, adder) error {
		work := source.newWorker()
		return func(batch Batch, add adder) error {
			var count int64
			defer func() { total.Add(count) }()
			return work(batch, func(r *row) error {
				count++
				return add(r)
			})
		}
	}}
}
