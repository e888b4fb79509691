package store

import (
	"cmp"
	"errors"

	"asof/internal/bulk"
	"asof/internal/instant"
	"asof/internal/parallel"
	"asof/internal/timeline"
)

// Reading says how [Read] reads.
type Reading struct {
	// Changes asks for the data of changes, which a reader of states does without.
	Changes bool
	// Lends has the strings in records hold only while their batch is in use, so that the next can have their memory.
	Lends bool
	// FirstCount, if set, limits the items in the first batch. The limit then doubles with each.
	FirstCount int
	// Large asks for batches of a few times the size, where each costs a wait for another process.
	Large bool
}

// Read is the one way from refs to records. Its plan names items, such as entities
// or questions, each with the refs that it needs. Emit gets them in batches, whose
// records any goroutine may then fetch.
func Read[Item any](v *View, reading Reading, plan func(*Planner[Item]) error, emit func(*Batch[Item]) error) error {
	p := &Planner[Item]{Reading: reading, view: v, emit: emit}
	p.batch = p.newBatch(new(Batch[Item]))
	err := plan(p)
	if err == nil && len(p.batch.Items) > 0 {
		err = emit(p.batch)
	}
	return unlessEnough(err)
}

// ErrEnough is how a visitor ends [Read] or [View.Log] early. They then return nil.
var ErrEnough = errors.New("enough was read")

func unlessEnough(err error) error {
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

// Planner gathers items into batches.
type Planner[Item any] struct {
	Reading
	view     *View
	emit     func(*Batch[Item]) error
	batch    *Batch[Item]
	first    int // of the next item's refs in the batch
	batches  parallel.Pool[Batch[Item]]
	fetchers parallel.Pool[fetcher]
}

// Want adds a ref to the next item.
func (p *Planner[Item]) Want(ref *timeline.Ref) {
	p.batch.refs = append(bulk.Grow(p.batch.refs, 1), *ref)
	p.batch.size += sizeOf(ref)
}

// WantEach adds the refs that pass a test.
func (p *Planner[Item]) WantEach(refs []timeline.Ref, test func(*timeline.Ref) bool) {
	for i := range refs {
		if test(&refs[i]) {
			p.Want(&refs[i])
		}
	}
}

// Wanted returns how many refs the next item has.
func (p *Planner[Item]) Wanted() int { return len(p.batch.refs) - p.first }

// Add completes an item, whose refs are of the entity with an id. Size is the bytes that it holds itself.
func (p *Planner[Item]) Add(id string, item Item, size int) error {
	const overhead = 48 // so that tiny items also fill a batch
	b := p.batch
	p.first = len(b.refs)
	b.Items, b.spans = append(bulk.Grow(b.Items, 1), item), append(bulk.Grow(b.spans, 1), idSpan{id, p.first})
	b.size += size + overhead
	if b.size < p.batchSize() && len(b.Items) != p.FirstCount {
		return nil
	}
	p.batch, p.first, p.FirstCount = p.newBatch(b), 0, min(2*p.FirstCount, 1<<20)
	return p.emit(b)
}

// newBatch returns one with room for as much as another has.
func (p *Planner[Item]) newBatch(like *Batch[Item]) *Batch[Item] {
	b := p.batches.Get()
	*b = Batch[Item]{
		Items: bulk.Emptied(b.Items, len(like.Items)), spans: bulk.Emptied(b.spans, len(like.spans)), refs: bulk.Emptied(b.refs, len(like.refs)), planner: p,
	}
	return b
}

// batchSize returns how many bytes of entries are best fetched at once. A small
// batch stays in the processor's cache. But neighbours by id lie in the packs of
// many commits, each of which a batch reads only a part of at its two ends.
func (p *Planner[Item]) batchSize() int {
	const forEachCommit, most = 4 << 10, 3 << 20
	least := int64(256 << 10)
	if p.Large {
		least *= 4
	}
	return int(min(max(least, p.view.lasting*forEachCommit), most))
}

// Batch is items whose records are fetched together, once.
type Batch[Item any] struct {
	Items []Item

	planner *Planner[Item]
	spans   []idSpan // one for each item
	refs    []timeline.Ref
	size    int
}

// idSpan is one entity's share of a list of refs. It starts where the one before ends.
type idSpan struct {
	id  string
	end int
}

// Each visits the items, each with its records in the order in which they were wanted. The records
// hold during the visit, but for their strings: those last, or if they are lent, hold until Each returns.
func (b *Batch[Item]) Each(visit func(*Item, []timeline.Record) error) error {
	p := b.planner
	f := p.fetchers.Get()
	defer p.fetchers.Put(f)
	defer p.batches.Put(b)
	if p.Lends {
		defer f.takeBack()
	}
	err := f.fetch(p.view, b.refs, p.Reading)
	for i, first := 0, 0; err == nil && i < len(b.Items); i, first = i+1, b.spans[i].end {
		var records []timeline.Record
		if records, err = f.decode(b.spans[i].id, b.refs[first:b.spans[i].end], first); err == nil {
			err = visit(&b.Items[i], records)
		}
	}
	return err
}

// Records returns an entity's current records up to a recorded time, with their changes.
func (v *View) Records(stream, id string, recorded instant.Time) ([]timeline.Record, error) {
	var refs []timeline.Ref
	directory := v.Directory(stream)
	for _, ref := range v.Current(directory.Find(id)) {
		if ref.Recorded <= recorded {
			refs = append(refs, ref)
		}
	}
	var f fetcher
	if err := cmp.Or(directory.Err(), f.fetch(v, refs, Reading{Changes: true})); err != nil {
		return nil, err
	}
	return f.decode(id, refs, 0)
}
