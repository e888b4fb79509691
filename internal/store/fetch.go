package store

import (
	"cmp"
	"database/sql"
	"errors"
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

// Fetcher reads entries. Each goroutine needs its own.
type Fetcher struct {
	view    *View
	decoder pack.Decoder
	records []Record
	byPack  []packPlace
	list    []byte
}

type packPlace struct {
	pack  int64
	index int
}

// NewFetcher returns a fetcher. Unless withChanges is set, it may leave out the data of changes.
func (v *View) NewFetcher(withChanges bool) *Fetcher {
	return &Fetcher{view: v, decoder: pack.Decoder{SkipData: !withChanges}}
}

const selectPacks = "SELECT seq, shapes, body, commit_no, stream, coalesce(event_type, ''), projected_at FROM packs LEFT JOIN commits USING (commit_no) "

func (p *StoredPack) columns() []any {
	return []any{&p.Seq, &p.Shapes, &p.Body, &p.Commit, &p.Stream, &p.EventType, (*micros)(&p.Projected)}
}

// Fetch returns a record for each want, and reads each of their packs once. The
// slice holds until the next call, and the strings in it for good.
func (f *Fetcher) Fetch(wants []Want) ([]Record, error) {
	f.records = slices.Grow(f.records[:0], len(wants))[:len(wants)]
	if len(wants) == 0 {
		return f.records, nil
	}
	size := f.sortByPack(wants)
	// Entries are copied out, or each would keep a whole pack in memory.
	var texts strings.Builder
	texts.Grow(min(size, 64<<20))
	todo := f.byPack
	err := f.view.eachListedPack(f.list, func(p *StoredPack) error {
		f.decoder.Use(&p.Pack, p.EventType)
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

// shortList is the length of a list of packs that is not worth another connection.
const shortList = 512

// eachListedPack visits packs in order. They never change, so any connection will do.
func (v *View) eachListedPack(list []byte, visit func(*StoredPack) error) error {
	const query = selectPacks + "WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq"
	scan := func(rows *sql.Rows, err error) error {
		if err != nil {
			return err
		}
		return scanEach(rows, (*StoredPack).columns, visit)
	}
	if len(list) <= shortList {
		return v.session.use(query, func(statement *sql.Stmt) error { return scan(statement.Query(string(list))) })
	}
	return explain(scan(v.store.db.Query(query, string(list))))
}

// PackRange selects the packs that may hold the seqs from First to Last.
type PackRange struct {
	Stream      string // "" for all
	First, Last int64
	Backward    bool
}

// Packs visits packs in order, in batches that start small and grow to about a
// megabyte. It knows nothing of the view's pin or its reverts.
func (v *View) Packs(r PackRange, visit func([]StoredPack) error) error {
	const batchSize = 1 << 20
	query := selectPacks + "WHERE seq BETWEEN ?1 AND ?2 AND ?3 IN ('', stream) ORDER BY seq"
	if r.Backward {
		query += " DESC"
	}
	first, err := queryOne[int64](v.session, "SELECT coalesce(max(seq), ?1) FROM packs WHERE seq <= ?1", r.First)
	for last, limit := r.Last, batchSize/64; err == nil; limit = min(2*limit, batchSize) {
		var batch []StoredPack
		size := 0
		err = v.session.use(query, func(statement *sql.Stmt) error {
			rows, err := statement.Query(first, last, r.Stream)
			if err != nil {
				return err
			}
			return scanEach(rows, (*StoredPack).columns, func(p *StoredPack) error {
				if p.Seq < first || p.Seq > last {
					return fault.New(fault.Damaged, "the packs are out of order")
				}
				if batch = append(batch, *p); r.Backward {
					last = p.Seq - 1
				} else {
					first = p.Seq + 1
				}
				if size += len(p.Body) + len(p.Shapes); size >= limit {
					return errBatchFull
				}
				return nil
			})
		})
		if err != nil && !errors.Is(err, errBatchFull) || len(batch) == 0 {
			return err
		}
		if err = visit(batch); size < limit {
			break
		}
	}
	return err
}

var errBatchFull = errors.New("batch is full")

// Records visits the entries of a pack in order. Visit must copy a record to keep it.
func (p *StoredPack) Records(decoder *pack.Decoder, visit func(*Record, *pack.Ref) error) error {
	decoder.Use(&p.Pack, p.EventType)
	record := Record{Commit: p.Commit, Projected: p.Projected}
	return decoder.Walk(&p.Pack, &record.Entry, func(id string, ref *pack.Ref) error {
		record.ID = id
		return visit(&record, ref)
	})
}

// RecordAt returns the entry of a stream that has a seq, or nil.
func (v *View) RecordAt(stream string, seq int64) (found *Record, err error) {
	err = v.Packs(PackRange{Stream: stream, First: seq, Last: seq}, func(packs []StoredPack) error {
		return packs[0].Records(new(pack.Decoder), func(r *Record, _ *pack.Ref) error {
			if r.Seq == seq {
				found = new(*r)
			}
			return nil
		})
	})
	return found, err
}
