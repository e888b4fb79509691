package timeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"asof/internal/instant"
)

// Verify replays all the records of an entity, as it stood just before each revert
// that concerned it, and as it stands. It returns the first commit whose snapshots
// are not those that its changes call for. A history without any changes is a
// projection's, and passes if mayBeProjection is set.
func (t *Timeline) Verify(records []Record, standing *Standing, mayBeProjection bool) (commit int64, err error) {
	moments, bySeq := []int64{Never}, make([]*Record, len(records))
	for i := range records {
		bySeq[i] = &records[i]
		if moment := standing.RevertOf(records[i].Seq).Seq; !slices.Contains(moments, moment) {
			moments = append(moments, moment)
		}
	}
	slices.SortFunc(bySeq, func(a, b *Record) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, moment := range moments {
		stood := slices.DeleteFunc(slices.Clone(bySeq), func(r *Record) bool { return r.Seq >= moment || standing.RevertOf(r.Seq).Seq < moment })
		if mayBeProjection && !slices.ContainsFunc(stood, (*Record).IsChange) {
			continue
		}
		if no, problem := t.replay(stood); problem != nil && (err == nil || no < commit) {
			commit, err = no, problem
		}
	}
	return commit, err
}

func (t *Timeline) replay(records []*Record) (commit int64, err error) {
	t.Reset(nil)
	latest := instant.None
	for len(records) > 0 {
		group := firstEvent(records)
		if group[0].Recorded < latest {
			return group[0].Commit, errors.New("its recorded time goes back")
		}
		if err := t.check(group); err != nil {
			return group[0].Commit, err
		}
		latest, records = group[0].Recorded, records[len(group):]
	}
	return 0, nil
}

// firstEvent returns the records that the first call of Settle logged: those of one
// commit and one recorded time, up to a gap in their seqs.
func firstEvent(records []*Record) []*Record {
	for i, r := range records {
		if r.Commit != records[0].Commit || r.Recorded != records[0].Recorded || r.Seq != records[0].Seq+int64(i) {
			return records[:i]
		}
	}
	return records
}

// check replays the entries that one call of Settle logged. It returns an error
// unless their snapshots are exactly those that their changes call for.
func (t *Timeline) check(records []*Record) (err error) {
	var snapshots []*Entry
	for _, r := range records {
		t.restoreChange(&r.Entry)
		if r.IsSnapshot() {
			snapshots = append(snapshots, &r.Entry)
		}
	}
	t.evaluate()
	t.reconcile(func(*node) {}, func(i int) int64 {
		if err != nil {
			return 0
		}
		if len(snapshots) == 0 {
			err = fmt.Errorf("the snapshot at %s is missing", t.nodes[i].at)
			return 0
		}
		e := snapshots[0]
		snapshots, err = snapshots[1:], t.checkSnapshot(i, e)
		return e.Seq
	})
	if err == nil && len(snapshots) > 0 {
		return fmt.Errorf("no change calls for snapshot %d", snapshots[0].Seq)
	}
	return err
}

func (t *Timeline) checkSnapshot(i int, e *Entry) error {
	if n := t.nodes[i]; e.Valid != n.at || e.State != n.state {
		return fmt.Errorf("snapshot %d is not the state that the changes give at %s", e.Seq, n.at)
	}
	if e.Operation.IsUpend() {
		i--
	}
	if previous := t.snapshotInForce(i); e.PreviousSeq != previous || e.Operation.BuildsOnPrevious() != (previous != 0) {
		return fmt.Errorf("snapshot %d is a %s that does not name the snapshot before it", e.Seq, e.Operation)
	}
	return nil
}
