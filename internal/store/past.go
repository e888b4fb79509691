package store

import (
	"cmp"
	"slices"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// PastLoads returns the standing imports into a type, by commit, given its dumps.
func (v *View) PastLoads(typeName string, dumps Dumps) ([]timeline.PastLoad, error) {
	columns := func(l *timeline.PastLoad) []any { return []any{&l.Commit, &l.LastSeq, (*micros)(&l.Now), &l.EventType} }
	loads, err := queryAll(v.session, columns, `
		SELECT commit_no, last_seq, projected_at, event_type FROM commits c
		WHERE command = ? AND commit_no <= ? AND EXISTS (SELECT 1 FROM writes WHERE commit_no = c.commit_no AND stream = ?)
		ORDER BY commit_no`, CommandImport, v.Head.No, typeName)
	loads = slices.DeleteFunc(loads, func(l timeline.PastLoad) bool { return v.RevertedBy(l.Commit) != 0 })
	releases := map[int64][]timeline.Release{}
	for _, d := range dumps.All {
		releases[d.Commit] = append(releases[d.Commit], timeline.Release{Valid: d.Valid, Recorded: d.Recorded})
	}
	for i := 0; err == nil && i < len(loads); i++ {
		loads[i].Releases = releases[loads[i].Commit]
		err = v.completeLoad(&loads[i])
	}
	return loads, err
}

func (v *View) completeLoad(l *timeline.PastLoad) error {
	noted, loadsErr := v.Loads(l.Commit)
	repeats, err := contentOf(v, "repeats", (*Repeats).columns, l.Commit)
	if err = cmp.Or(loadsErr, err); err != nil {
		return err
	}
	l.IsFormat1 = len(noted) == 0
	switch {
	case !l.IsFormat1:
		load := &noted[0]
		l.Shape, l.Now, l.OnEnded, l.IsExport = timeline.Shape(load.Shape), load.Now, timeline.OnEnded(load.OnEnded), load.IsExport
		l.Fields = map[string]bool{}
		for _, name := range load.FieldNames() {
			l.Fields[name] = true
		}
	case len(l.Releases) == 0:
		l.Shape = timeline.ChangeLog
	case l.Releases[0].Valid == instant.None:
		l.Shape = timeline.Vintages
	default:
		l.Shape = timeline.FullDumps
	}
	for _, r := range repeats {
		runs, err := r.Runs()
		if err != nil {
			return err
		}
		if r.Recorded == instant.None {
			l.Retried = runs
		} else {
			l.Repeated = runs
		}
	}
	return nil
}

// Runs returns the seqs of the rows.
func (r *Repeats) Runs() (timeline.SeqRuns, error) {
	runs, ok := timeline.ParseSeqRuns(r.Seqs)
	if !ok {
		return nil, fault.New(fault.Damaged, "the list of the rows that commit %d repeated is malformed", r.Commit)
	}
	return runs, nil
}

// LastRepeat returns the latest recorded time at which a standing import repeated older rows of a type, or None.
func (v *View) LastRepeat(typeName string) (latest instant.Time, err error) {
	if !slices.Contains(v.tables(), "repeats") {
		return instant.None, nil
	}
	all, err := queryAll(v.session, func(r *Repeats) []any { return []any{&r.Commit, (*micros)(&r.Recorded)} },
		"SELECT commit_no, recorded_at FROM repeats WHERE type = ? AND commit_no <= ?", typeName, v.Head.No)
	for _, r := range all {
		if v.RevertedBy(r.Commit) == 0 {
			latest = max(latest, r.Recorded)
		}
	}
	return latest, err
}
