package store

import (
	"slices"
	"sync"

	"asof/internal/bulk"
	"asof/internal/instant"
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
		a.takeDirectory()
	}
	a.indexes, err = tx.Indexes(stream)
	return a, err
}

func (a *Appender) takeDirectory() {
	a.directory = a.tx.treeWriter(a.stream)
	a.tx.directories, a.tx.appendedTo = append(a.tx.directories, a.directory), append(a.tx.appendedTo, a.stream)
}

// TakeIfEmpty reports whether a stream that has just been flushed has no entries. If so,
// the refs need not wait, and the caller must not read the stream until the next Flush.
func (a *Appender) TakeIfEmpty() (bool, error) {
	directory := a.tx.Directory(a.stream)
	directory.Seek("")
	if directory.Next() || directory.Err() != nil {
		return false, directory.Err()
	}
	a.takeDirectory()
	return true, nil
}

// Block is the entries of some entities, encoded. Blocks can be filled side by
// side: each counts its seqs from FirstSeq, and Append moves them to their place.
type Block struct {
	FirstSeq int64

	indexes []Index
	encoder pack.Encoder
	refs    []timeline.Ref // in the order of the directory
	strays  []timeline.Ref // the few of an entity that did not come in that order
	ends    []entityEnd
	ids     []byte   // side by side, as Append would otherwise miss the cache for each
	indexed treeRefs // for the sort indexes
	key     []byte
}

// entityEnd is where the refs and the id of an entity end in a block.
type entityEnd struct{ refs, id int }

// NewBlock returns an empty block. Any goroutine may call it.
func (a *Appender) NewBlock() *Block {
	b := a.blocks.Get()
	b.FirstSeq, b.indexes, b.encoder.FirstSeq, b.encoder.EventType = a.firstSeq, a.indexes, a.firstSeq, a.eventType
	b.refs, b.ends, b.ids = bulk.Reclaimed(b.refs), bulk.Reclaimed(b.ends), bulk.Reclaimed(b.ids)
	b.indexed.reset()
	return b
}

// Add adds the new entries of an entity, whose seqs go on from those before.
func (b *Block) Add(id string, entries []timeline.Entry) {
	first := len(b.refs)
	b.refs, b.strays = bulk.Grow(b.refs, len(entries)), b.strays[:0]
	for i := range entries {
		e := &entries[i]
		ref := b.encoder.Add(id, e)
		if last := len(b.refs) - 1; last < first || timeline.CompareRefs(b.refs[last], ref) < 0 {
			b.refs = append(b.refs, ref)
		} else {
			b.strays = append(bulk.Grow(b.strays, 1), ref)
		}
		for x := 0; ref.HasState && x < len(b.indexes); x++ {
			b.key = b.indexes[x].Order.AppendSnapshotKey(b.key[:0], id, e)
			b.indexed.add(b.indexes[x].Name, b.key, &ref)
		}
	}
	bulk.SortBy(b.strays, func(ref timeline.Ref) instant.Time { return ref.Valid }, timeline.CompareRefs)
	b.refs = b.refs[:first+len(tree.MergeInto(b.refs[first:], b.strays))]
	b.ids = append(b.ids, id...)
	b.ends = append(b.ends, entityEnd{len(b.refs), len(b.ids)})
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
	for i := range encoded.Packs {
		encoded.Packs[i].Seq += shift
	}
	var hashing sync.WaitGroup // beside the storing, which all workers wait for
	defer hashing.Wait()
	hashing.Go(func() { tx.hashPacks(a.stream, encoded.Packs...) })
	if err := tx.insertPacks(a.stream, encoded.Packs...); err != nil {
		return err
	}
	ids, start := string(b.ids), entityEnd{}
	for _, end := range b.ends {
		for i := start.refs; i < end.refs; i++ {
			if err := a.addToDirectory(ids[start.id:end.id], shifted(&b.refs[i], shift)); err != nil {
				return err
			}
		}
		start = end
	}
	return tx.sorted.addAll(&b.indexed, shift)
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
