package store

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"asof/internal/timeline"
)

// Recomputer is a [Filter] that writes anew, at the end of each commit, some of what it did not keep.
type Recomputer interface {
	Filter
	// Recompute adds entries to a commit of the copy, which has been flushed. Before is the view without it.
	Recompute(ctx context.Context, tx *Tx, before *View, places Places) error
	// Renumbered hears of each commit that needed more seqs than it had, so that the later ones move.
	Renumbered(commit int64)
}

// Places returns the seq from which the commit that is being copied had entries of an entity, or 0.
// New entries that start there leave those of other entities their seqs.
type Places func(stream, id string) (int64, error)

// recomputing is the part of a copier that serves a Recomputer. Such a copy is read as it
// grows, so its trees and its view are brought up to date at each commit.
type recomputing struct {
	Recomputer
	ctx      context.Context
	from     *View
	lastKept int64   // seq
	shifts   []shift // in order
}

// shift moves the seqs after one of the original's.
type shift struct{ after, by int64 }

func (r *recomputing) renumber(seq int64) int64 {
	if i := sort.Search(len(r.shifts), func(i int) bool { return r.shifts[i].after >= seq }); i > 0 {
		return seq + r.shifts[i-1].by
	}
	return seq
}

func (r *recomputing) keep(record *timeline.Record) {
	record.Seq, record.PreviousSeq = r.renumber(record.Seq), r.renumber(record.PreviousSeq)
	r.lastKept = record.Seq
}

// recompute completes the pending commit, which has the original's row and contents.
func (c *copier) recompute() error {
	tx, r := c.tx, c.recomputing
	before, original, copied := tx.View, tx.Pending, len(tx.Contents.Writes)
	for i := range tx.Contents.Loads {
		tx.Contents.Loads[i].LastSeq = r.renumber(tx.Contents.Loads[i].LastSeq)
	}
	if err := cmp.Or(r.renumberRepeats(tx.Contents.Repeats), r.resume(tx), tx.followIndexes(r.ctx)); err != nil {
		return err
	}
	places, err := r.placesIn(original.No)
	if err != nil {
		return err
	}
	if err := cmp.Or(r.Recompute(r.ctx, tx, before, places), tx.Flush(r.ctx)); err != nil {
		return err
	}
	for _, w := range tx.Contents.Writes[copied:] {
		c.snapshots += w.Snapshots
	}
	if last := r.renumber(original.LastSeq); tx.Pending.LastSeq > last {
		r.shifts = append(r.shifts, shift{original.LastSeq, tx.Pending.LastSeq - original.LastSeq})
		r.Renumbered(original.No)
	} else {
		tx.Pending.LastSeq = last
	}
	sealed := *tx.View
	sealed.LastSeq, sealed.isPending = tx.Pending.LastSeq, false
	tx.View = &sealed
	c.keys.indexes, err = tx.Indexes("")
	return err
}

// resume leaves the transaction as the original's was before it made the entries that were not kept.
func (r *recomputing) resume(tx *Tx) error {
	tx.Pending.LastSeq = tx.Head.LastSeq
	if ranges := r.from.RangesOf(tx.Pending.No); len(ranges) > 0 {
		tx.Contents.Reverts = nil
		if err := tx.Revert(ranges); err != nil {
			return err
		}
	}
	tx.Pending.LastSeq = max(tx.Pending.LastSeq, r.lastKept)
	return tx.Flush(r.ctx)
}

func (r *recomputing) renumberRepeats(repeats []Repeats) error {
	for i := range repeats {
		runs, err := repeats[i].Runs()
		if err != nil {
			return err
		}
		for n, run := range runs {
			runs[n] = timeline.SeqRun{First: r.renumber(run.First), Last: r.renumber(run.Last)}
		}
		repeats[i].Seqs = runs.JSON()
	}
	return nil
}

// followIndexes builds the trees of the indexes that the commit adds, and removes those of the ones that it drops.
func (tx *Tx) followIndexes(ctx context.Context) error {
	indexes, err := tx.Indexes("")
	for i := 0; err == nil && i < len(tx.Contents.Definitions); i++ {
		name := tx.Contents.Definitions[i].IndexName()
		if name == "" {
			continue
		}
		err = tx.dropTree(name)
		if x := slices.IndexFunc(indexes, func(x Index) bool { return x.Name == name }); err == nil && x >= 0 {
			err = cmp.Or(tx.fillTrees(ctx, indexes[x].Stream, treeKeys{indexes: indexes[x : x+1], onlyIndexes: true}), tx.Flush(ctx))
		}
	}
	return err
}

func (r *recomputing) placesIn(commit int64) (Places, error) {
	first, last, err := r.from.Seqs(Range{commit, commit})
	directories := map[string]*Cursor{}
	return func(stream, id string) (place int64, err error) {
		if directories[stream] == nil {
			directories[stream] = r.from.Directory(stream)
		}
		for _, ref := range directories[stream].Find(id) {
			if first <= ref.Seq && ref.Seq <= last && (place == 0 || ref.Seq < place) {
				place = ref.Seq
			}
		}
		return r.renumber(place), directories[stream].Err()
	}, err
}
