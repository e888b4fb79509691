package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
)

// A projection's timeline has a point for each snapshot of its source, which
// simply holds the projected state. So the same Settle finds the fewest snapshots
// that give those states, for a new write and for a new version alike.

// Project logs what a write means for a projection, whose window this is. Stored is
// the same window of the source, sources are its new entries, and each of those has a result.
func (w *Window) Project(log *Log, stored []Record, sources []*Entry, results []doc.Object, eventTypeOf func(event int64, part int) string) {
	t := w.Timeline()
	for i := range stored {
		if source := &stored[i]; source.isAboutSnapshots() { // a point that keeps its result, whatever changes before it
			n := t.nodeAt(source.Valid)
			n.followsGone = source.Mark == Gone
			t.setState(n, n.answer)
		}
	}
	for group := range bulk.Runs(sources, func(e *Entry) Turn { return Turn{e.Recorded, e.Event, e.Origin.Part} }) {
		log.Event, log.Part = group[0].Event, group[0].Origin.Part
		t.follow(log, group, results, eventTypeOf(log.Event, log.Part))
		results = results[len(group):]
	}
	log.Event, log.Part = 0, 0
}

// Reproject is like Project for a new version of the program, and all of a source's entries, each with its Event.
// It adds a snapshot wherever older versions answer otherwise, and tells compare of both results.
func (w *Window) Reproject(log *Log, sources []*Entry, results []doc.Object, eventType string, compare func(source *Entry, from, to doc.Object)) {
	t, older := &w.line, w.InOrder()
	t.Reset(nil)
	w.past.Reset(nil) // as the older versions alone have it
	log.Repair = true
	for group := range bulk.Runs(sources, recordedAt) {
		w.past.restoreUntil(older, group[0].Recorded)
		older = t.restoreUntil(older, group[0].Recorded)
		for i, source := range group {
			if source.IsSnapshot() {
				compare(source, w.past.Answer(source.Valid), results[i])
			}
		}
		first := len(log.Entries)
		t.follow(log, group, results, eventType)
		credit(log.Entries[first:], group)
		results = results[len(group):]
	}
}

// credit has each new entry of a projection name the event behind it: that of the source in force at its valid time.
func credit(entries []Entry, sources []*Entry) {
	if len(entries) == 0 {
		return
	}
	byValid := slices.Clone(sources)
	slices.SortStableFunc(byValid, func(a, b *Entry) int { return cmp.Compare(a.Valid, b.Valid) })
	behind := byValid[0]
	for i := range entries {
		for ; len(byValid) > 0 && byValid[0].Valid <= entries[i].Valid; byValid = byValid[1:] {
			if byValid[0].isAboutSnapshots() {
				behind = byValid[0]
			}
		}
		entries[i].Origin, entries[i].Event = behind.Origin, behind.Event
	}
}

// follow gives the timeline the results for entries of its source that have one recorded time.
func (t *Timeline) follow(log *Log, sources []*Entry, results []doc.Object, eventType string) {
	for i, source := range sources {
		if source.isAboutSnapshots() {
			n := t.nodeAt(source.Valid)
			n.followsGone = source.Mark == Gone
			t.mark(n)
		}
		if !source.IsSnapshot() {
			continue
		}
		step := Step{Verb: source.Operation.verb(), At: source.Valid, Origin: source.Origin, Change: Change{EventType: eventType}}
		if source.Operation.IsUpend() {
			step.Change.EventType, step.Index = source.SubEventType, source.SubEventIndex
		}
		t.steps = append(t.steps, step)
		n := t.nodeAt(source.Valid)
		n.step = len(t.steps)
		t.setState(n, results[i])
		n.changes[0].EventType = step.Change.EventType
	}
	log.NextRewrite = 1
	t.Settle(log, sources[0].Recorded)
	for _, source := range sources { // as a later write would find them
		if source.IsSnapshot() {
			t.nodeAt(source.Valid).changes[0].EventType = ""
		}
	}
}

// verb returns the one that gives a projection's snapshot the operation of its source's.
func (o Operation) verb() Verb {
	switch o {
	case NewToInsert, UpdateToAppend:
		return Register
	case UpdateToAmend:
		return Amend
	default:
		return Recreate
	}
}

func (t *Timeline) setState(n *node, state doc.Object) {
	t.clear(n)
	t.add(n, change{Change: StateChange(state)})
}
