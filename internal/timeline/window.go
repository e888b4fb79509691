package timeline

import (
	"slices"
	"sort"

	"asof/internal/instant"
)

// A write reads only a window of an entity's history: the entries from some valid
// time on, and the snapshot in force before it, which stands for all the rest. So
// a write at the end of a long history reads little of it.

// WindowStart returns where the window starts for a write from some valid time on.
// It is earlier if a change reaches that far: a write in June needs one from March
// that lasts until September.
func WindowStart(refs []Ref, from instant.Time) instant.Time {
	for _, ref := range slices.Backward(refs) {
		if ref.Reach >= from {
			from = min(from, ref.Valid)
		}
	}
	return from
}

// InWindow calls want for each of an entity's sorted refs that a window has.
func InWindow(refs []Ref, start instant.Time, want func(*Ref)) {
	first := len(refs)
	for first > 0 && refs[first-1].Valid >= start {
		first--
	}
	for base := first - 1; base >= 0; base-- {
		if refs[base].IsSnapshot {
			want(&refs[base])
			break
		}
	}
	for i := first; i < len(refs); i++ {
		want(&refs[i])
	}
}

// Window is the records of a window, and the timeline that they make.
type Window struct {
	Records []Record // from the start on, in the order of the query rule
	Dumps   []Dump   // of the entity's type
	// Aside are the records from the start on that are not current, in the same order.
	Aside []Record

	base     *Entry // the snapshot in force before the start, or nil
	sorted   []*Entry
	line     Timeline
	past     Timeline // as it was recorded up to some time
	restored bool
}

// StopOn cuts long work short once a channel is closed. From then on, no result may be used.
func (w *Window) StopOn(stop <-chan struct{}) { w.line.stop, w.past.stop = stop, stop }

// Load takes the records for the refs that [InWindow] chose.
func (w *Window) Load(records []Record, start instant.Time) {
	w.base, w.Records, w.Aside, w.sorted, w.restored = nil, records, nil, w.sorted[:0], false
	if len(records) > 0 && records[0].Valid < start {
		w.base, w.Records = &records[0].Entry, records[1:]
	}
}

// InOrder returns the entries in the order in which they were recorded.
func (w *Window) InOrder() []*Entry {
	if len(w.sorted) != len(w.Records) {
		for i := range w.Records {
			w.sorted = append(w.sorted, &w.Records[i].Entry)
		}
		sortEntries(w.sorted)
	}
	return w.sorted
}

// at returns the records at a valid time, oldest first.
func (w *Window) at(valid instant.Time) []Record { return recordsAt(w.Records, valid) }

func recordsAt(records []Record, valid instant.Time) []Record {
	return recordsIn(records, valid, valid+1)
}

// recordsIn returns those from one valid time up to another.
func recordsIn(records []Record, from, until instant.Time) []Record {
	first := sort.Search(len(records), func(i int) bool { return records[i].Valid >= from })
	end := sort.Search(len(records), func(i int) bool { return records[i].Valid >= until })
	return records[first:end]
}

// snapshotBy returns the snapshot that was in force at a valid time after an event, or the zero Record.
func (w *Window) snapshotBy(valid instant.Time, event Turn) Record {
	end := sort.Search(len(w.Records), func(i int) bool { return w.Records[i].Valid > valid })
	for _, r := range slices.Backward(w.Records[:end]) {
		if r.IsSnapshot() && !event.Before(r.turn()) {
			return r
		}
	}
	if w.base != nil {
		return Record{Entry: *w.base}
	}
	return Record{}
}

// Timeline returns the timeline, which it restores on first use.
func (w *Window) Timeline() *Timeline {
	if !w.restored {
		w.line.Reset(w.Dumps)
		if w.base != nil {
			n := w.line.nodeAt(w.base.Valid)
			w.line.add(n, change{Change: StateChange(w.base.State)})
			n.answer, n.snapshotSeq = w.base.State, w.base.Seq
		}
		w.line.restore(w.InOrder())
		w.restored = true
	}
	return &w.line
}

// Entity is an entity that a write is editing.
type Entity struct {
	Window
	// LatestRecorded is the recorded time of its latest event, or of its type's latest dump.
	LatestRecorded instant.Time
	// IsNew is set if it has no standing entries at all.
	IsNew bool
	// Projected has its records in each projection of its type, if the write has asked for those.
	Projected [][]Record
	// Log takes the new entries.
	Log *Log

	replay *Replay // that is under way, or nil
}

// current returns the entity's stored history, of which a replay has only the start in the window.
func (e *Entity) current() []Record {
	if e.replay != nil {
		return e.replay.whole
	}
	return e.Records
}

// CatchUp applies the stored events that a replay has left to come before one that is recorded
// at some time. An editor calls it before each event of its own. Outside a replay there are none.
func (e *Entity) CatchUp(recorded instant.Time) {
	if e.replay != nil {
		e.replay.catchUp(recorded)
	}
}
