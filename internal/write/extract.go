package write

import (
	"context"
	"errors"
	"slices"

	"asof/internal/fault"
	"asof/internal/pack"
	"asof/internal/store"
)

// extractor copies a register, commit by commit.
type extractor struct {
	*redactor // nil in a backup
	tx        *store.Tx
	indexes   []store.Index
	loader    treeLoader
	decoder   pack.Decoder

	lastSeq   int64 // of the commit before the one being copied
	encoder   pack.Encoder
	stream    string // that the encoder holds
	lastID    string
	counts    map[string]store.Write
	snapshots int64
}

// Extract makes a new register in which every pin gives the same rows as in the view, for the entities selected.
func Extract(ctx context.Context, from *store.View, to store.Options, selection Selection) (report Extracted, err error) {
	x := new(extractor)
	defer x.loader.close()
	if from.Head.No == 0 {
		return report, fault.New(fault.NotFound, "there is no commit at that projected time")
	}
	if x.indexes, err = from.Indexes(""); err != nil {
		return report, err
	}
	if !selection.keepsAll() {
		survey, err := takeSurvey(ctx, from, selection)
		if err != nil {
			return report, err
		}
		x.redactor = &redactor{survey: survey}
		x.indexes = slices.DeleteFunc(x.indexes, func(index store.Index) bool { return survey.leftOut[store.Place{Commit: index.Commit}] })
	}
	err = store.Create(ctx, to, func(tx *store.Tx) error {
		x.tx = tx
		// The copy gets new hashes, so the walk's check keeps them from vouching for tampering.
		if err := from.WalkChain(ctx, store.ChainVisitor{Begin: x.begin, Pack: x.copyPack, End: x.seal}); err != nil {
			return err
		}
		return x.loader.flush(ctx, tx)
	})
	if errors.Is(err, store.ErrExists) {
		return report, fault.New(fault.Conflict, "%w", err).Hint("an extract never overwrites a file")
	}
	if x.redactor != nil {
		report = x.finish()
	}
	report.Snapshots = x.snapshots
	return report, err
}

func (x *extractor) copyPack(p *store.StoredPack) error {
	if p.Stream != x.stream {
		if err := x.flushPacks(); err != nil {
			return err
		}
		x.stream, x.lastID = p.Stream, ""
	}
	err := p.Records(&x.decoder, func(r *store.Record, ref *pack.Ref) error {
		if x.redactor != nil {
			stream := x.streamAt(p.Stream, p.Commit)
			if !x.keeps(stream.Type, r.ID) {
				return nil
			}
			x.redactChange(stream, &r.Change, r.State)
			*ref = x.encoder.Add(r.ID, &r.Entry)
		}
		x.count(p.Stream, r)
		return x.loader.addEntry(x.indexes, p.Stream, r, ref)
	})
	if err != nil {
		return err
	}
	if x.redactor == nil {
		return x.tx.AddPack(p.Stream, p.Pack) // as it is, so that a backup has the same hashes
	}
	return x.storePacks(x.encoder.Full())
}

func (x *extractor) count(stream string, r *store.Record) {
	count := x.counts[stream]
	if r.ID != x.lastID {
		count.Entities++
	}
	if r.IsSnapshot() {
		count.Snapshots++
		x.snapshots++
	}
	x.counts[stream], x.lastID = count, r.ID
}

func (x *extractor) flushPacks() error { return x.storePacks(x.encoder.Finish()) }

func (x *extractor) storePacks(batch pack.Batch) error {
	defer x.encoder.Reuse(batch)
	for _, p := range batch.Packs {
		if err := x.tx.AddPack(x.stream, p); err != nil {
			return err
		}
	}
	return nil
}

func (x *extractor) begin(c *store.Commit) error {
	x.counts, x.lastID = map[string]store.Write{}, ""
	x.encoder.EventType, x.encoder.FirstSeq, x.lastSeq = c.EventType, x.lastSeq+1, c.LastSeq
	return nil
}

func (x *extractor) seal(original *store.Commit, contents *store.Contents) error {
	if err := x.flushPacks(); err != nil {
		return err
	}
	c := *original
	if x.redactor != nil {
		x.redact(&c, contents)
		for i := range contents.Writes {
			w := &contents.Writes[i]
			w.Entities, w.Snapshots = x.counts[w.Stream].Entities, x.counts[w.Stream].Snapshots
		}
	}
	x.tx.Contents = *contents
	return x.tx.Seal(&c)
}
