// Package timeline is the model: what an entity's changes mean, and which
// snapshots must be stored so that a query never has to work that out.
//
// A timeline is a set of points, each with a list of changes. The state at time
// X is what those changes that have not expired by X make of an absent entity,
// point by point. Every write goes through [Timeline.ApplyAll] or a [Loader], and then
// [Timeline.Settle] returns the entries to store. A [Window] rebuilds a
// timeline from such entries. The package does no I/O, and the work of a write
// is proportional to what it changes.
package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// Timeline is one entity. The zero Timeline is empty and ready.
type Timeline struct {
	nodes  []*node // by valid time; those past its length are kept for reuse
	unused []roomyNode
	dumps  []Dump
	stop   <-chan struct{} // see [Window.StopOn]

	dirty     []*node // to be evaluated
	restored  []*node // given a snapshot by the current restore
	evaluated []*node // since the last Settle
	steps     []Step  // since the last Settle
	pending   []Entry // the changes that those steps made
	serials   int
	lastFound int          // among the nodes
	edgeLimit instant.Time // no edge is later, so that many retracted points are passed only once

	// implied has, until the next Settle, what the implied dumps after a node say, where that is not just its answer.
	implied        map[*node]dumpPoint
	isAmending     bool
	hasHeldRepeats bool // or it once had
}

// node is a valid time that matters or once did: a point, an expiry, the end of
// a period, or the place of a snapshot.
type node struct {
	at        instant.Time
	changes   []change // a node with changes is a point
	touched   bool     // it has had a change at some time
	hadPeriod bool     // or even a period

	expiries   int    // changes that expire here
	periodEnds int    // periods that end here
	endType    string // the event type of the latest of either

	evaluation
	builtOn        evaluation // that of the node before, when this one was evaluated
	findsEntity    bool       // before its own changes apply
	applied        int        // how many of the changes the evaluation covers
	digest         *digest    // of the changes, once there are many
	isDirty, isNew bool

	answer      doc.Object // the state here according to the snapshots
	snapshotSeq int64      // the latest snapshot at this very time, or 0
	markedGone  bool       // the entries say so of those snapshots
	followsGone bool       // in a projection: those of its source do

	step       int  // 1 + the index in Timeline.steps of the last step here
	endsAppend bool // a register's --until lies here
	revision   int  // 1 + the index of its open revision, while History runs
	revisions  int
	inForceSeq int64 // a snapshot that gave the answer, while History runs
}

type roomyNode struct {
	node
	room [1]change
}

// change is a Change at a point.
type change struct {
	Change
	serial int   // the same after a move
	seq    int64 // of the entry that it was restored from
}

func (n *node) isPoint() bool { return len(n.changes) > 0 }
func (n *node) isEdge() bool  { return n.isPoint() || n.expiries > 0 || n.periodEnds > 0 }

// hasDump reports whether a dump is stored at the node.
func (n *node) hasDump() bool {
	return slices.ContainsFunc(n.changes, func(c change) bool { return c.Source == Dumped })
}

// lastChange is for a point.
func (n *node) lastChange() *Change { return &n.changes[len(n.changes)-1].Change }

// isStated reports whether something other than a dump makes the node a point or an expiry.
func (n *node) isStated() bool {
	return n.expiries > 0 || slices.ContainsFunc(n.changes, func(c change) bool { return c.Source != Dumped && c.Source != Held })
}

// matters reports whether an evaluated node is a reason for a snapshot. A dump is one only where it
// changes the state, so that it makes no difference whether it is stored or implied.
func (n *node) matters() bool { return n.periodEnds > 0 || n.isStated() || n.state != n.builtOn.state }

// isGone reports whether the node has a snapshot, and no longer a reason for one.
func (n *node) isGone() bool { return n.snapshotSeq != 0 && (!n.matters() || n.followsGone) }

// Reset empties the timeline for an entity whose type has the given dumps, which
// are sorted by valid time.
func (t *Timeline) Reset(dumps []Dump) {
	*t = Timeline{
		nodes: t.nodes[:0], unused: t.unused, dumps: dumps, stop: t.stop,
		dirty: t.dirty[:0], restored: t.restored[:0], evaluated: t.evaluated[:0], steps: t.steps[:0], pending: t.pending[:0],
	}
}

// StateChange returns the change that gives a state whatever came before.
func StateChange(state doc.Object) Change {
	if state.Exists() {
		return Change{Kind: Replace, Data: state}
	}
	return Change{Kind: End}
}

