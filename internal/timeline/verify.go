package timeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"asof/internal/bulk"
	"asof/internal/instant"
)

// Verifier checks entities, one after another. The zero Verifier is ready.
type Verifier struct {
	story   story
	line    Timeline
	shadows Shadows
}

// StopOn is like [Window.StopOn].
func (v *Verifier) StopOn(stop <-chan struct{}) { v.line.stop = stop }

// Verify checks all the records of an entity: as it stands, and as it stood just before each
// revert or replay that concerned it. It returns the first commit whose snapshots are not those that
// its changes call for. A history without any changes is a projection's, and passes if mayBeProjection is set.
func (v *Verifier) Verify(records []Record, standing *Standing, mayBeProjection bool) (commit int64, err error) {
	v.story.load(records, nil)
	for _, lastSeq := range v.moments(standing) {
		then := standing.upTo(lastSeq)
		stood := v.story.current(then)
		no, problem := v.checkEchoes(stood, then)
		if problem == nil && (!mayBeProjection || slices.ContainsFunc(stood, (*Record).IsChange)) {
			no, problem = v.checkHistory(stood, then)
		}
		if problem == nil && lastSeq == standing.LastSeq {
			no, problem = checkEventsStand(stood, standing)
		}
		if problem != nil && (err == nil || no < commit) {
			commit, err = no, problem
		}
	}
	return commit, err
}

// moments returns the last seq before each commit that took entries from the entity or put some in its past, and the last of all.
func (v *Verifier) moments(standing *Standing) []int64 {
	moments := []int64{standing.LastSeq}
	if len(standing.Masked) == 0 && !v.isRewritten(standing) {
		return moments
	}
	altering, firstSeqs := map[int64]bool{}, map[int64]int64{} // by commit
	for i := range v.story.records {
		r := &v.story.records[i]
		if revert := standing.RevertOf(r.Seq); revert.Seq != Never {
			altering[revert.Commit] = true
		}
		if r.Mark == Supersedes {
			altering[r.Commit] = true
		}
		firstSeqs[r.Commit] = min(r.Seq, cmp.Or(firstSeqs[r.Commit], r.Seq))
	}
	for commit := range altering {
		moments = append(moments, min(cmp.Or(firstSeqs[commit], Never), standing.Masked.firstSeqOf(commit))-1)
	}
	slices.Sort(moments)
	return slices.Compact(moments)
}

// firstSeqOf returns the first seq with which a commit masked any, or Never.
func (rs Reverts) firstSeqOf(commit int64) int64 {
	first := int64(Never)
	for i := range rs {
		if rs[i].Commit == commit {
			first = min(first, rs[i].Seq)
		}
	}
	return first
}

// isRewritten reports whether a replay has superseded any of the entity's entries.
func (v *Verifier) isRewritten(then *Standing) bool {
	return slices.ContainsFunc(recordsAt(v.story.records, instant.First), func(r Record) bool { return r.Mark == Supersedes && then.Stands(r.Seq) })
}

// checkEchoes checks that the query rule alone gives the current states.
func (v *Verifier) checkEchoes(stood []*Record, then *Standing) (commit int64, err error) {
	s, isShadowed := &v.shadows, false
	s.snapshots = s.snapshots[:0]
	for _, r := range v.story.byRecorded {
		isCurrent := len(stood) > 0 && stood[0] == r
		if isCurrent {
			stood = stood[1:]
		}
		if then.Stands(r.Seq) {
			s.add(&r.Entry, isCurrent)
			commit, isShadowed = max(commit, r.Commit), isShadowed || r.IsSnapshot() && !isCurrent
		}
	}
	var lacking Log
	if isShadowed {
		s.echo(&lacking, instant.First)
	}
	if len(lacking.Entries) == 0 {
		return 0, nil
	}
	return commit, fmt.Errorf("a superseded snapshot at %s is not covered", lacking.Entries[0].Valid)
}

func checkEventsStand(stood []*Record, standing *Standing) (commit int64, err error) {
	for _, r := range stood {
		if revert := standing.RevertedBy(r.EventCommit()); revert != 0 && r.IsChange() {
			return revert, fmt.Errorf("entry %d still stands, though its event was reverted", r.Seq)
		}
	}
	return 0, nil
}

func (v *Verifier) checkHistory(records []*Record, then *Standing) (commit int64, err error) {
	// An entry names the snapshot before it as that was when it was written, and a replay may have changed that since.
	var namesSince, latest int64
	for _, r := range slices.Backward(records) {
		if r.Seq > latest && latest != 0 {
			namesSince = max(namesSince, r.Seq)
		}
		latest = min(r.Seq, cmp.Or(latest, r.Seq))
	}
	for i := range v.story.records {
		r := &v.story.records[i]
		if revert := then.RevertOf(r.Seq); revert.Seq <= then.LastSeq {
			namesSince = max(namesSince, revert.Seq)
		} else if r.Mark == Supersedes && r.Seq <= then.LastSeq {
			namesSince = max(namesSince, r.Seq)
		}
	}
	v.line.Reset(nil)
	type settling struct { // what the records of one call of Settle have in common
		commit int64
		turn   Turn
	}
	var turn Turn
	for group := range bulk.Runs(records, func(r *Record) settling { return settling{r.Commit, r.turn()} }) {
		if group[0].turn().Before(turn) {
			return group[0].Commit, errors.New("its events are out of turn")
		}
		if err := v.line.check(group, group[0].Seq > namesSince); err != nil {
			return group[0].Commit, err
		}
		turn = group[0].turn()
	}
	return 0, nil
}

// check replays the entries that one call of Settle logged. It returns an error
// unless their snapshots are exactly those that their changes call for.
func (t *Timeline) check(records []*Record, namesPrevious bool) (err error) {
	var snapshots []*Entry
	for _, r := range records {
		t.restoreChange(&r.Entry)
		if r.isAboutSnapshots() {
			n := t.nodeAt(r.Valid)
			n.markedGone = r.Mark == Gone
			t.mark(n)
		}
		if r.IsSnapshot() {
			snapshots = append(snapshots, &r.Entry)
		}
	}
	t.evaluate()
	t.reconcile(func(i int, isWrong bool) {
		switch n := t.nodes[i]; {
		case err != nil:
		case n.markedGone && n.matters():
			err = fmt.Errorf("the point at %s is marked as gone", n.at)
		case !isWrong:
		case len(snapshots) == 0:
			err = fmt.Errorf("the snapshot at %s is missing", n.at)
		default:
			err = t.checkSnapshot(i, snapshots[0], namesPrevious)
			n.answer, n.snapshotSeq, snapshots = n.state, snapshots[0].Seq, snapshots[1:]
		}
	})
	if err == nil && len(snapshots) > 0 {
		return fmt.Errorf("no change calls for snapshot %d", snapshots[0].Seq)
	}
	return err
}

func (t *Timeline) checkSnapshot(i int, e *Entry, namesPrevious bool) error {
	if n := t.nodes[i]; e.Valid != n.at || e.State != n.state {
		return fmt.Errorf("snapshot %d is not the state that the changes give at %s", e.Seq, n.at)
	}
	if e.Operation.IsUpend() {
		i--
	}
	if previous := t.snapshotInForce(i); namesPrevious && e.PreviousSeq != previous || e.Operation.BuildsOnPrevious() != (previous != 0) {
		return fmt.Errorf("snapshot %d is a %s that does not name the snapshot before it", e.Seq, e.Operation)
	}
	return nil
}
