package write

import (
	"context"
	"slices"
	"sync/atomic"

	"asof/internal/instant"
	"asof/internal/related"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Recompute runs the linked projections for a commit of a copy, as in [store.Recomputer]. No program
// can be mended there, so a state on which one fails gets no result. It returns how many did.
func Recompute(ctx context.Context, tx *store.Tx, before *store.View, places store.Places) (int64, error) {
	w := &Writer{Tx: tx, restating: map[string]func() error{}}
	if tx.Pending.RevertsFrom != 0 {
		r, everything := &reverter{Writer: w, before: before}, &alteration{commits: map[int64]bool{tx.Pending.No: true}, from: instant.First}
		for _, s := range tx.Streams() {
			w.restating[s.Name] = func() error { return r.restateFields(ctx, s, everything) }
		}
	}
	stage := &related.Stage{Tx: tx, Before: before, Zone: instant.UTC}
	if err := stage.AddIndexes(ctx); err != nil {
		return 0, err
	}
	projections, err := stage.Projections()
	if err != nil {
		return 0, err
	}
	var failures atomic.Int64
	err = w.projectLinked(ctx, stage, projections, func(run *related.Run, s *sink) {
		run.OnFailure = func() { failures.Add(1) }
		run.NewPart = func(log *timeline.Log) related.Part {
			return &placedPart{linkedPart: linkedPart{s.newPart(log), s}, tx: tx, places: places}
		}
	})
	return failures.Load(), err
}

// placedPart holds entries back until it can give each entity the seqs that it had in the original.
type placedPart struct {
	linkedPart
	tx      *store.Tx
	places  store.Places
	ids     []string
	entries [][]timeline.Entry
}

func (p *placedPart) Take(id string, log *timeline.Log) {
	if len(log.Entries) > 0 {
		p.ids, p.entries = append(p.ids, id), append(p.entries, slices.Clone(log.Entries))
	}
	log.Entries = log.Entries[:0]
}

func (p *placedPart) Store() error {
	firstSeq := p.block.FirstSeq // from which every block numbers its entries
	log := timeline.Log{NextSeq: firstSeq}
	for i, id := range p.ids {
		place, err := p.places(p.sink.stream.Name, id)
		if err != nil {
			return err
		}
		if next := p.tx.Pending.LastSeq + 1 + log.NextSeq - firstSeq; place > next {
			if err := p.linkedPart.Store(); err != nil {
				return err
			}
			p.tx.Pending.LastSeq, p.part = place-1, p.sink.newPart(&log)
		}
		log.Entries = p.entries[i]
		shift := log.NextSeq - log.Entries[0].Seq
		for n := range log.Entries {
			e := &log.Entries[n]
			e.Seq += shift
			if e.PreviousSeq >= firstSeq {
				e.PreviousSeq += shift
			}
		}
		log.NextSeq += int64(len(log.Entries))
		p.take(id, &log)
	}
	return p.linkedPart.Store()
}
