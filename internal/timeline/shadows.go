package timeline

import (
	"cmp"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// Shadows is the snapshots of an entity's window as a reader of the feed has them. That reader
// knows nothing of superseded ones, so those have to be covered wherever they would win.
// The zero Shadows is ready, and takes one entity after another.
type Shadows struct {
	snapshots []shadow
	line      Timeline
}

type shadow struct {
	valid, recorded instant.Time
	seq             int64
	state           doc.Object
	isCurrent       bool
}

func (s *Shadows) add(e *Entry, isCurrent bool) {
	if e.IsSnapshot() {
		s.snapshots = append(s.snapshots, shadow{e.Valid, e.Recorded, e.Seq, e.State, isCurrent})
	}
}

// Cover logs an [Echo] wherever the query rule, on all the snapshots that stand and those in the log, would
// give a wrong state at or after a recorded time. The window and the records aside are as they were before the write.
func (s *Shadows) Cover(log *Log, window, aside []Record, standing *Standing, from instant.Time) {
	var superseded []instant.Time
	for i := range log.Entries {
		if e := &log.Entries[i]; e.Mark == Supersedes {
			superseded = append(superseded, e.Recorded)
		}
	}
	s.snapshots = s.snapshots[:0]
	for i := range aside {
		if standing.Stands(aside[i].Seq) {
			s.add(&aside[i].Entry, false)
		}
	}
	if len(s.snapshots)+len(superseded) == 0 {
		return
	}
	for i := range window {
		_, isSuperseded := slices.BinarySearch(superseded, window[i].Recorded)
		s.add(&window[i].Entry, !isSuperseded)
	}
	for i := range log.Entries {
		s.add(&log.Entries[i], true)
	}
	slices.SortFunc(s.snapshots, func(a, b shadow) int { return cmp.Or(cmp.Compare(a.recorded, b.recorded), cmp.Compare(a.seq, b.seq)) })
	s.echo(log, from)
}

// echo takes the snapshots in the order in which they were recorded. The current ones say what the
// states are, and all of them what the query rule answers.
func (s *Shadows) echo(log *Log, from instant.Time) {
	t := &s.line
	t.Reset(nil)
	for group := range bulk.Runs(s.snapshots, func(s shadow) instant.Time { return s.recorded }) {
		for _, snapshot := range group {
			n := t.nodeAt(snapshot.valid)
			n.answer, n.snapshotSeq = snapshot.state, snapshot.seq
			t.mark(n)
			if snapshot.isCurrent {
				t.setState(n, snapshot.state)
			}
		}
		if group[0].recorded < from {
			continue
		}
		t.evaluate()
		t.reconcile(func(i int, isWrong bool) {
			if n := t.nodes[i]; isWrong {
				echo := Entry{Valid: n.at, Mark: Echo, State: n.state, Operation: RecreateToUpend, PreviousSeq: t.snapshotInForce(i - 1)}
				if echo.PreviousSeq == 0 {
					echo.Operation = NewToUpend
				}
				n.answer, n.snapshotSeq = n.state, log.append(&echo, group[0].recorded).Seq
			}
		})
	}
}
