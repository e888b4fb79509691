package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/listing"
	"asof/internal/store"
	"asof/internal/timeline"
)

// entityReader says which records of each entity a listing needs, and makes rows of them.
type entityReader struct {
	ids []string // nil for all
	// choose tells a planner what it wants of an entity. It returns how many of the last of those are set apart.
	choose func(p *store.Planner[int], id string, refs []timeline.Ref) (apart int, err error)
	// newRowMaker returns a function for one goroutine.
	newRowMaker func() rowMaker
	// needsOnlyWinner is set if choose looks no further than that.
	needsOnlyWinner bool
	// needsChanges is set if the rows show the data of changes.
	needsChanges bool
	// missing gets those of the ids of which nothing was wanted.
	missing []string
}

// rowMaker makes the rows of one entity.
type rowMaker func(records []timeline.Record, apart int, add listing.Adder) error

// wantEach chooses the refs that pass a test.
func wantEach(test func(*timeline.Ref) bool) func(*store.Planner[int], string, []timeline.Ref) (int, error) {
	return func(p *store.Planner[int], _ string, refs []timeline.Ref) (int, error) {
		p.WantEach(refs, test)
		return 0, nil
	}
}

// source returns the source of a reader's rows.
func (s *Scope) source(reader *entityReader) listing.Source {
	plan := func(p *store.Planner[int]) error {
		visit := func(id string, refs []timeline.Ref) error {
			apart, err := reader.choose(p, id, refs)
			if err == nil && p.Wanted() > 0 {
				return p.Add(id, apart, 0)
			}
			if reader.ids != nil {
				reader.missing = append(reader.missing, id)
			}
			return err
		}
		if reader.needsOnlyWinner {
			return s.Winners(reader.ids, visit)
		}
		return s.Latest.Entities(s.Stream.Name, reader.ids, visit)
	}
	return func(emit func(listing.Job) error) error {
		return store.Read(s.View, store.Reading{Changes: reader.needsChanges, Lends: true}, plan, func(batch *store.Batch[int]) error {
			return emit(func(add listing.Adder) error {
				rows := reader.newRowMaker()
				return batch.Each(func(apart *int, records []timeline.Record) error {
					err := rows(records, *apart, add)
					if !reader.needsOnlyWinner {
						clear(records) // or a large history would stay in memory while its rows are sorted or laid out
					}
					return err
				})
			})
		})
	}
}

// list lists what a reader finds, before it reports the ids that lack what it was after.
func (s *Scope) list(ctx context.Context, t *listing.Table, reader *entityReader, what string, out listing.Output) error {
	err := t.Write(ctx, s.source(reader), out)
	return cmp.Or(err, s.absent(reader.missing, what))
}

// eachRecordIsARow makes the rows of listings of plain snapshots.
func eachRecordIsARow() rowMaker {
	var r listing.Row
	return func(records []timeline.Record, _ int, add listing.Adder) (err error) {
		for i := 0; err == nil && i < len(records); i++ {
			r.SetRecord(&records[i])
			err = add(&r)
		}
		return err
	}
}

func (s *Scope) states(ids []string) *entityReader {
	return &entityReader{ids: ids, needsOnlyWinner: true, newRowMaker: eachRecordIsARow, choose: func(p *store.Planner[int], _ string, refs []timeline.Ref) (int, error) {
		if ref := s.Winner(refs); ref != nil && ref.HasState {
			p.Want(ref)
		}
		return 0, nil
	}}
}

// StateSource is the source for the states at the pin: of the entities with the given ids, or of all.
func (s *Scope) StateSource(ids []string) listing.Source { return s.source(s.states(ids)) }

// StateLayout returns the columns of states, with more before the data.
func (s *Scope) StateLayout(more ...listing.Column) listing.Layout {
	return listing.Layout{Before: append([]listing.Column{listing.ID, listing.ValidAt, listing.RecordedAt}, more...), Fields: s.fields, Meta: listing.Meta()}
}

// States lists the states at the pin: of the entities with the given ids, or of all.
func (s *Scope) States(ctx context.Context, ids []string, request listing.Request, out listing.Output) error {
	t, err := s.NewTable(s.StateLayout(), request)
	if err != nil {
		return err
	}
	t.Order = t.Order.Trim()
	s.Basis = &Basis{Streams: []string{s.Stream.Name}, IDs: ids, LastValid: s.validLimit()}
	if ids != nil {
		return s.list(ctx, t, s.states(ids), "state", out)
	}
	narrowed, err := s.Narrow(t.Filters)
	if err != nil {
		return err
	}
	return t.Write(ctx, s.StateSource(narrowed.IDs), out)
}

// IDs returns which of the entities have states that pass the filters, if there
// are any. Without filters, it takes entities that ever existed.
func (s *Scope) IDs(ctx context.Context, ids, where []string) (map[string]bool, error) {
	found := map[string]bool{}
	if len(where) == 0 {
		err := s.Latest.Entities(s.Stream.Name, ids, func(id string, refs []timeline.Ref) error {
			found[id] = len(refs) > 0
			return nil
		})
		return found, cmp.Or(err, s.absent(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return found[id] }), "record"))
	}
	t, err := s.NewTable(s.StateLayout(), listing.Request{Where: where})
	if err != nil {
		return nil, err
	}
	return found, s.StateSource(ids)(func(job listing.Job) error {
		return cmp.Or(context.Cause(ctx), job(func(r *listing.Row) error {
			ok, err := t.Admits(r)
			if ok {
				found[r.ID] = true
			}
			return err
		}))
	})
}
