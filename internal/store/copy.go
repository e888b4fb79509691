package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/store/internal/pack"
	"asof/internal/timeline"
)

// Filter chooses what a copy has. It sees the commits in order, each after its records.
type Filter interface {
	// KeepRecord may also change the record.
	KeepRecord(stream string, r *timeline.Record) bool
	KeepIndex(Index) bool
	// Redact changes a commit, which stays, as pins and later commits count on it.
	Redact(*Commit, *Contents)
}

// CopyTo makes a new register with the commits of the view, and the permissions of
// its file. Without a filter it has the same hashes. It returns the number of snapshots.
func (v *View) CopyTo(ctx context.Context, path string, filter Filter) (snapshots int64, err error) {
	c := &copier{filter: filter, decoder: pack.Decoder{SkipData: filter == nil}, counts: map[string]Write{}, inJob: map[[2]string]bool{}}
	if c.keys.indexes, err = v.Indexes(""); err != nil {
		return 0, err
	}
	c.keys.indexes = slices.DeleteFunc(c.keys.indexes, func(x Index) bool { return filter != nil && !filter.KeepIndex(x) })
	options := v.conn.Options
	options.Path = path
	err = create(ctx, options, v.conn.Path, func(tx *Tx) error {
		c.tx = tx
		if r, ok := filter.(Recomputer); ok {
			c.keys.indexes, c.recomputing = nil, &recomputing{Recomputer: r, ctx: ctx, from: v}
		}
		// The copy gets new hashes, so the walk's check keeps them from vouching for tampering.
		if err := v.walkChain(ctx, c.copyPack, c.seal); err != nil {
			return err
		}
		return tx.sorted.flush(ctx, tx)
	})
	if errors.Is(err, errExists) {
		return 0, fault.New(fault.Conflict, "%w", err).Hint("a copy never overwrites a file")
	}
	return c.snapshots, err
}

// copier copies a register, commit by commit.
type copier struct {
	filter    Filter
	tx        *Tx
	keys      treeKeys
	decoder   pack.Decoder
	snapshots int64
	// recomputing is nil unless the filter is a Recomputer.
	recomputing *recomputing

	encoder pack.Encoder
	stream  string // that the encoder holds
	lastID  string
	counts  map[string]Write
	inJob   map[[2]string]bool // the streams and ids so far, as a job may come back to one
}

func (c *copier) copyPack(p *storedPack) error {
	if p.stream != c.stream {
		if err := c.store(c.encoder.Finish()); err != nil {
			return err
		}
		c.stream, c.lastID = p.stream, ""
	}
	c.encoder.EventType, c.encoder.FirstSeq = p.eventType, c.tx.Head.LastSeq+1
	add := c.tx.sorted.add
	err := p.records(&c.decoder, func(r *timeline.Record) error {
		if c.filter != nil {
			if !c.filter.KeepRecord(p.stream, r) {
				return nil
			}
			if c.recomputing != nil {
				c.recomputing.keep(r)
			}
			r.Address = c.encoder.Add(r.ID, &r.Entry).Address
		}
		c.count(r)
		return c.keys.each(p.stream, r, add)
	})
	if err != nil {
		return err
	}
	if c.filter == nil {
		return c.addPacks(p.Pack)
	}
	return c.store(c.encoder.Full())
}

func (c *copier) count(r *timeline.Record) {
	if r.Mark == timeline.Skipped {
		return
	}
	count := c.counts[c.stream]
	if r.ID != c.lastID && !c.inJob[[2]string{c.stream, r.ID}] {
		count.Entities++
	}
	if r.Origin.Part > 0 {
		c.inJob[[2]string{c.stream, strings.Clone(r.ID)}] = true
	}
	if r.IsSnapshot() {
		count.Snapshots++
		c.snapshots++
	}
	c.counts[c.stream], c.lastID = count, r.ID
}

func (c *copier) store(batch pack.Batch) error {
	defer c.encoder.Reuse(batch)
	return c.addPacks(batch.Packs...)
}

func (c *copier) addPacks(packs ...pack.Pack) error {
	c.tx.hashPacks(c.stream, packs...)
	return c.tx.insertPacks(c.stream, packs...)
}

func (c *copier) seal(original *Commit, contents *Contents) error {
	tx := c.tx
	if err := c.store(c.encoder.Finish()); err != nil {
		return err
	}
	tx.Pending, tx.Contents = *original, *contents
	if c.filter != nil {
		c.filter.Redact(&tx.Pending, &tx.Contents)
		for i := range tx.Contents.Writes {
			w := &tx.Contents.Writes[i]
			w.Entities, w.Snapshots = c.counts[w.Stream].Entities, c.counts[w.Stream].Snapshots
			delete(c.counts, w.Stream) // a job has several writes to one
		}
	}
	if c.recomputing != nil {
		if err := c.recompute(); err != nil {
			return err
		}
	}
	err := tx.insertCommit()
	tx.Head = tx.Pending
	tx.begin(tx.View)
	c.counts, c.lastID = map[string]Write{}, ""
	clear(c.inJob)
	return err
}
