package timeline

import (
	"sort"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Dump is a file that gave everything that a type held at one valid time.
//
// A dump is a point of every entity of its type, but is stored only for those
// that it changed. For the others it is implied: it says what the state there
// already is. Before a write can alter that, the implied change is spelled out.
type Dump struct {
	Valid, Recorded instant.Time
	Commit          int64
	Part            int
	EventType       string
}

// Turn returns the dump's place among the events.
func (d *Dump) Turn() Turn { return Turn{d.Recorded, d.Commit, d.Part} }

// dumpsFrom returns those of the sorted dumps that are at or after a time.
func dumpsFrom(dumps []Dump, at instant.Time) []Dump {
	return dumps[sort.Search(len(dumps), func(i int) bool { return dumps[i].Valid >= at }):]
}

// FindDump returns the one of the sorted dumps that is at a time.
func FindDump(dumps []Dump, at instant.Time) (Dump, bool) {
	if dumps = dumpsFrom(dumps, at); len(dumps) > 0 && dumps[0].Valid == at {
		return dumps[0], true
	}
	return Dump{}, false
}

// impliedDump returns the first dump in a range of times that is not spelled out.
func (t *Timeline) impliedDump(from, to instant.Time) (Dump, bool) {
	for _, dump := range dumpsFrom(t.dumps, from) {
		if dump.Valid > to {
			break
		}
		if !t.isTouched(dump.Valid) {
			return dump, true
		}
	}
	return Dump{}, false
}

// isTouched reports whether there is or was a change at a time.
func (t *Timeline) isTouched(at instant.Time) bool {
	i, found := t.find(at)
	return found && t.nodes[i].touched
}

// impliedAfter returns the state that the implied dumps from a node to the next say.
func (t *Timeline) impliedAfter(n *node) doc.Object {
	if state, ok := t.amended[n]; ok {
		return state
	}
	return n.answer
}

// spellOutDumps makes real points of the dumps in a range of times.
func (t *Timeline) spellOutDumps(from, to instant.Time) {
	for dump, ok := t.impliedDump(from, to); ok; dump, ok = t.impliedDump(dump.Valid+1, to) {
		n := t.nodeAt(dump.Valid)
		implied := StateChange(t.impliedAfter(n))
		implied.Source, implied.DumpCommit, implied.EventType = Dumped, dump.Commit, dump.EventType
		t.record(n, change{Change: implied})
	}
}

// stopAtDump keeps a state that was just evaluated from running over a dump.
func (t *Timeline) stopAtDump(i int) {
	n, next := t.nodes[i], instant.Forever
	if t.isAmending && n.state.Exists() && t.impliedAfter(n).Exists() {
		t.amended[n] = n.state
	}
	if len(t.steps) == 0 || n.state == t.impliedAfter(n) && n.horizon == instant.Forever {
		return
	}
	if i+1 < len(t.nodes) {
		next = t.nodes[i+1].at
	}
	if dump, ok := t.impliedDump(n.at, next-1); ok {
		t.spellOutDumps(dump.Valid, dump.Valid)
		t.evaluateNode(i)
	}
}

// implies reports whether a dump that gives a state at a time may leave that
// unsaid, because it is so already and nothing that follows depends on it.
func (t *Timeline) implies(at instant.Time, state doc.Object) bool {
	t.evaluate()
	n := t.inForce(at)
	return !t.isTouched(at) && n.state == state && n.horizon == instant.Forever
}
