package timeline

import (
	"math"
	"slices"
	"sort"

	"asof/internal/instant"
)

// Standing is the third axis: which entries and which commits count at some projected time.
//
// The two differ after a revert of a revert. The events of a commit then count again,
// but its entries never do: readers of the feed have forgotten them, so they are written anew.
type Standing struct {
	LastSeq int64
	// Masked has the commits whose entries no longer stand, each under the first revert that named it.
	Masked Reverts
	// Undone has the commits whose events no longer count.
	Undone Reverts
}

// Revert is a commit that undoes a range of others, and the seqs that those had.
type Revert struct {
	Commit, Seq       int64
	Projected         instant.Time
	From, To          int64
	FirstSeq, LastSeq int64
	IsFormat1         bool
}

// Reverts are ranges of commits that do not overlap, in order.
type Reverts []Revert

// NewStanding returns what stands after some reverts, which are in the order in which they were made.
func NewStanding(lastSeq int64, reverts []Revert) Standing {
	s := Standing{LastSeq: lastSeq}
	for _, r := range reverts {
		s.Masked.add(r)
	}
	for _, r := range slices.Backward(reverts) {
		if s.Undone.By(r.Commit) == 0 {
			s.Undone.add(r)
		}
	}
	return s
}

// add inserts the parts of a range that the list lacks.
func (rs *Reverts) add(r Revert) {
	for i := rs.reaching(r.From); r.From <= r.To; i++ {
		if i == len(*rs) || (*rs)[i].From > r.To {
			*rs = slices.Insert(*rs, i, r)
			return
		}
		next := (*rs)[i]
		if part := r; part.From < next.From {
			part.To, part.LastSeq = next.From-1, next.FirstSeq-1
			*rs = slices.Insert(*rs, i, part)
			i++
		}
		r.From, r.FirstSeq = next.To+1, next.LastSeq+1
	}
}

func (rs Reverts) reaching(commit int64) int {
	return sort.Search(len(rs), func(i int) bool { return rs[i].To >= commit })
}

// By returns the number of the commit that reverts another, or 0.
func (rs Reverts) By(commit int64) int64 {
	if i := rs.reaching(commit); i < len(rs) && rs[i].From <= commit {
		return rs[i].Commit
	}
	return 0
}

// Never is later than any seq.
const Never = math.MaxInt64

// Stands reports whether the entry with a seq has been written, and not reverted.
func (s *Standing) Stands(seq int64) bool {
	return seq <= s.LastSeq && (len(s.Masked) == 0 || s.RevertOf(seq).Seq > s.LastSeq)
}

// RevertOf returns the revert that masked the entry with a seq. If none did, its Seq is Never.
func (s *Standing) RevertOf(seq int64) Revert {
	i := sort.Search(len(s.Masked), func(i int) bool { return s.Masked[i].LastSeq >= seq })
	if i == len(s.Masked) || s.Masked[i].FirstSeq > seq {
		return Revert{Seq: Never, Projected: instant.Forever}
	}
	return s.Masked[i]
}

// RevertedBy returns the number of the standing commit that undid another, or 0.
func (s *Standing) RevertedBy(commit int64) int64 { return s.Undone.By(commit) }

// upTo returns which entries stood when a seq was the last.
func (s *Standing) upTo(seq int64) *Standing { return &Standing{LastSeq: seq, Masked: s.Masked} }

// IsCurrent reports whether one of an entity's sorted refs is part of its history: it
// stands, no replay has superseded it, and it is not there only for the feed or for replays.
func (s *Standing) IsCurrent(refs []Ref, ref *Ref) bool {
	return ref.Mark < Supersedes && s.Stands(ref.Seq) && (refs[0].Valid != instant.First || !s.isSuperseded(refs, ref))
}

func (s *Standing) isSuperseded(refs []Ref, ref *Ref) bool {
	later, _ := slices.BinarySearchFunc(refs, Ref{Valid: instant.First, Recorded: ref.Recorded, Seq: ref.Seq}, CompareRefs)
	for _, other := range refs[later:] {
		if other.Valid != instant.First || other.Recorded != ref.Recorded {
			break
		}
		if other.Mark == Supersedes && s.Stands(other.Seq) {
			return true
		}
	}
	return false
}

// Current returns those of an entity's sorted refs that are current. That is mostly all, and then it makes no copy.
func (s *Standing) Current(refs []Ref) []Ref {
	for i := range refs {
		if !s.IsCurrent(refs, &refs[i]) {
			return slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool { return !s.IsCurrent(refs, &ref) })
		}
	}
	return refs
}

// Decider is the query rule. Of an entity's sorted refs, it returns the last current
// snapshot whose valid and recorded times are not after those given, or nil.
func (s *Standing) Decider(refs []Ref, valid, recorded instant.Time) *Ref {
	return s.last(refs, valid, recorded, false)
}

// Winner is like Decider, but passes over the valid times of points that are gone. It gives the same state.
func (s *Standing) Winner(refs []Ref, valid, recorded instant.Time) *Ref {
	return s.last(refs, valid, recorded, true)
}

func (s *Standing) last(refs []Ref, valid, recorded instant.Time, passesGone bool) *Ref {
	end, back := len(refs), instant.None
	if end > 16 {
		end = sort.Search(end, func(i int) bool { return refs[i].Valid > valid })
	}
	for i := end - 1; i >= 0; i-- {
		switch ref := &refs[i]; {
		case ref.Valid > valid || ref.Recorded > recorded || !s.IsCurrent(refs, ref):
		case ref.Mark == Gone && passesGone && ref.Valid != back:
			valid = ref.Valid - 1
		case ref.IsSnapshot:
			return ref
		case ref.Mark == Back:
			back = ref.Valid
		}
	}
	return nil
}

// FeedPlace returns the seq at which a filtered feed gives one of an entity's sorted
// snapshots, or Never. The feed has those that pass the filter, and those that take
// over from one that does. Each comes at its own seq, except after a back-fill: if
// Tilburg from 2021 was written first, it comes along with Breda from 2020.
// Likewise one comes at a revert that uncovers a snapshot which passes.
func (s *Standing) FeedPlace(snapshots []Record, passes []bool, i int) int64 {
	own := &snapshots[i]
	if passes[i] {
		return own.Seq
	}
	place, matters, goes := int64(Never), own.Seq, s.RevertOf(own.Seq).Seq
	for j := i - 1; j >= 0 && matters < goes; j-- {
		earlier := &snapshots[j]
		earlierGoes := s.RevertOf(earlier.Seq).Seq
		if earlierGoes <= matters || goes < earlier.Seq {
			continue // the two never stood together
		}
		if passes[j] {
			place = min(place, max(matters, earlier.Seq))
		}
		if earlier.Seq < own.Seq && earlier.Recorded <= own.Recorded {
			matters = earlierGoes // until then it hides those before it wherever own counts
		}
	}
	return place
}
