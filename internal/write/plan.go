package write

import (
	"errors"
	"slices"

	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/parallel"
	"asof/internal/store"
	"asof/internal/tree"
)

// planner makes the batches of a pass.
type planner struct {
	*pass
	view    *store.View
	cursors []*tree.Cursor // one for each sink
	batch   *batch
	refs    []pack.Ref
}

func (w *writer) plan(p *pass, batches *parallel.Pool[batch], emit func(*batch) error) error {
	pl := planner{pass: p, view: w.tx.View}
	for _, s := range p.sinks {
		pl.cursors = append(pl.cursors, w.tx.Cursor(s.stream.Name))
	}
	send := func() error {
		b := pl.batch
		pl.batch = nil
		return emit(b)
	}
	err := pl.eachEntity(func(id string, rows []string, refs []pack.Ref) error {
		if pl.batch == nil {
			b := batches.Get()
			*b = batch{b.tasks[:0], b.rows[:0], b.windows[:0], b.wants[:0], 0, slices.Grow(b.parts[:0], len(p.sinks))[:len(p.sinks)]}
			pl.batch = b
		}
		if pl.add(id, rows, refs); pl.batch.size < pl.view.BatchSize() {
			return nil
		}
		return send()
	})
	for _, c := range pl.cursors {
		err = errors.Join(err, c.Err())
	}
	if err != nil || pl.batch == nil {
		return err
	}
	return send()
}

// eachEntity joins the entities of the pass with those of the directory.
func (pl *planner) eachEntity(visit func(id string, rows []string, refs []pack.Ref) error) error {
	directory := pl.cursors[0]
	if !pl.everyEntity {
		return pl.entities(func(id string, rows []string) error { return visit(id, rows, directory.Find(id)) })
	}
	directory.Seek("")
	more := directory.Next()
	othersBefore := func(id string) (err error) {
		for ; err == nil && more && directory.Key() < id; more = directory.Next() {
			err = visit(directory.Key(), nil, directory.Refs())
		}
		return err
	}
	if pl.entities != nil {
		err := pl.entities(func(id string, rows []string) error {
			if err := othersBefore(id); err != nil {
				return err
			}
			if !more || directory.Key() != id {
				return visit(id, rows, nil)
			}
			err := visit(id, rows, directory.Refs())
			more = directory.Next()
			return err
		})
		if err != nil {
			return err
		}
	}
	return othersBefore(tree.End)
}

func (pl *planner) add(id string, rows []string, refs []pack.Ref) {
	b := pl.batch
	b.rows = append(b.rows, rows...)
	t := task{id: id, rows: b.rows[len(b.rows)-len(rows):], latestRecorded: pl.dumps.Recorded}
	for _, row := range rows {
		b.size += len(row)
	}
	refs = pl.standing(refs)
	for i := range refs {
		if t.latestRecorded = max(t.latestRecorded, refs[i].Recorded); refs[i].IsSnapshot {
			t.latestSnapshot = max(t.latestSnapshot, refs[i].Seq)
		}
	}
	b.tasks = append(b.tasks, t)
	added := &b.tasks[len(b.tasks)-1]
	from := instant.First
	if len(refs) > 0 {
		from = widen(refs, pl.earliest(added))
	}
	b.addWindow(id, refs, from)
	for _, projected := range pl.cursors[1:] {
		b.addWindow(id, pl.standing(projected.Find(id)), from)
	}
	added.windows = b.windows[len(b.windows)-len(pl.cursors):]
	b.size += taskOverhead
}

// standing returns the refs that no revert has undone, until its next call.
func (pl *planner) standing(refs []pack.Ref) []pack.Ref {
	if len(pl.view.Reverts()) == 0 {
		return refs
	}
	pl.refs = slices.DeleteFunc(append(pl.refs[:0], refs...), func(r pack.Ref) bool { return !pl.view.Stands(r.Seq) })
	return pl.refs
}

// widen moves a valid time back until no change from before it reaches it. What
// lies before that can be summed up in one snapshot, so a write at the end of a
// long history reads little of it.
func widen(refs []pack.Ref, from instant.Time) instant.Time {
	for _, ref := range slices.Backward(refs) {
		if ref.Reach >= from {
			from = min(from, ref.Valid)
		}
	}
	return from
}

func (b *batch) addWindow(id string, refs []pack.Ref, from instant.Time) {
	start := len(refs)
	for start > 0 && refs[start-1].Valid >= from {
		start--
	}
	base := start - 1
	for base >= 0 && !refs[base].IsSnapshot {
		base--
	}
	w := window{first: len(b.wants), hasBase: base >= 0}
	if w.hasBase {
		b.want(id, &refs[base])
	}
	for i := start; i < len(refs); i++ {
		b.want(id, &refs[i])
	}
	w.end = len(b.wants)
	b.windows = append(b.windows, w)
}

func (b *batch) want(id string, ref *pack.Ref) {
	b.wants = append(b.wants, store.Want{ID: id, Ref: *ref})
	b.size += int(ref.Size)
}
