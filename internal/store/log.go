package store

import (
	"cmp"
	"context"
	"database/sql"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/store/internal/pack"
	"asof/internal/timeline"
)

const (
	packColumns = "seq, shapes, body, commit_no, stream, coalesce(event_type, ''), projected_at"
	fromPacks   = " FROM packs LEFT JOIN commits USING (commit_no) "
)

// storedPack is a row of the packs table, with the event type and projected time of its commit.
type storedPack struct {
	pack.Pack
	commit            int64
	stream, eventType string
	projected         instant.Time
}

func (p *storedPack) columns() []any {
	return []any{&p.Seq, &p.Shapes, &p.Body, &p.commit, &p.stream, &p.eventType, (*micros)(&p.projected)}
}

// complete fills in a pack of the pending commit, which has no row yet.
func (v *View) complete(p *storedPack) {
	if v.isPending && p.commit == v.Head.No {
		p.eventType, p.projected = v.Head.EventType, instant.None
	}
}

// records visits the entries of a pack in order.
func (p *storedPack) records(decoder *pack.Decoder, visit func(*timeline.Record) error) error {
	decoder.Use(&p.Pack, p.eventType)
	return decoder.Walk(&p.Pack, &timeline.Record{Commit: p.commit, Projected: p.projected}, visit)
}

// LogRange selects records by seq, from First to Last, whether they stand or not.
type LogRange struct {
	Stream      string // "" for all
	First, Last int64
	Backward    bool
	Changes     bool // as in [Reading]
}

// Run is neighbouring records of the log, which any goroutine may decode.
type Run struct {
	of    LogRange
	packs []storedPack
}

// Each visits the records of a run. Visit must copy a record to keep it.
func (run *Run) Each(visit func(stream string, r *timeline.Record) error) (err error) {
	decoder := pack.Decoder{SkipData: !run.of.Changes}
	var held []timeline.Record // of one pack, to be visited backward
	for i := 0; err == nil && i < len(run.packs); i++ {
		p := &run.packs[i]
		err = p.records(&decoder, func(r *timeline.Record) error {
			switch {
			case r.Seq < run.of.First || r.Seq > run.of.Last:
			case run.of.Backward:
				held = append(held, *r)
			default:
				return visit(p.stream, r)
			}
			return nil
		})
		for ; err == nil && len(held) > 0; held = held[:len(held)-1] {
			err = visit(p.stream, &held[len(held)-1])
		}
	}
	return err
}

// EachRecord visits the records in a range of the log, on the caller's goroutine.
func (v *View) EachRecord(ctx context.Context, r LogRange, visit func(stream string, r *timeline.Record) error) error {
	return v.Log(r, func(run *Run) error { return cmp.Or(run.Each(visit), context.Cause(ctx)) })
}

// Log visits a range of the log, in runs that start small and grow to about a megabyte.
func (v *View) Log(r LogRange, visit func(*Run) error) error {
	const batchSize = 1 << 20
	query := "SELECT " + packColumns + fromPacks + "WHERE seq BETWEEN ?1 AND ?2 AND ?3 IN ('', stream) ORDER BY seq"
	if r.Backward {
		query += " DESC"
	}
	first, err := queryOne[int64](v.session, "SELECT coalesce(max(seq), ?1) FROM packs WHERE seq <= ?1", r.First)
	for last, limit := r.Last, batchSize/64; err == nil; limit = min(2*limit, batchSize) {
		var batch []storedPack
		size := 0
		err = v.session.use(query, func(statement *sql.Stmt) error {
			rows, err := statement.Query(first, last, r.Stream)
			if err != nil {
				return err
			}
			return scanEach(rows, (*storedPack).columns, func(p *storedPack) error {
				if p.Seq < first || p.Seq > last {
					return fault.New(fault.Damaged, "the packs are out of order")
				}
				v.complete(p)
				batch = append(batch, *p)
				if r.Backward {
					last = p.Seq - 1
				} else {
					first = p.Seq + 1
				}
				size += len(p.Body) + len(p.Shapes)
				if size >= limit {
					return ErrEnough
				}
				return nil
			})
		})
		if err = unlessEnough(err); err != nil || len(batch) == 0 {
			return err
		}
		err = visit(&Run{r, batch})
		if size < limit {
			break
		}
	}
	return unlessEnough(err)
}
