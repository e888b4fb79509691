package store

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"asof/internal/timeline"
)

// Range is the commits from one number to another.
type Range struct{ From, To int64 }

// String returns the range as revert takes it.
func (r Range) String() string {
	if r.From == r.To {
		return fmt.Sprint(r.From)
	}
	return fmt.Sprintf("%d..%d", r.From, r.To)
}

// Ranges are some commits.
type Ranges []Range

// RangesOf returns the fewest ranges that have some commits, in order.
func RangesOf(commits []int64) (ranges Ranges) {
	for _, no := range slices.Compact(slices.Sorted(slices.Values(commits))) {
		if last := len(ranges) - 1; last >= 0 && ranges[last].To == no-1 {
			ranges[last].To = no
		} else {
			ranges = append(ranges, Range{no, no})
		}
	}
	return ranges
}

// Commits yields the commits of each range.
func (rs Ranges) Commits() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, r := range rs {
			for no := r.From; no <= r.To; no++ {
				if !yield(no) {
					return
				}
			}
		}
	}
}

// Words returns the ranges as revert takes them.
func (rs Ranges) Words() (words []string) {
	for _, r := range rs {
		words = append(words, r.String())
	}
	return words
}

func (rs Ranges) String() string { return strings.Join(rs.Words(), " ") }

// RangesOf returns what a commit reverts.
func (v *View) RangesOf(commit int64) (ranges Ranges) {
	first := sort.Search(len(v.Reverts), func(i int) bool { return v.Reverts[i].Commit >= commit })
	for i := first; i < len(v.Reverts) && v.Reverts[i].Commit == commit; i++ {
		ranges = append(ranges, Range{v.Reverts[i].From, v.Reverts[i].To})
	}
	return ranges
}

// ChangedSince returns the seqs that were written since an earlier view, and those that were reverted.
// What a revert brings back, it writes anew.
func (v *View) ChangedSince(before *View) []LogRange {
	ranges := []LogRange{{First: before.LastSeq + 1, Last: v.LastSeq}}
	for _, r := range v.Reverts[len(before.Reverts):] {
		ranges = append(ranges, LogRange{First: r.FirstSeq, Last: r.LastSeq})
	}
	return ranges
}

// Seqs returns the first and the last seq of a range of commits.
func (v *View) Seqs(r Range) (first, last int64, err error) {
	before, beforeErr := lastCommit(v.session, "WHERE commit_no = ?", r.From-1)
	end, err := v.Commit(r.To)
	if err = cmp.Or(beforeErr, err); err != nil {
		return 0, 0, err
	}
	return before.LastSeq + 1, end.LastSeq, nil
}

// Revert has the commit undo some ranges, before it adds anything else. Each takes a
// seq, which gives it a place in the change feed. Reads see that after the next Flush.
func (tx *Tx) Revert(ranges Ranges) error {
	c := &tx.Pending
	c.RevertsFrom, c.RevertsTo = ranges[0].From, ranges[0].To
	for _, r := range ranges {
		first, last, err := tx.Seqs(r)
		if err != nil {
			return err
		}
		c.LastSeq++
		tx.reverts = append(tx.reverts, timeline.Revert{Commit: c.No, Seq: c.LastSeq, From: r.From, To: r.To, FirstSeq: first, LastSeq: last})
		tx.Contents.Reverts = append(tx.Contents.Reverts, Revert{Range: r})
	}
	return nil
}

func (v *View) readReverts() ([]timeline.Revert, error) {
	const reverting = " FROM commits INDEXED BY commits_that_revert WHERE reverts_from > 0"
	if hasAny, err := queryOne[bool](v.session, "SELECT true"+reverting+" LIMIT 1"); !hasAny {
		return nil, err // the query below is slow to compile, and every command comes here
	}
	ranges := "SELECT commit_no, 0 AS position, reverts_from, reverts_to, true AS is_old" + reverting
	if slices.Contains(v.tables(), "reverts") {
		ranges += " AND commit_no NOT IN (SELECT commit_no FROM reverts) UNION ALL SELECT *, false FROM reverts"
	}
	columns := func(r *timeline.Revert) []any {
		return []any{&r.Commit, &r.Seq, (*micros)(&r.Projected), &r.From, &r.To, &r.FirstSeq, &r.LastSeq, &r.IsFormat1}
	}
	// A range is cut to the commits that there are, or a damaged one would take for ever to go through.
	return queryAll(v.session, columns, `
		SELECT commit_no,
		       1 + position + coalesce((SELECT last_seq FROM commits WHERE commit_no = r.commit_no - 1), 0),
		       (SELECT projected_at FROM commits WHERE commit_no = r.commit_no),
		       max(reverts_from, 1), min(reverts_to, (SELECT max(commit_no) FROM commits)),
		       1 + coalesce((SELECT last_seq FROM commits WHERE commit_no = r.reverts_from - 1), 0),
		       coalesce((SELECT last_seq FROM commits WHERE commit_no = r.reverts_to), 0), is_old
		FROM (`+ranges+`) r ORDER BY commit_no, position`)
}

// Writers returns the standing, sealed commits that wrote to a stream, from one on. Reverts are among them if asked for.
func (v *View) Writers(stream string, from int64, withReverts bool) ([]int64, error) {
	commits, err := queryAll(v.session, func(no *int64) []any { return []any{no} }, `
		SELECT DISTINCT commit_no FROM writes JOIN commits USING (commit_no)
		WHERE commit_no BETWEEN ? AND ? AND stream = ? AND (? OR command <> ?) ORDER BY commit_no`, from, v.Head.No, stream, withReverts, CommandRevert)
	return slices.DeleteFunc(commits, func(no int64) bool { return v.RevertedBy(no) != 0 }), err
}
