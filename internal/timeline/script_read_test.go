package timeline_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asof/internal/instant"
	"asof/internal/timeline"
)

func (r *register) chosen(a args) stream {
	if a.projection {
		return r.projected
	}
	return r.ofType
}

// asOf returns the query rule just after a commit. It gives the zero Record where no snapshot answers.
func (r *register) asOf(s stream, commit int64) func(valid, recorded instant.Time) timeline.Record {
	refs, then := s.refs(), timeline.Standing{LastSeq: r.lastSeqs[commit-1]}
	then.Masked = r.standing.Masked
	return func(valid, recorded instant.Time) timeline.Record {
		if ref := then.Winner(refs, valid, recorded); ref != nil {
			return s.at(ref)
		}
		return timeline.Record{}
	}
}

func (r *register) get(a args) {
	query := r.asOf(r.chosen(a), cmp.Or(a.commit, r.head()))
	for _, valid := range a.words {
		found := query(r.time(valid), cmp.Or(a.recorded, instant.Last))
		r.printf("%s: %s", valid, showState(found.State))
	}
}

func (r *register) log(a args) {
	written := r.chosen(a).where(madeBy(r.head()))
	slices.SortFunc(written, func(a, b timeline.Record) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, e := range written {
		r.printf("%s", showEntry(&e.Entry))
	}
}

func showEntry(e *timeline.Entry) string {
	text := fmt.Sprintf("#%d %s: ", e.Seq, showTime(e.Valid))
	if e.Mark == timeline.Supersedes {
		return fmt.Sprintf("#%d supersedes what was recorded in %s", e.Seq, showTime(e.Recorded))
	}
	text += map[timeline.Mark]string{timeline.Gone: "gone, ", timeline.Back: "back, ", timeline.Echo: "echo, "}[e.Mark]
	if e.Event != 0 {
		text += fmt.Sprintf("for commit %d, ", e.Event)
	}
	if !e.IsSnapshot() {
		return text + "no snapshot"
	}
	text += showState(e.State) + " " + e.Operation.String()
	if e.PreviousSeq != 0 {
		text += fmt.Sprintf(" on #%d", e.PreviousSeq)
	}
	if e.Operation.IsUpend() {
		text += strings.TrimSpace(fmt.Sprintf(", sub-event %d %s", e.SubEventIndex, e.SubEventType))
	}
	return text
}

func (r *register) window(a args) {
	refs := r.stands(r.chosen(a)).refs()
	start := timeline.WindowStart(refs, r.time(a.words[0]))
	var seqs []string
	timeline.InWindow(refs, start, func(ref *timeline.Ref) { seqs = append(seqs, fmt.Sprintf("#%d", ref.Seq)) })
	r.printf("starts at %s, reads %s", showTime(start), strings.Join(seqs, " "))
}

func (r *register) history(a args) {
	mode, valid := timeline.Points, instant.None
	if a.changes {
		mode = timeline.Changes
	} else if a.revisions {
		mode = timeline.Revisions
	}
	if len(a.words) > 0 {
		valid = r.time(a.words[0])
	}
	var ofType stream // which gives a projection its points
	if a.projection {
		ofType = r.stands(r.ofType)
	}
	var w timeline.Window
	w.Load(append(r.stands(r.chosen(a)), ofType...), instant.None)
	selection := timeline.Selection{Mode: mode, Valid: valid}
	for _, revision := range selection.Select(w.History(nil, len(ofType))) {
		row := showRange(revision.Valid, revision.ValidUntil) + ": " + showState(revision.State)
		if a.revisions {
			row += fmt.Sprintf(" revision %d, recorded %s", revision.Number, showRange(revision.Recorded, revision.RecordedUntil))
		}
		r.printf("%s", row)
	}
}

func (r *register) blame(a args) {
	whole := r.stands(r.chosen(a)).window(instant.First)
	blame := whole.Blame
	if a.projection {
		blame = whole.BlameResult
	}
	state, sources := blame(r.time(a.words[0]))
	for name, value := range state.Members() {
		r.printf("%s=%s: commit %d", name, value.Plain(), sources[name].Commit)
	}
}

func (r *register) spans(a args) {
	snapshots := r.chosen(a)
	var spans []timeline.Span
	err := new(timeline.Spanner).Spans(snapshots, &r.standing, func(span *timeline.Span) error {
		spans = append(spans, *span)
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
	r.checkSpans(snapshots, spans)
	slices.SortFunc(spans, func(a, b timeline.Span) int {
		return cmp.Or(cmp.Compare(a.Snapshot.Seq, b.Snapshot.Seq), cmp.Compare(a.Valid, b.Valid), cmp.Compare(a.Projected, b.Projected), cmp.Compare(a.Recorded, b.Recorded))
	})
	for _, s := range spans {
		r.printf("%s valid %s recorded %s projected %s", showState(s.Snapshot.State),
			showRange(s.Valid, s.ValidUntil), showRange(s.Recorded, s.RecordedUntil), showRange(s.Projected, s.ProjectedUntil))
	}
}

// checkSpans holds spans to the query rule, on each side of every boundary.
func (r *register) checkSpans(snapshots stream, spans []timeline.Span) {
	var valids, recordeds []instant.Time
	for _, s := range snapshots {
		valids, recordeds = append(valids, s.Valid-1, s.Valid), append(recordeds, s.Recorded-1, s.Recorded)
	}
	slices.Sort(valids)
	slices.Sort(recordeds)
	valids, recordeds = slices.Compact(valids), slices.Compact(recordeds)
	for commit := int64(1); commit <= r.head(); commit++ {
		query, projected := r.asOf(snapshots, commit), r.madeAt(commit)
		for _, valid := range valids {
			for _, recorded := range recordeds {
				var want []int64
				found := query(valid, recorded)
				if found.State.Exists() {
					want = append(want, found.Seq)
				}
				got := seqsAt(spans, valid, recorded, projected)
				if !slices.Equal(got, want) {
					r.t.Fatalf("valid %s, recorded %s, commit %d: the spans have %v, and the query rule %v", valid, recorded, commit, got, want)
				}
			}
		}
	}
}

func seqsAt(spans []timeline.Span, valid, recorded, projected instant.Time) (seqs []int64) {
	for _, s := range spans {
		if s.Valid <= valid && valid < s.ValidUntil &&
			s.Recorded <= recorded && recorded < s.RecordedUntil &&
			s.Projected <= projected && projected < s.ProjectedUntil {
			seqs = append(seqs, s.Snapshot.Seq)
		}
	}
	return seqs
}

func (r *register) feed(a args) {
	snapshots := r.chosen(a).where((*timeline.Record).IsSnapshot)
	passes := make([]bool, len(snapshots))
	for i, s := range snapshots {
		passes[i] = s.State.Exists() && s.State.Merge(a.data) == s.State
	}
	for i, s := range snapshots {
		place := "left out"
		if seq := r.standing.FeedPlace(snapshots, passes, i); seq != timeline.Never {
			place = fmt.Sprintf("at #%d", seq)
		}
		r.printf("#%d %s: %s %s", s.Seq, showTime(s.Valid), showState(s.State), place)
	}
}

func (r *register) verify(a args) {
	commit, err := new(timeline.Verifier).Verify(r.chosen(a), &r.standing, a.projection)
	if err != nil {
		r.printf("commit %d: %v", commit, err)
		return
	}
	r.printf("ok")
}
