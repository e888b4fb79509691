package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/pack"
	"asof/internal/parallel"
	"asof/internal/store"
)

// wantBatch asks for the entries of some entities.
type wantBatch struct {
	wants []store.Want
	ends  []int // in wants, for each entity
	size  int
	ready []*row // rows that need no entries
}

// wantOverhead is added to the size of an entry, so that tiny ones also fill a batch.
const wantOverhead = 32

// batcher groups wants into batches.
type batcher struct {
	emit  func(*wantBatch) error
	pool  *parallel.Pool[wantBatch]
	limit int
	batch *wantBatch
	mark  int // wants in the batch when the last entity ended
}

// expect makes room for a number of wants.
func (b *batcher) expect(wants int) {
	if b.batch == nil {
		b.batch = b.pool.Get()
		*b.batch = wantBatch{wants: b.batch.wants[:0], ends: b.batch.ends[:0]}
	}
	b.batch.wants = slices.Grow(b.batch.wants, wants)
}

func (b *batcher) want(id string, ref *pack.Ref) {
	b.expect(1)
	b.batch.wants = append(b.batch.wants, store.Want{ID: id, Ref: *ref})
	b.batch.size += int(ref.Size) + wantOverhead
}

func (b *batcher) wantMarked(id string, ref *pack.Ref) {
	b.want(id, ref)
	b.batch.wants[len(b.batch.wants)-1].IsMarked = true
}

// wanted reports whether the current entity has any wants.
func (b *batcher) wanted() bool { return b.batch != nil && len(b.batch.wants) > b.mark }

func (b *batcher) endEntity() error {
	if !b.wanted() {
		return nil
	}
	b.mark = len(b.batch.wants)
	if b.batch.ends = append(b.batch.ends, b.mark); b.batch.size < b.limit {
		return nil
	}
	return b.flush()
}

func (b *batcher) flush() error {
	batch := b.batch
	if b.batch, b.mark = nil, 0; batch == nil || len(batch.wants) == 0 {
		return nil
	}
	return b.emit(batch)
}

// entityReader says which entries of each entity a listing needs, and makes rows of them.
type entityReader struct {
	ids []string // nil for all
	// choose tells a batcher what it wants of an entity.
	choose func(b *batcher, id string, refs []pack.Ref) error
	// newWorker returns a function for one goroutine, which gets one entity's records at a time.
	newWorker   func() func([]store.Want, []store.Record, adder) error
	withChanges bool
}

// readEntities returns the source for a reader. Into missing, unless it is nil, go
// those of its ids of which it wanted nothing.
func (s *Scope) readEntities(reader entityReader, missing *[]string) rowSource[*wantBatch] {
	pool := new(parallel.Pool[wantBatch])
	produce := func(emit func(*wantBatch) error) error {
		b := batcher{emit: emit, pool: pool, limit: s.View.BatchSize()}
		err := s.eachEntity(reader.ids, func(id string, refs []pack.Ref) error {
			if err := reader.choose(&b, id, refs); err != nil {
				return err
			}
			if missing != nil && reader.ids != nil && !b.wanted() {
				*missing = append(*missing, id)
			}
			return b.endEntity()
		})
		if err != nil {
			return err
		}
		return b.flush()
	}
	return rowSource[*wantBatch]{produce, func() func(*wantBatch, adder) error {
		fetcher, work := s.View.NewFetcher(reader.withChanges), reader.newWorker()
		return func(batch *wantBatch, add adder) error {
			defer pool.Put(batch)
			records, err := fetcher.Fetch(batch.wants)
			for i := 0; err == nil && i < len(batch.ready); i++ {
				err = add(batch.ready[i])
			}
			start := 0
			for i := 0; err == nil && i < len(batch.ends); i++ {
				end := batch.ends[i]
				err, start = work(batch.wants[start:end], records[start:end], add), end
			}
			return err
		}
	}}
}

// eachRecordIsARow is the worker for listings of plain snapshots.
func eachRecordIsARow() func([]store.Want, []store.Record, adder) error {
	var r row
	return func(wants []store.Want, records []store.Record, add adder) error {
		for i := range records {
			r.setRecord(&records[i])
			r.ref = &wants[i].Ref
			if err := add(&r); err != nil {
				return err
			}
		}
		return nil
	}
}

// states reads the state of each entity that is present at the pin.
func (s *Scope) states(ids []string) entityReader {
	return entityReader{ids: ids, newWorker: eachRecordIsARow, choose: func(b *batcher, id string, refs []pack.Ref) error {
		if ref := s.winner(refs); ref != nil && ref.HasState {
			b.want(id, ref)
		}
		return nil
	}}
}

// States lists the states at the pin: of the entities with the given ids, or of
// all. It lists what it finds before it reports ids that are absent.
func (s *Scope) States(ctx context.Context, ids []string, listing Listing, out Output) error {
	t, err := s.newTable(s.stateLayout(), listing)
	if err != nil {
		return err
	}
	t.order = t.order.Trim()
	if ids == nil {
		narrowed, err := s.narrow(t.filters)
		if err != nil {
			return err
		}
		return list(ctx, t, s.readEntities(s.states(narrowed.ids), nil), out)
	}
	var missing []string
	err = list(ctx, t, s.readEntities(s.states(ids), &missing), out)
	return cmp.Or(err, s.absent(missing, "state"))
}

// IDs returns which of the entities have states that pass the filters, if there
// are any. Without filters, it takes entities that ever existed.
func (s *Scope) IDs(ctx context.Context, ids, where []string) (map[string]bool, error) {
	found := map[string]bool{}
	if len(where) == 0 {
		var missing []string
		err := s.eachEntity(ids, func(id string, refs []pack.Ref) error {
			if found[id] = true; len(refs) == 0 {
				missing = append(missing, id)
			}
			return nil
		})
		return found, cmp.Or(err, s.absent(missing, "record"))
	}
	t, err := s.newTable(s.stateLayout(), Listing{Fields: []string{idColumn.name}, Where: where})
	if err != nil {
		return nil, err
	}
	onlyID := encoding{newEncoder: func() func([]byte, *row) []byte {
		return func(dst []byte, r *row) []byte { return append(dst, r.id...) }
	}}
	return found, collect(ctx, t, s.readEntities(s.states(ids), nil), onlyID, func(c *chunk) error {
		start := 0
		for _, end := range c.ends {
			found[string(c.data[start:end.data])], start = true, end.data
		}
		return nil
	})
}
