package store

import (
	"cmp"
	"slices"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// PastLoads returns the standing imports into a type, in order, given its dumps.
func (v *View) PastLoads(typeName string, dumps Dumps) (loads []timeline.PastLoad, err error) {
	commits, err := queryAll(v.session, func(no *int64) []any { return []any{no} }, `
		SELECT DISTINCT commit_no FROM writes LEFT JOIN commits USING (commit_no)
		WHERE stream = ? AND commit_no <= ? AND coalesce(command IN (?, ?), true) ORDER BY commit_no`, typeName, v.Head.No, CommandImport, CommandApply)
	for i := 0; err == nil && i < len(commits); i++ {
		if v.RevertedBy(commits[i]) == 0 {
			loads, err = v.appendLoads(loads, typeName, commits[i])
		}
	}
	releases := map[timeline.Turn][]timeline.Release{}
	for _, d := range dumps.All {
		teller := timeline.Turn{Commit: d.Commit, Part: d.Part}
		releases[teller] = append(releases[teller], timeline.Release{Valid: d.Valid, Recorded: d.Recorded})
	}
	for i := range loads {
		l := &loads[i]
		l.Releases = releases[timeline.Turn{Commit: l.Commit, Part: l.Part}]
		switch {
		case !l.IsFormat1 || len(l.Releases) == 0:
		case l.Releases[0].Valid == instant.None:
			l.Shape = timeline.Vintages
		default:
			l.Shape = timeline.FullDumps
		}
	}
	return loads, err
}

func (v *View) appendLoads(loads []timeline.PastLoad, typeName string, commit int64) ([]timeline.PastLoad, error) {
	c, commitErr := v.Commit(commit)
	noted, loadsErr := v.Loads(commit)
	repeats, err := contentOf(v, "repeats", (*Repeats).columns, commit)
	if err = cmp.Or(commitErr, loadsErr, err); err != nil {
		return nil, err
	}
	if len(noted) == 0 && c.Command == CommandImport {
		return append(loads, timeline.PastLoad{Load: timeline.Load{Now: c.ProjectedAt, EventType: c.EventType}, Commit: commit, LastSeq: c.LastSeq, IsFormat1: true}), nil
	}
	for _, load := range slices.DeleteFunc(noted, func(l Load) bool { return l.Type != typeName }) {
		past, err := v.pastLoad(&load, repeats)
		if err != nil {
			return nil, err
		}
		loads = append(loads, past)
	}
	return loads, nil
}

func (v *View) pastLoad(load *Load, repeats []Repeats) (timeline.PastLoad, error) {
	l := timeline.PastLoad{Commit: load.Commit, Part: load.Part, LastSeq: load.LastSeq}
	teller, err := v.Teller(load.Commit, load.Part)
	if err != nil {
		return l, err
	}
	l.Load = timeline.Load{
		Shape: timeline.Shape(load.Shape), EventType: teller.EventType, Now: load.Now,
		OnEnded: timeline.OnEnded(load.OnEnded), IsExport: load.IsExport, Fields: map[string]bool{},
	}
	for _, name := range load.FieldNames() {
		l.Fields[name] = true
	}
	for i := 0; err == nil && i < len(repeats); i++ {
		switch r := &repeats[i]; {
		case r.Part != load.Part:
		case r.Recorded == instant.None:
			l.Retried, err = r.Runs()
		default:
			l.Repeated, err = r.Runs()
		}
	}
	return l, err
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
