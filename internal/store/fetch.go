package store

import (
	"strconv"

	"asof/internal/bulk"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store/internal/pack"
	"asof/internal/timeline"
)

// fetcher reads entries out of their packs, on one goroutine at a time. It copies their texts in
// the order of the packs, and decodes them in the order in which they are used.
type fetcher struct {
	byPack, spare []bulk.Keyed[int] // the indexes of refs, by the seq of their pack
	list          []byte
	texts         []byte // of the last entries
	entries       []fetchedEntry
	packs         []fetchedPack
	records       []timeline.Record
}

type fetchedEntry struct {
	text string
	pack int // its index among the fetched ones
}

// fetchedPack is what the entries of a pack have in common.
type fetchedPack struct {
	decoder   pack.Decoder
	commit    int64
	projected instant.Time
}

// maxTextBlock bounds what is set aside on the word of the refs alone.
const maxTextBlock = 16 << 20

func sizeOf(ref *timeline.Ref) int { return int(pack.Locate(ref.Address).Size) }

// fetch gets the entry for each ref, and reads each of their packs once.
func (f *fetcher) fetch(v *View, refs []timeline.Ref, reading Reading) error {
	f.entries, f.packs = bulk.Emptied(f.entries, len(refs))[:len(refs)], f.packs[:0]
	if len(refs) == 0 {
		return nil
	}
	size := f.sortByPack(refs)
	todo, left := f.byPack, size
	if cap(f.texts)-len(f.texts) < size {
		f.texts = nil // so that one block can take all, now and when it is used again
	}
	decoder := pack.Decoder{SkipData: !reading.Changes}
	err := v.lendPacks(f.list, size, func(p *storedPack) error {
		v.complete(p)
		decoder.Use(&p.Pack, p.eventType)
		for ; len(todo) > 0 && int64(todo[0].Key) == p.Seq; todo = todo[1:] {
			i := todo[0].Value
			text := bulk.Keep(&f.texts, p.Text(pack.Locate(refs[i].Address)), min(left+left/8, maxTextBlock))
			f.entries[i], left = fetchedEntry{text, len(f.packs)}, left-len(text)
		}
		f.packs = append(bulk.Grow(f.packs, 1), fetchedPack{decoder, p.commit, p.projected})
		return nil
	})
	if err == nil && len(todo) > 0 {
		err = missingEntry(refs[todo[0].Value].Seq)
	}
	return err
}

// decode returns the records of an entity, whose refs come from some index on among those fetched.
// They hold until the next call.
func (f *fetcher) decode(id string, refs []timeline.Ref, first int) ([]timeline.Record, error) {
	f.records = bulk.Grow(f.records[:0], len(refs))[:len(refs)]
	for i := range refs {
		for _, e := range bulk.Due(f.entries, first+i) {
			bulk.Prefetch(e.text)
		}
		ref, record, e := &refs[i], &f.records[i], f.entries[first+i]
		f.entries[first+i].text = "" // which would keep a large state alive after its record
		p := &f.packs[e.pack]
		record.ID, record.Commit, record.Projected, record.Address = id, p.commit, p.projected, ref.Address
		if err := p.decoder.Decode(&record.Entry, ref.Seq, e.text); err != nil {
			return nil, err
		}
		if record.Valid != ref.Valid || record.Recorded != ref.Recorded {
			return nil, missingEntry(ref.Seq)
		}
	}
	return f.records, nil
}

// takeBack also wipes the texts, so that a caller who has kept one fails in the smallest test.
func (f *fetcher) takeBack() {
	f.texts = bulk.Reclaimed(f.texts)
}

func missingEntry(seq int64) error {
	return fault.New(fault.Damaged, "the entry with seq %d is not where the index says", seq)
}

// sortByPack fills byPack and the JSON list of packs, and returns the size of the entries.
func (f *fetcher) sortByPack(refs []timeline.Ref) (size int) {
	f.byPack, f.list = bulk.Emptied(f.byPack, len(refs)), f.list[:0]
	for i := range refs {
		f.byPack = append(f.byPack, bulk.Keyed[int]{Key: uint64(pack.Locate(refs[i].Address).Pack), Value: i})
		size += sizeOf(&refs[i])
	}
	f.spare = bulk.Emptied(f.spare, len(refs))[:len(refs)]
	bulk.SortKeyed(f.byPack, f.spare)
	for i, place := range f.byPack {
		if i == 0 || place.Key != f.byPack[i-1].Key {
			f.list = strconv.AppendInt(append(f.list, ','), int64(place.Key), 10)
		}
	}
	f.list = append(f.list, ']')
	f.list[0] = '['
	return size
}
