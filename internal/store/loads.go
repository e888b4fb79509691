package store

import (
	"slices"

	"asof/internal/timeline"
)

// Loads returns what a commit left for later imports. One of format 1 left nothing.
func (v *View) Loads(commit int64) ([]Load, error) {
	return contentOf(v, "loads", (*Load).columns, commit)
}

// LastLoad returns what the latest standing import left for a type, or the zero Load.
func (v *View) LastLoad(typeName string) (Load, error) {
	for before := v.Head.No + 1; slices.Contains(v.tables(), "loads"); {
		loads, err := queryAll(v.session, (*Load).columns,
			"SELECT * FROM loads WHERE commit_no < ? AND type = ? ORDER BY commit_no DESC, position DESC LIMIT 1", before, typeName)
		if err != nil || len(loads) == 0 {
			return Load{}, err
		}
		if before = loads[0].Commit; v.RevertedBy(before) == 0 {
			return loads[0], nil
		}
	}
	return Load{}, nil
}

// IsByHand reports whether a commit was no import, or that of an edited export.
func (v *View) IsByHand(no int64) (bool, error) {
	commit, err := v.Commit(no)
	if err != nil || commit.Command != CommandImport {
		return err == nil, err
	}
	loads, err := v.Loads(no)
	return slices.ContainsFunc(loads, func(l Load) bool { return l.Edits > 0 }), err
}

// HandSeqs returns the first and last seq of each such commit that wrote to a type,
// and of each that may have written their entries again.
func (v *View) HandSeqs(typeName string) (timeline.SeqRuns, error) {
	byHand := "command <> ?"
	if slices.Contains(v.tables(), "loads") {
		byHand += " OR EXISTS (SELECT 1 FROM loads WHERE commit_no = c.commit_no AND (edits > 0 OR replays))"
	}
	ranges, err := queryAll(v.session, func(run *timeline.SeqRun) []any { return []any{&run.First, &run.Last} }, `
		SELECT coalesce((SELECT last_seq FROM commits WHERE commit_no = c.commit_no - 1), 0) + 1, last_seq
		FROM commits c WHERE (`+byHand+`) AND commit_no <= ? AND EXISTS (SELECT 1 FROM writes WHERE commit_no = c.commit_no AND stream = ?)
		ORDER BY commit_no`, CommandImport, v.Head.No, typeName)
	if v.isPending && v.start != nil {
		ranges = append(ranges, timeline.SeqRun{First: v.start.LastSeq + 1, Last: v.LastSeq})
	}
	return ranges, err
}

// FieldCommits returns the standing commit that brought in each field of a type.
func (v *View) FieldCommits(typeName string) (map[string]int64, error) {
	changes, err := v.FieldChanges(typeName, 0)
	commits := map[string]int64{}
	for _, c := range slices.Backward(changes) {
		if c.Forms != ForgetFields {
			commits[c.Name] = c.Commit
		}
	}
	return commits, err
}
