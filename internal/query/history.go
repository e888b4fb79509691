package query

import (
	"cmp"
	"context"
	"slices"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/pack"
	"asof/internal/store"
	"asof/internal/timeline"
)

// HistoryMode says what a row of a history is.
type HistoryMode uint8

// The modes.
const (
	Points    HistoryMode = iota // a point or an expiry
	Changes                      // a run of those with equal states
	Revisions                    // a state that one of them has had
)

func (s *Scope) historyLayout(mode HistoryMode) layout {
	if mode == Revisions {
		return s.stateLayout(validUntilColumn, recordedUntilColumn, ownColumn("_revision", 0), endedColumn)
	}
	return s.stateLayout(validUntilColumn, endedColumn)
}

// History lists whole timelines as they were known at the pin, or just the point
// in force at its valid time if it has one.
func (s *Scope) History(ctx context.Context, ids []string, mode HistoryMode, listing Listing, out Output) error {
	t, err := s.newTable(s.historyLayout(mode), listing)
	if err != nil {
		return err
	}
	if t.order.String() == field.ID {
		t.order = nil // which is how the rows come
	}
	var missing []string
	err = list(ctx, t, s.readEntities(entityReader{
		ids: ids, choose: s.chooseTimeline(),
		newWorker: func() func([]store.Want, []store.Record, adder) error { return (&historian{scope: s, mode: mode}).rows },
	}, &missing), out)
	return cmp.Or(err, s.absent(missing, "history"))
}

// chooseTimeline wants all that is known of an entity, by recorded time. A
// projection has only snapshots, so its points are those of its type.
func (s *Scope) chooseTimeline() func(*batcher, string, []pack.Ref) error {
	ofType := s.latest.Cursor(s.Stream.Type)
	return func(b *batcher, id string, refs []pack.Ref) error {
		b.expect(len(refs))
		for i := range refs {
			if s.knows(&refs[i]) {
				b.want(id, &refs[i])
			}
		}
		if !s.Stream.IsProjection() || !b.wanted() {
			return nil
		}
		for _, ref := range ofType.Find(id) {
			if s.knows(&ref) {
				b.wantMarked(id, &ref)
			}
		}
		return ofType.Err()
	}
}

// sortedEntries appends the entries of records in the order in which they were
// recorded. Those that are marked, as of a projection's type, keep only their changes.
func sortedEntries(dst []*timeline.Entry, wants []store.Want, records []store.Record) []*timeline.Entry {
	for i := range records {
		if wants[i].IsMarked {
			records[i].Operation = timeline.NoSnapshot
		}
		dst = append(dst, &records[i].Entry)
	}
	timeline.SortEntries(dst)
	return dst
}

// historian makes the rows of histories, on one goroutine.
type historian struct {
	scope     *Scope
	mode      HistoryMode
	line      timeline.Timeline
	entries   []*timeline.Entry
	revisions []timeline.Revision
	bySeq     []*store.Record
	row       row
	own       [1]doc.Value
}

func (h *historian) rows(wants []store.Want, records []store.Record, add adder) error {
	h.entries = sortedEntries(h.entries[:0], wants, records)
	// A projection knows nothing of an entity before its first snapshot of it.
	if first := slices.IndexFunc(h.entries, (*timeline.Entry).IsSnapshot); first > 0 && h.scope.Stream.IsProjection() {
		for _, e := range h.entries[:first] {
			e.Recorded = h.entries[first].Recorded
		}
	}
	h.revisions = h.line.History(h.revisions, h.entries)
	h.bySeq = h.bySeq[:0]
	for i := range records {
		h.bySeq = append(h.bySeq, &records[i])
	}
	slices.SortFunc(h.bySeq, func(a, b *store.Record) int { return cmp.Compare(a.Seq, b.Seq) })

	for _, revision := range h.selected() {
		r := &h.row
		*r = row{id: records[0].ID, own: h.own[:]}
		if i, found := slices.BinarySearchFunc(h.bySeq, revision.Seq, func(r *store.Record, seq int64) int { return cmp.Compare(r.Seq, seq) }); found {
			r.setRecord(h.bySeq[i])
		}
		r.state, r.valid, r.validUntil = revision.State, revision.Valid, revision.ValidUntil
		r.recorded, r.recordedUntil, h.own[0] = revision.Recorded, revision.RecordedUntil, doc.Int(revision.Number)
		if err := add(r); err != nil {
			return err
		}
	}
	return nil
}

func isCurrent(r *timeline.Revision) bool { return r.RecordedUntil == instant.Forever }

// selected returns the revisions that the mode and the pin ask for.
func (h *historian) selected() []timeline.Revision {
	revisions := h.revisions
	if h.mode != Revisions {
		revisions = slices.DeleteFunc(revisions, func(r timeline.Revision) bool { return !isCurrent(&r) })
	}
	if h.mode == Changes {
		joined := revisions[:0]
		for _, r := range revisions {
			if last := len(joined) - 1; last >= 0 && joined[last].State == r.State {
				joined[last].ValidUntil = r.ValidUntil
			} else {
				joined = append(joined, r)
			}
		}
		revisions = joined
	}
	at := h.scope.Pin.Valid
	if at == instant.None {
		return revisions
	}
	inForce := instant.None
	for i := range revisions {
		if r := &revisions[i]; isCurrent(r) && r.Valid <= at {
			inForce = r.Valid
		}
	}
	return slices.DeleteFunc(revisions, func(r timeline.Revision) bool { return r.Valid != inForce })
}
