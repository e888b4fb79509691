package store

import (
	"cmp"
	"slices"
	"strconv"

	"asof/internal/bulk"
	"asof/internal/fault"
	"asof/internal/store/internal/pack"
	"asof/internal/timeline"
)

// fetcher reads entries out of their packs, on one goroutine at a time.
type fetcher struct {
	decoder pack.Decoder
	records []timeline.Record
	byPack  []packPlace
	list    []byte
	texts   []byte // of the last entries
}

type packPlace struct {
	pack  int64
	index int
}

// maxTextBlock bounds what is set aside on the word of the refs alone.
const maxTextBlock = 16 << 20

func sizeOf(ref *timeline.Ref) int { return int(pack.Locate(ref.Address).Size) }

// fetch returns a record for each ref, and reads each of their packs once.
func (f *fetcher) fetch(v *View, refs []timeline.Ref, spans []idSpan) ([]timeline.Record, error) {
	f.records = bulk.Emptied(f.records, len(refs))[:len(refs)]
	if len(refs) == 0 {
		return f.records, nil
	}
	next := 0
	for _, span := range spans {
		for ; next < span.end; next++ {
			f.records[next].ID = span.id
		}
	}
	size := f.sortByPack(refs)
	todo, left := f.byPack, size
	if cap(f.texts)-len(f.texts) < size {
		f.texts = nil // so that one block can take all, now and when it is used again
	}
	err := v.lendPacks(f.list, size, func(p *storedPack) error {
		v.complete(p)
		f.decoder.Use(&p.Pack, p.eventType)
		for ; len(todo) > 0 && todo[0].pack == p.Seq; todo = todo[1:] {
			ref, record := &refs[todo[0].index], &f.records[todo[0].index]
			text, err := p.Text(ref)
			if err != nil {
				return err
			}
			text, left = bulk.Keep(&f.texts, text, min(left, maxTextBlock)), left-len(text)
			record.Commit, record.Projected, record.Address = p.commit, p.projected, ref.Address
			if err := f.decoder.Decode(&record.Entry, ref.Seq, text); err != nil {
				return err
			}
			if record.Valid != ref.Valid || record.Recorded != ref.Recorded {
				return missingEntry(ref.Seq)
			}
		}
		return nil
	})
	if err == nil && len(todo) > 0 {
		err = missingEntry(refs[todo[0].index].Seq)
	}
	return f.records, err
}

// takeBack also wipes the texts, so that a caller who has kept one fails in the smallest test.
func (f *fetcher) takeBack() {
	clear(f.texts)
	f.texts = f.texts[:0]
}

func missingEntry(seq int64) error {
	return fault.New(fault.Damaged, "the entry with seq %d is not where the index says", seq)
}

// sortByPack fills byPack and the JSON list of packs, and returns the size of the entries.
func (f *fetcher) sortByPack(refs []timeline.Ref) (size int) {
	f.byPack, f.list = bulk.Emptied(f.byPack, len(refs)), f.list[:0]
	for i := range refs {
		f.byPack = append(f.byPack, packPlace{pack.Locate(refs[i].Address).Pack, i})
		size += sizeOf(&refs[i])
	}
	slices.SortFunc(f.byPack, func(a, b packPlace) int { return cmp.Compare(a.pack, b.pack) })
	for i, place := range f.byPack {
		if i == 0 || place.pack != f.byPack[i-1].pack {
			f.list = strconv.AppendInt(append(f.list, ','), place.pack, 10)
		}
	}
	f.list = append(f.list, ']')
	f.list[0] = '['
	return size
}