// restore replays stored entries, which are in the order in which they were written.
func (t *Timeline) restore(entries []*Entry) {
	t.restored = t.restored[:0]
	for _, e := range entries {
		t.restoreChange(e)
		if e.isAboutSnapshots() {
			t.nodeAt(e.Valid).markedGone = e.Mark == Gone
		}
		if e.IsSnapshot() {
			n := t.nodeAt(e.Valid)
			n.answer, n.snapshotSeq, n.inForceSeq = e.State, e.Seq, e.Seq
			t.mark(n)
			t.restored = append(t.restored, n)
		}
	}
	sortNodes(t.restored)
	for _, n := range t.restored {
		t.carryAnswer(n)
	}
}

// restoreUntil restores those of the sorted entries that were recorded by a time, and returns the rest.
func (t *Timeline) restoreUntil(entries []*Entry, recorded instant.Time) (rest []*Entry) {
	known, rest := cutBefore(entries, recorded+1)
	t.restore(known)
	return rest
}

func (t *Timeline) restoreChange(e *Entry) {
	switch {
	case !e.IsChange() || e.Change.Kind == Mention:
	case e.Change.Kind == Retract:
		t.clear(t.nodeAt(e.Valid))
	default:
		t.add(t.nodeAt(e.Valid), change{Change: e.Change, seq: e.Seq})
	}
}

// carryAnswer hands a node's snapshot on to the later nodes without their own.
func (t *Timeline) carryAnswer(from *node) {
	i, _ := t.find(from.at)
	for _, n := range t.nodes[i+1:] {
		if n.snapshotSeq != 0 || n.answer == from.answer && !n.isDirty {
			return
		}
		n.answer, n.inForceSeq = from.answer, from.inForceSeq
		t.mark(n)
	}
}

// find returns the index of the first node at or after a time.
func (t *Timeline) find(at instant.Time) (i int, found bool) {
	i = min(t.lastFound, len(t.nodes))          // a step looks for its time over and over
	if i < len(t.nodes) && t.nodes[i].at < at { // and the next row of a series is for the next node
		i++
		t.lastFound = i
	}
	if i > 0 && t.nodes[i-1].at >= at || i < len(t.nodes) && t.nodes[i].at < at {
		// Most writes concern one of the last nodes, so the search starts there.
		i = len(t.nodes) - bulk.CountWhile(len(t.nodes), func(back int) bool { return t.nodes[len(t.nodes)-1-back].at >= at })
		t.lastFound = i
	}
	return i, i < len(t.nodes) && t.nodes[i].at == at
}

// nothing stands before the first node. It is never written to.
var nothing = node{evaluation: evaluation{horizon: instant.Forever}}

func (t *Timeline) before(i int) *node {
	if i == 0 {
		return &nothing
	}
	return t.nodes[i-1]
}

// inForce returns the last node at or before a time.
func (t *Timeline) inForce(at instant.Time) *node {
	i, found := t.find(at)
	if found {
		return t.nodes[i]
	}
	return t.before(i)
}

// between returns the nodes from one time to another, both included.
func (t *Timeline) between(from, to instant.Time) []*node {
	first, _ := t.find(from)
	end, found := t.find(to)
	if found {
		end++
	}
	return t.nodes[first:max(first, end)]
}

// nodeAt returns the node at a time, which it makes if need be.
func (t *Timeline) nodeAt(at instant.Time) *node {
	i, found := t.find(at)
	if found {
		return t.nodes[i]
	}
	var n *node
	if len(t.nodes) < cap(t.nodes) {
		n = t.nodes[:len(t.nodes)+1][len(t.nodes)]
	}
	if n == nil {
		n = t.newNode()
	}
	before := t.before(i)
	*n = node{at: at, changes: n.changes[:0], isNew: true, answer: before.answer, inForceSeq: before.inForceSeq}
	if p, ok := t.implied[before]; ok {
		t.implied[n] = p
	}
	t.nodes = slices.Insert(bulk.Grow(t.nodes, 1), i, n)
	t.mark(n)
	return n
}

// newNode allocates nodes by the batch, each with room for one change.
func (t *Timeline) newNode() *node {
	if len(t.unused) == 0 {
		const most = 8 << 10
		count := min(len(t.nodes)+1, most)
		t.unused = bulk.Make[roomyNode](count)[:count]
	}
	fresh := &t.unused[0]
	fresh.changes, t.unused = fresh.room[:0], t.unused[1:]
	return &fresh.node
}

func (t *Timeline) mark(n *node) {
	if !n.isDirty {
		n.isDirty = true
		t.dirty = append(t.dirty, n)
	}
}

func sortNodes(nodes []*node) {
	if len(nodes) > 1 {
		slices.SortFunc(nodes, func(a, b *node) int { return cmp.Compare(a.at, b.at) })
	}
}
