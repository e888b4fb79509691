package write

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/pack"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/tree"
)

// Operations counts snapshots, indexed by operation.
type Operations [timeline.NewToUpend + 1]int64

// Total returns the number of snapshots.
func (o *Operations) Total() (total int64) {
	for _, n := range o[timeline.NewToInsert:] {
		total += n
	}
	return total
}

// part is what one batch adds to one stream. Its seqs start where the commit's
// do, until the sink moves them to their place.
type part struct {
	packs      pack.Batch
	refs       []store.Want // in the order of the directory
	indexed    []indexed
	indexKeys  []byte
	forms      map[string]doc.Forms
	entities   int64
	operations Operations
	snapshots  []store.Record // if they are to be kept
}

// indexed is a record for a sort index. Its key ends at keyEnd in indexKeys.
type indexed struct {
	index, keyEnd int
	ref           pack.Ref
}

// partBuilder encodes the entries that a worker logs for a stream.
type partBuilder struct {
	*part
	log           timeline.Log
	encoder       pack.Encoder
	indexes       []store.Index
	tally         formTally
	keepSnapshots bool
}

func (b *partBuilder) start(p *part) {
	b.encoder.Reuse(p.packs)
	*p = part{refs: p.refs[:0], indexed: p.indexed[:0], indexKeys: p.indexKeys[:0]}
	b.part, b.log.NextSeq = p, b.encoder.FirstSeq
}

// endEntity takes the entries out of the log.
func (b *partBuilder) endEntity(id string) {
	if len(b.log.Entries) == 0 {
		return
	}
	first := len(b.refs)
	for i := range b.log.Entries {
		e := &b.log.Entries[i]
		ref := b.encoder.Add(id, e)
		b.refs = append(b.refs, store.Want{ID: id, Ref: ref})
		b.operations[e.Operation]++
		if b.keepSnapshots && e.IsSnapshot() {
			b.snapshots = append(b.snapshots, store.Record{ID: id, Entry: *e})
		}
		if !e.State.Exists() {
			continue
		}
		b.tally.add(e.State)
		for x := range b.indexes {
			b.indexKeys = b.indexes[x].Order.AppendSnapshotKey(b.indexKeys, id, e)
			b.indexed = append(b.indexed, indexed{x, len(b.indexKeys), ref})
		}
	}
	slices.SortFunc(b.refs[first:], func(a, b store.Want) int { return tree.CompareRefs(a.Ref, b.Ref) })
	b.entities++
	b.log.Entries = b.log.Entries[:0]
}

func (b *partBuilder) finish() { b.packs, b.forms = b.encoder.Finish(), b.tally.take() }

// formTally collects the forms that fields take. It looks at names once for each run of a shape.
type formTally struct {
	shape  doc.Shape
	forms  []doc.Forms // for the names of shape
	byName map[string]doc.Forms
}

func (t *formTally) add(state doc.Object) {
	if state.Shape != t.shape {
		t.fold()
		t.shape = state.Shape
	}
	var value doc.Value
	for i, rest := 0, state.Values; rest != ""; i++ {
		if i == len(t.forms) {
			t.forms = append(t.forms, 0)
		}
		value, rest = doc.Cut(rest)
		t.forms[i] |= value.Form()
	}
}

func (t *formTally) fold() {
	if t.byName == nil {
		t.byName = map[string]doc.Forms{}
	}
	forms := t.forms
	for name := range t.shape.Names() {
		if len(forms) > 0 {
			t.byName[name], forms = t.byName[name]|forms[0], forms[1:]
		}
	}
	t.shape, t.forms = "", t.forms[:0]
}

func (t *formTally) take() map[string]doc.Forms {
	t.fold()
	byName := t.byName
	t.byName = nil
	return byName
}
