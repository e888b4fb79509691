package timeline

import (
	"slices"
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

// dumpPoint is what the point of an implied dump says: a state, and then the changes with an until that hold through it.
//
// Mostly there are none, and the state is the one before. But an implied dump shares the point of a stored
// one that has such repeats, if no other point or expiry lies between them. So rent=0 from January until
// forever is repeated at February's dump, and not at each one after it.
type dumpPoint struct {
	state   doc.Object
	repeats []Change
}

func (p dumpPoint) equal(q dumpPoint) bool {
	return p.state == q.state && slices.Equal(p.repeats, q.repeats)
}

// lastChange is the one that a later repeat would follow.
func (p dumpPoint) lastChange() Change {
	if len(p.repeats) > 0 {
		return p.repeats[len(p.repeats)-1]
	}
	return StateChange(p.state)
}

// sharedAt returns the point that an implied dump at a time would share, as the changes are now.
func (t *Timeline) sharedAt(at instant.Time) (p dumpPoint, isShared bool) {
	if !t.hasHeldRepeats {
		return p, false
	}
	changes := t.lastEdgeBy(at).changes
	if len(changes) == 0 || changes[0].Source != Dumped || changes[0].Keeps != "" {
		return p, false
	}
	p.state = changes[0].Data
	for _, c := range changes[1:] {
		switch {
		case c.Source != Held:
			return dumpPoint{}, false
		case c.isRepeat():
			c.DumpCommit = 0
			p.repeats = append(p.repeats, c.Change)
		default: // an amendment holds only for fields that no repeat before it gives
			p.state = c.Apply(p.state)
		}
	}
	return p, len(p.repeats) > 0
}

// noteShared notes what the implied dumps share, before the steps of an event can alter that.
func (t *Timeline) noteShared() {
	if t.implied != nil || !t.hasHeldRepeats {
		return
	}
	t.implied = map[*node]dumpPoint{}
	for _, n := range t.nodes {
		if p, isShared := t.sharedAt(n.at); isShared {
			t.implied[n] = p
		}
	}
}

// impliedAfter returns what the implied dumps from a node to the next say.
func (t *Timeline) impliedAfter(n *node) dumpPoint {
	if p, ok := t.implied[n]; ok {
		return p
	}
	return dumpPoint{state: n.answer}
}

// impliedAt returns what the dump at a time implies. Of one that has been spelled out, it has only the repeats that came with that.
func (t *Timeline) impliedAt(at instant.Time) (p dumpPoint) {
	n := t.inForce(at)
	if t.isTouched(at) {
		for _, c := range n.changes {
			if c.isRepeat() && c.DumpCommit != 0 {
				c.DumpCommit = 0
				p.repeats = append(p.repeats, c.Change)
			}
		}
		return p
	}
	if shared, isShared := t.sharedAt(at); isShared && len(t.steps) == 0 {
		return shared
	}
	return t.impliedAfter(n)
}

// imply changes what the implied dumps from a node to the next say.
func (t *Timeline) imply(n *node, p dumpPoint) {
	if t.implied == nil {
		t.implied = map[*node]dumpPoint{}
	}
	t.implied[n] = p
}

// spellOutDumps makes real points of the dumps in a range of times.
func (t *Timeline) spellOutDumps(from, to instant.Time) {
	for dump, ok := t.impliedDump(from, to); ok; dump, ok = t.impliedDump(dump.Valid+1, to) {
		n := t.nodeAt(dump.Valid)
		p := t.impliedAfter(n)
		implied := StateChange(p.state)
		implied.Source, implied.DumpCommit, implied.EventType = Dumped, dump.Commit, dump.EventType
		t.record(n, change{Change: implied})
		for _, repeat := range p.repeats {
			repeat.DumpCommit = dump.Commit
			t.record(n, change{Change: repeat})
		}
	}
}

// stopAtDump spells out the dump after a node that was just evaluated, if it could no longer be told from what is stored.
func (t *Timeline) stopAtDump(i int) {
	if len(t.steps) == 0 {
		return
	}
	n, next := t.nodes[i], instant.Forever
	found, isShared := t.sharedAt(n.at)
	if !isShared {
		found = dumpPoint{state: n.state}
	}
	if t.isAmending && found.state.Exists() && t.impliedAfter(n).state.Exists() {
		t.imply(n, found)
	}
	if found.equal(t.impliedAfter(n)) && (isShared || n.horizon == instant.Forever) {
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
	_, isShared := t.sharedAt(at)
	n := t.inForce(at)
	return !isShared && !t.isTouched(at) && n.state == state && n.horizon == instant.Forever
}
