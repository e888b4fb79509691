package store

import (
	"slices"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// View is the register as it stood at one commit. Whatever is written later, it
// gives the same answers.
type View struct {
	// Head is the last commit in the view. Its number is 0 if there is none.
	Head Commit
	timeline.Standing
	// Reverts are those in the view, a range at a time, in the order in which they were made.
	Reverts []timeline.Revert
	// Format is that of the file.
	Format int64

	clock       instant.Time // when the view was made
	conn        *connection
	session     *session
	definitions []Definition
	commits     *commitCache
	isPending   bool  // Head is a commit that is still being made
	start       *View // of the transaction that makes it
	isUnmasked  bool
	lasting     int64 // about how many commits are neither reverts nor reverted
}

func (c *connection) latest() (*View, error) {
	head, err := lastCommit(c.session, "ORDER BY commit_no DESC")
	if err != nil {
		return nil, err
	}
	const farTooMany = 1 << 53 // and counting on from near the largest number would go round
	if max(head.No, head.LastSeq) >= farTooMany {
		return nil, fault.New(fault.Damaged, "the last commit has an impossible number or seq")
	}
	v := View{Format: c.format, clock: c.Clock(), conn: c, session: c.session, commits: new(commitCache)}
	if v.definitions, err = queryAll(v.session, (*Definition).columns, "SELECT * FROM definitions"); err != nil {
		return nil, err
	}
	v.Reverts, err = v.readReverts()
	return v.upTo(head), err
}

// upTo returns the view without what came after a commit.
func (v View) upTo(head Commit) *View {
	v.definitions = slices.DeleteFunc(slices.Clone(v.definitions), func(d Definition) bool { return d.Commit > head.No })
	v.Reverts = slices.DeleteFunc(slices.Clone(v.Reverts), func(r timeline.Revert) bool { return r.Commit > head.No })
	v.Head, v.Standing = head, timeline.NewStanding(head.LastSeq, v.Reverts)
	v.lasting = head.No
	for _, r := range v.Masked {
		v.lasting -= r.To - r.From + 2 // the range, and its revert
	}
	return &v
}

// At returns the view as of its last commit at or before a projected time.
func (v *View) At(projected instant.Time) (*View, error) {
	if projected >= v.Head.ProjectedAt {
		return v, nil
	}
	head, err := lastCommit(v.session, "WHERE projected_at <= ? ORDER BY projected_at DESC", projected.UnixMicro())
	return v.upTo(head), err
}

// CommitWithHash returns the number of the commit in the file that has a hash, or 0.
func (v *View) CommitWithHash(hash string) (int64, error) {
	commit, err := lastCommit(v.session, "WHERE hash = ?", hash)
	return commit.No, err
}

func lastCommit(s *session, clauses string, args ...any) (Commit, error) {
	commits, err := queryAll(s, (*Commit).columns, "SELECT * FROM commits "+clauses+" LIMIT 1", args...)
	if len(commits) == 0 {
		return Commit{}, err
	}
	return commits[0], err
}

// Unmasked returns the view with its reverted commits standing, and all that was ever defined.
func (v *View) Unmasked() *View {
	unmasked := *v
	unmasked.Masked, unmasked.Undone, unmasked.isUnmasked = nil, nil, true
	return &unmasked
}
