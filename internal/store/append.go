package store

import (
	"slices"

	"asof/internal/parallel"
	"asof/internal/store/internal/pack"
	"asof/internal/store/internal/tree"
	"asof/internal/timeline"
)

// Appender adds entries to one stream, by rising id, until the transaction's next Flush.
type Appender struct {
	tx        *Tx
	stream    string
	firstSeq  int64
	eventType string
	indexes   []Index
	// directory is nil once the transaction reads its own writes: its cursors
	// must not see a tree change, so the refs then wait for Flush. So do those of
	// a second appender to a stream, which would overwrite the leaves of the first.
	directory *tree.Writer
	blocks    parallel.Pool[Block]
}

// NewAppender returns an appender for a stream.
func (tx *Tx) NewAppender(stream string) (a *Appender, err error) {
	a = &Appender{tx: tx, stream: stream, firstSeq: tx.Pending.LastSeq + 1, eventType: tx.Pending.EventType}
	if !tx.isPending && !slices.Contains(tx.appendedTo, stream) {
		a.directory = tx.treeWriter(stream)
		tx.directories = append(tx.directories, a.directory)
		tx.appendedTo = append(tx.appendedTo, stream)
	}
	a.indexes, err = tx.Indexes(stream)
	return a, err
}

// Block is the entries of some entities, encoded. Blocks can be filled side by
// side: each counts its seqs from FirstSeq, and Append moves them to their place.
type Block struct {
	FirstSeq int64

	indexes []Index
	encoder pack.Encoder
	refs    []timeline.Ref // in the order of the directory
	spans   []idSpan
	indexed []indexedRef
	keys    []byte
}

// indexedRef is a record for a sort index. Its key ends at keyEnd in the block's keys.
type indexedRef struct {
	index, keyEnd int
	ref           timeline.Ref
}

// NewBlock returns an empty block. Any goroutine may call it.
func (a *Appender) NewBlock() *Block {
	b := a.blocks.Get()
	b.FirstSeq, b.indexes, b.encoder.FirstSeq, b.encoder.EventType = a.firstSeq, a.indexes, a.firstSeq, a.eventType
	b.refs, b.spans, b.indexed, b.keys = b.refs[:0], b.spans[:0], b.indexed[:0], b.keys[:0]
	return b
}

// Add adds the new entries of an entity, whose seqs go on from those before.
func (b *Block) Add(id string, entries []timeline.Entry) {
	first := len(b.refs)
	for i := range entries {
		e := &entries[i]
		ref := b.encoder.Add(id, e)
		b.refs = append(b.refs, ref)
		for x := 0; ref.HasState && x < len(b.indexes); x++ {
			b.keys = b.indexes[x].Order.AppendSnapshotKey(b.keys, id, e)
			b.indexed = append(b.indexed, indexedRef{x, len(b.keys), ref})
		}
	}
	slices.SortFunc(b.refs[first:], timeline.CompareRefs)
	b.spans = append(b.spans, idSpan{id, len(b.refs)})
}

// Append gives a block the next seqs of the commit, and stores it.
func (a *Appender) Append(b *Block) error {
	tx, encoded := a.tx, b.encoder.Finish()
	defer a.blocks.Put(b)
	defer b.encoder.Reuse(encoded)
	shift := tx.Pending.LastSeq + 1 - a.firstSeq
	tx.Pending.LastSeq += int64(len(b.refs))
	if tx.SkipEntries {
		return nil
	}
	for _, p := range encoded.Packs {
		p.Seq += shift
		if err := tx.addPack(a.stream, p); err != nil {
			return err
		}
	}
	next := 0
	for _, span := range b.spans {
		for ; next < span.end; next++ {
			if err := a.addToDirectory(span.id, shifted(&b.refs[next], shift)); err != nil {
				return err
			}
		}
	}
	keyStart := 0
	for i := range b.indexed {
		x := &b.indexed[i]
		if err := tx.sorted.add(a.indexes[x.index].Name, b.keys[keyStart:x.keyEnd], shifted(&x.ref, shift)); err != nil {
			return err
		}
		keyStart = x.keyEnd
	}
	return nil
}

func (a *Appender) addToDirectory(id string, ref *timeline.Ref) error {
	if a.directory == nil {
		return a.tx.sorted.add(a.stream, []byte(id), ref)
	}
	return a.directory.Add(id, ref)
}

func shifted(ref *timeline.Ref, shift int64) *timeline.Ref {
	at := pack.Locate(ref.Address)
	at.Pack += shift
	ref.Seq, ref.Address = ref.Seq+shift, at.Address()
	return ref
}
