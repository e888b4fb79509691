package write

import (
	"errors"

	"asof/internal/bulk"
	"asof/internal/instant"
	"asof/internal/store"
	"asof/internal/timeline"
)

// planner makes the tasks of a pass.
type planner struct {
	*Pass
	batches     *store.Planner[Task]
	view        *store.View
	directories []*store.Cursor // one for each sink, and then any that only the editor reads
	seqBefore   int64           // the last before the commit
	task        Task
	rows        []string // the tasks' rows, a few thousand to an allocation
}

func (w *Writer) plan(p *Pass, emit func(*store.Batch[Task]) error) error {
	view := w.Tx.View
	return store.Read(view, store.Reading{Changes: p.rebuild == nil, Large: p.rebuild != nil}, func(batches *store.Planner[Task]) error {
		pl := planner{Pass: p, batches: batches, view: view, seqBefore: w.before.Head.LastSeq}
		for _, s := range p.sinks {
			pl.directories = append(pl.directories, view.Directory(s.stream.Name))
		}
		for _, s := range view.Streams() {
			if p.SeesAll && s.Type == p.Type && view.IsLinked(s.Name) { // which have no sink in a pass
				pl.directories = append(pl.directories, view.Directory(s.Name))
			}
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
	t, size := &pl.task, 0
	*t = Task{ID: id, Rows: bulk.KeepList(&pl.rows, rows, 4096), LatestRecorded: pl.dumps.Recorded, start: instant.First}
	for _, row := range rows {
		size += len(row)
	}
	current := pl.view.Current(refs)
	for i := range current {
		t.LatestRecorded = max(t.LatestRecorded, current[i].Recorded)
		t.isCounted = t.isCounted || current[i].Seq > pl.seqBefore
		if current[i].IsSnapshot {
			t.latestSnapshot = max(t.latestSnapshot, current[i].Seq)
		}
	}
	var err error
	if t.replayFrom, err = pl.replays.from(t, refs); err != nil {
		return err
	}
	t.isNew = len(current) == 0
	if !t.isNew && t.replayFrom == instant.None {
		t.start = timeline.WindowStart(current, pl.Earliest(t, current))
	}
	if len(current) == len(refs) && len(pl.directories) == 1 {
		timeline.InWindow(current, t.start, pl.batches.Want)
		return pl.batches.Add(id, *t, size)
	}
	pl.want(refs, current)
	for _, projected := range pl.directories[1:] {
		refs := projected.Find(id)
		pl.want(refs, pl.view.Current(refs))
	}
	return pl.batches.Add(id, *t, size)
}

// want adds to the task its window of a stream, and the records aside. A replay needs all of those.
// A write needs the snapshots that it may have to cover, and the skipped rows that it may repeat.
func (pl *planner) want(refs, current []timeline.Ref) {
	t := &pl.task
	timeline.InWindow(current, t.start, pl.batches.Want)
	t.borders = append(t.borders, pl.batches.Wanted())
	if len(current) < len(refs) {
		pl.batches.WantEach(refs, func(ref *timeline.Ref) bool {
			mayMatter := ref.Valid >= t.start && (ref.IsSnapshot || ref.Mark == timeline.Skipped) && pl.view.Stands(ref.Seq)
			return (mayMatter || pl.SeesAll || t.replayFrom != instant.None) && !pl.view.IsCurrent(refs, ref)
		})
	}
	t.borders = append(t.borders, pl.batches.Wanted())
}
