package store

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/timeline"
)

// Want asks for the entry of an entity that a ref points at.
type Want struct {
	ID  string
	Ref pack.Ref
	// IsMarked lets a caller tell two kinds of want apart.
	IsMarked bool
}

// Record is a stored entry.
type Record struct {
	ID        string
	Commit    int64
	Projected instant.Time
	timeline.Entry
}

// Snapshot is a record that holds a snapshot, and the type of its entity.
type Snapshot struct {
	Type string
	Record
}

// BatchSize returns how many bytes of entries are best fetched at once. A small
// batch stays in the processor's cache. But neighbours by id lie in the packs of
// many commits, each of which a batch reads only a part of at its two ends.
func (v *View) BatchSize() int {
	const least, forEachCommit, most = 384 << 10, 6 << 10, 3 << 20
	return int(min(max(least, v.Head.No*forEachCommit), most))
}

// Fetcher reads entries. Each goroutine needs its own.
type Fetcher struct {
	view    *View
	decoder pack.Decoder
	records []Record
	byPack  []packPlace
	list    []byte

	shapes, eventType string // of the last pack
}

type packPlace struct {
	pack  int64
	index int
}

// NewFetcher returns a fetcher. Unless withChanges is set, it may leave out the data of changes.
func (v *View) NewFetcher(withChanges bool) *Fetcher {
	return &Fetcher{view: v, decoder: pack.Decoder{SkipData: !withChanges}}
}

// Fetch returns a record for each want, and reads each of their packs once. The
// slice holds until the next call, and the strings in it for good.
func (f *Fetcher) Fetch(wants []Want) ([]Record, error) {
	f.records = slices.Grow(f.records[:0], len(wants))[:len(wants)]
	if len(wants) == 0 {
		return f.records, nil
	}
	size := f.sortByPack(wants)
	var texts strings.Builder
	texts.Grow(min(size, 64<<20))
	todo := f.byPack
	err := f.view.lendPacks(f.list, size, func(p *StoredPack) error {
		f.use(p)
		for ; len(todo) > 0 && todo[0].pack == p.Seq; todo = todo[1:] {
			want, record := &wants[todo[0].index], &f.records[todo[0].index]
			text, err := p.Text(&want.Ref)
			if err != nil {
				return err
			}
			texts.WriteString(text)
			record.ID, record.Commit, record.Projected = want.ID, p.Commit, p.Projected
			if err := f.decoder.Decode(&record.Entry, want.Ref.Seq, texts.String()[texts.Len()-len(text):]); err != nil {
				return err
			}
			if record.Valid != want.Ref.Valid || record.Recorded != want.Ref.Recorded {
				return missingEntry(want.Ref.Seq)
			}
		}
		return nil
	})
	if err == nil && len(todo) > 0 {
		err = missingEntry(wants[todo[0].index].Ref.Seq)
	}
	return f.records, err
}

// use prepares the decoder for a lent pack, of which it may keep nothing.
func (f *Fetcher) use(p *StoredPack) {
	if p.Shapes != f.shapes {
		f.shapes = strings.Clone(p.Shapes)
	}
	if p.EventType != f.eventType {
		f.eventType = strings.Clone(p.EventType)
	}
	f.decoder.Use(&pack.Pack{Shapes: f.shapes}, f.eventType)
}

func missingEntry(seq int64) error {
	return fault.New(fault.Damaged, "the entry with seq %d is not where the index says", seq)
}

// sortByPack fills byPack and the JSON list of packs, and returns the size of the entries.
func (f *Fetcher) sortByPack(wants []Want) (size int) {
	f.byPack, f.list = f.byPack[:0], f.list[:0]
	for i := range wants {
		f.byPack = append(f.byPack, packPlace{wants[i].Ref.Pack, i})
		size += int(wants[i].Ref.Size)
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
