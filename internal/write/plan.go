package write

import (
	"errors"
	"slices"

	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// planner makes the tasks of a pass.
type planner struct {
	*Pass
	batches     *store.Planner[Task]
	view        *store.View
	directories []*store.Cursor // one for each sink
	task        Task
	refs        []timeline.Ref
	rows        []string // the tasks' rows, a few thousand to an allocation
}

func plan(view *store.View, p *Pass, emit func(*store.Batch[Task]) error) error {
	return store.Read(view, store.Reading{Changes: p.rebuild == nil}, func(batches *store.Planner[Task]) error {
		pl := planner{Pass: p, batches: batches, view: view}
		for _, s := range p.sinks {
			pl.directories = append(pl.directories, view.Directory(s.stream.Name))
		}
		err := pl.addAll()
		for _, directory := range pl.directories {
			err = errors.Join(err, directory.Err())
		}
		return err
	}, emit)
}

// addAll joins the entities of the pass with those of the directory.
func (pl *planner) addAll() error {
	directory := pl.directories[0]
	if !pl.EveryEntity {
		return pl.Entities(func(id string, rows []string) error { return pl.add(id, rows, directory.Find(id)) })
	}
	directory.Seek("")
	more := directory.Next()
	othersBefore := func(id string) (err error) {
		for ; err == nil && more && directory.Key() < id; more = directory.Next() {
			err = pl.add(directory.Key(), nil, directory.Refs())
		}
		return err
	}
	if pl.Entities != nil {
		err := pl.Entities(func(id string, rows []string) error {
			if err := othersBefore(id); err != nil {
				return err
			}
			if !more || directory.Key() != id {
				return pl.add(id, rows, nil)
			}
			err := pl.add(id, rows, directory.Refs())
			more = directory.Next()
			return err
		})
		if err != nil {
			return err
		}
	}
	return othersBefore(store.EndKey)
}

func (pl *planner) add(id string, rows []string, refs []timeline.Ref) error {
	if cap(pl.rows)-len(pl.rows) < len(rows) {
		pl.rows = make([]string, 0, max(len(rows), 4096))
	}
	pl.rows = append(pl.rows, rows...)
	t, size := &pl.task, 0
	*t = Task{ID: id, Rows: pl.rows[len(pl.rows)-len(rows):], LatestRecorded: pl.dumps.Recorded, start: instant.First}
	for _, row := range rows {
		size += len(row)
	}
	refs = pl.standing(refs)
	for i := range refs {
		t.LatestRecorded = max(t.LatestRecorded, refs[i].Recorded)
		if refs[i].IsSnapshot {
			t.latestSnapshot = max(t.latestSnapshot, refs[i].Seq)
		}
	}
	if t.isNew = len(refs) == 0; !t.isNew {
		t.start = timeline.WindowStart(refs, pl.Earliest(t, refs))
	}
	timeline.InWindow(refs, t.start, pl.batches.Want)
	for _, projected := range pl.directories[1:] {
		t.borders = append(t.borders, pl.batches.Wanted())
		timeline.InWindow(pl.standing(projected.Find(id)), t.start, pl.batches.Want)
	}
	return pl.batches.Add(id, *t, size)
}

// standing returns the refs that no revert has undone, until its next call.
func (pl *planner) standing(refs []timeline.Ref) []timeline.Ref {
	if len(pl.view.Undone) == 0 {
		return refs
	}
	pl.refs = slices.DeleteFunc(append(pl.refs[:0], refs...), func(r timeline.Ref) bool { return !pl.view.Stands(r.Seq) })
	return pl.refs
}
