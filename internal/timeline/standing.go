package timeline

import (
	"math"
	"sort"

	"asof/internal/instant"
)

// Standing is the third axis: which entries count at some projected time.
type Standing struct {
	LastSeq int64
	Undone  []Revert // by the commits that they undo
}

// Revert is a commit that undoes a range of others, and the seqs that those had.
type Revert struct {
	Commit, Seq       int64
	Projected         instant.Time
	From, To          int64
	FirstSeq, LastSeq int64
}

// Never is later than any seq.
const Never = math.MaxInt64

// Stands reports whether the entry with a seq has been written, and not reverted.
func (s *Standing) Stands(seq int64) bool {
	return seq <= s.LastSeq && (len(s.Undone) == 0 || s.RevertOf(seq).Seq == Never)
}

// RevertOf returns the revert that undid the entry with a seq. If none did, its Seq is Never.
func (s *Standing) RevertOf(seq int64) Revert {
	i := sort.Search(len(s.Undone), func(i int) bool { return s.Undone[i].LastSeq >= seq })
	if i == len(s.Undone) || s.Undone[i].FirstSeq > seq {
		return Revert{Seq: Never, Projected: instant.Forever}
	}
	return s.Undone[i]
}

// RevertedBy returns the number of the commit that undid another, or 0.
func (s *Standing) RevertedBy(commit int64) int64 {
	i := sort.Search(len(s.Undone), func(i int) bool { return s.Undone[i].To >= commit })
	if i == len(s.Undone) || s.Undone[i].From > commit {
		return 0
	}
	return s.Undone[i].Commit
}

// Winner is the query rule. Of an entity's sorted refs, it returns the last standing
// snapshot whose valid and recorded times are not after those given, or nil.
func (s *Standing) Winner(refs []Ref, valid, recorded instant.Time) *Ref {
	end := len(refs)
	if end > 16 {
		end = sort.Search(end, func(i int) bool { return refs[i].Valid > valid })
	}
	for i := end - 1; i >= 0; i-- {
		if ref := &refs[i]; ref.Valid <= valid && ref.Recorded <= recorded && ref.IsSnapshot && s.Stands(ref.Seq) {
			return ref
		}
	}
	return nil
}

// FeedPlace returns the seq at which a filtered feed gives one of an entity's sorted
// snapshots, or Never. The feed has those that pass the filter, and those that take
// over from one that does. Each comes at its own seq, except after a back-fill: if
// Tilburg from 2021 was written first, it comes along with Breda from 2020.
func (s *Standing) FeedPlace(snapshots []Record, passes []bool, i int) int64 {
	own := &snapshots[i]
	if passes[i] {
		return own.Seq
	}
	place := int64(Never)
	for j := i - 1; j >= 0; j-- {
		earlier := &snapshots[j]
		if s.RevertOf(earlier.Seq).Seq < own.Seq || s.RevertOf(own.Seq).Seq < earlier.Seq {
			continue // the two never stood together
		}
		if passes[j] {
			place = min(place, max(own.Seq, earlier.Seq))
		}
		if earlier.Seq < own.Seq && earlier.Recorded <= own.Recorded {
			break // it hides those before it wherever own counts
		}
	}
	return place
}
