package store

import (
	"database/sql"
	"errors"

	"asof/internal/fault"
	"asof/internal/pack"
)

const (
	packColumns = "seq, shapes, body, commit_no, stream, coalesce(event_type, ''), projected_at"
	fromPacks   = " FROM packs LEFT JOIN commits USING (commit_no) "
)

func (p *StoredPack) columns() []any {
	return []any{&p.Seq, &p.Shapes, &p.Body, &p.Commit, &p.Stream, &p.EventType, (*micros)(&p.Projected)}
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
	query := "SELECT " + packColumns + fromPacks + "WHERE seq BETWEEN ?1 AND ?2 AND ?3 IN ('', stream) ORDER BY seq"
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
