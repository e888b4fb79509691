package write

import (
	"context"
	"errors"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/pack"
	"asof/internal/store"
)

// Selection says which entities an extract keeps. The zero value keeps all.
type Selection struct {
	Type string
	IDs  map[string]bool
	// Erase keeps everything but those entities, instead of only them.
	Erase bool
}

// extractor copies a register, commit by commit.
type extractor struct {
	Selection
	from *store.View
	tx   *store.Tx
	// owners are the definitions of each stream. A revert frees a name for another type.
	owners  map[string][]store.Definition
	indexes []store.Index
	erased  map[streamField]bool // fields that only erased entities had
	loader  treeLoader
	decoder pack.Decoder

	lastSeq int64 // of the commit before the one being copied
	encoder pack.Encoder
	stream  string // that the encoder holds
	lastID  string
	counts  map[string]store.Write
	dropped bool           // some of the commit's entries
	emptied map[int64]bool // commits of which nothing is left
	kept    int64
}

type streamField struct{ stream, name string }

// Extract makes a new register in which every pin gives the same rows as in the
// view, for the entities selected. It returns the number of snapshots copied.
func Extract(ctx context.Context, from *store.View, to store.Options, selection Selection) (snapshots int64, err error) {
	x := &extractor{Selection: selection, from: from, owners: map[string][]store.Definition{}, emptied: map[int64]bool{}}
	defer x.loader.close()
	if from.Head.No == 0 {
		return 0, fault.New(fault.NotFound, "there is no commit at that projected time")
	}
	for _, d := range slices.Concat(from.Unmasked().Definitions(store.KindType, ""), from.Unmasked().Definitions(store.KindProjection, "")) {
		x.owners[d.Stream] = append(x.owners[d.Stream], d)
	}
	if x.indexes, err = from.Indexes(""); err != nil {
		return 0, err
	}
	if err := x.findErasedFields(ctx); err != nil {
		return 0, err
	}
	x.indexes = slices.DeleteFunc(x.indexes, func(index store.Index) bool { return x.givesAway(index.Stream, index.Order) })
	err = store.Create(ctx, to, func(tx *store.Tx) error {
		x.tx = tx
		// The copy gets new hashes, so the walk's check keeps them from vouching for tampering.
		if err := from.WalkChain(ctx, store.ChainVisitor{Begin: x.begin, Pack: x.copyPack, End: x.seal}); err != nil {
			return err
		}
		return x.loader.flush(ctx, tx)
	})
	if errors.Is(err, store.ErrExists) {
		return 0, fault.New(fault.Conflict, "%w", err).Hint("an extract never overwrites a file")
	}
	return x.kept, err
}

func (x *extractor) keeps(p *store.StoredPack, id string) bool {
	return x.IDs == nil || (x.IDs[id] && x.typeOf(p) == x.Type) != x.Erase
}

// typeOf returns the type that a pack's stream was of when it was written.
func (x *extractor) typeOf(p *store.StoredPack) string {
	var owner store.Definition
	for _, d := range x.owners[p.Stream] {
		if owner.Commit < d.Commit && d.Commit <= p.Commit {
			owner = d
		}
	}
	return owner.Type
}

// givesAway reports whether an index is on a field that only erased entities had.
func (x *extractor) givesAway(stream string, order field.Order) bool {
	return slices.ContainsFunc(order, func(k field.Key) bool { return k.Path != nil && x.erased[streamField{stream, k.Path[0]}] })
}

// findErasedFields looks for names that would give an erased entity away.
func (x *extractor) findErasedFields(ctx context.Context) error {
	if !x.Erase {
		return nil
	}
	x.erased = map[streamField]bool{}
	var last doc.Shape
	var lastStream string
	return eachEntry(ctx, x.from, "", func(p *store.StoredPack, r *store.Record, _ *pack.Ref) error {
		kept := x.keeps(p, r.ID)
		for _, shape := range []doc.Shape{r.State.Shape, r.Change.Data.Shape} {
			if kept && shape == last && p.Stream == lastStream {
				continue
			}
			for name := range shape.Names() {
				key := streamField{p.Stream, name}
				if onlyErased, seen := x.erased[key]; !seen || onlyErased {
					x.erased[key] = !kept
				}
			}
			if kept {
				last, lastStream = shape, p.Stream
			}
		}
		return nil
	})
}

func (x *extractor) copyPack(p *store.StoredPack) error {
	if p.Stream != x.stream {
		if err := x.flushPacks(); err != nil {
			return err
		}
		x.stream, x.lastID = p.Stream, ""
	}
	err := p.Records(&x.decoder, func(r *store.Record, ref *pack.Ref) error {
		if !x.keeps(p, r.ID) {
			x.dropped = true
			return nil
		}
		if x.count(p.Stream, r); x.IDs != nil {
			*ref = x.encoder.Add(r.ID, &r.Entry)
		}
		return x.loader.addEntry(x.indexes, p.Stream, r, ref)
	})
	if err != nil {
		return err
	}
	if x.IDs == nil {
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
		x.kept++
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
	x.counts, x.dropped, x.lastID = map[string]store.Write{}, false, ""
	x.encoder.EventType, x.encoder.FirstSeq, x.lastSeq = c.EventType, x.lastSeq+1, c.LastSeq
	return nil
}

func (x *extractor) seal(original *store.Commit, contents *store.Contents) error {
	if err := x.flushPacks(); err != nil {
		return err
	}
	c := *original
	if x.IDs != nil {
		x.redact(&c, contents)
	}
	x.tx.Contents = *contents
	return x.tx.Seal(&c)
}

// redact takes out of a commit what it says about entities that are not kept.
// The commit itself stays, as pins and later commits count on it.
func (x *extractor) redact(c *store.Commit, contents *store.Contents) {
	for i := range contents.Writes {
		w := &contents.Writes[i]
		w.Entities, w.Snapshots = x.counts[w.Stream].Entities, x.counts[w.Stream].Snapshots
	}
	contents.Fields = slices.DeleteFunc(contents.Fields, func(f store.FieldChange) bool { return x.erased[streamField{f.Stream, f.Name}] })
	contents.Definitions = slices.DeleteFunc(contents.Definitions, func(d store.Definition) bool {
		order, _ := field.DecodeOrder(d.Body) // what is no order gives nothing away
		return (d.Kind == store.KindIndex || d.Kind == store.KindDropIndex) && x.givesAway(d.Stream, order)
	})
	isEmptied := x.dropped && len(x.counts) == 0 && len(contents.Dumps) == 0 || c.RevertsFrom != 0
	for no := c.RevertsFrom; isEmptied && no != 0 && no <= c.RevertsTo; no++ {
		isEmptied = x.emptied[no]
	}
	if x.dropped {
		c.Fingerprint = ""
	}
	if isEmptied {
		x.emptied[c.No] = true
		c.By, c.Reason, c.EventID, c.EventType, c.Sources = "", "", "", "", doc.TextList(nil)
	}
}
