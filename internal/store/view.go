package store

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/pack"
)

// View is the register as it stood at one commit. Whatever is written later, it
// gives the same answers.
type View struct {
	// Head is the last commit in the view. Its number is 0 if there is none.
	Head Commit
	// Format is that of the file.
	Format int64

	clock       instant.Time // when the view was made
	store       *Store
	session     *session
	reverts     []Revert // in the order in which they were made
	masks       []Revert // those that apply, by the commits that they undo
	definitions []Definition

	commits *commitCache
}

// Revert is a commit that undoes others, and the seqs that those had.
type Revert struct {
	Commit, Seq       int64
	From, To          int64
	FirstSeq, LastSeq int64
}

func (r *Revert) columns() []any {
	return []any{&r.Commit, &r.Seq, &r.From, &r.To, &r.FirstSeq, &r.LastSeq}
}

// View returns the register as of the last commit at or before a time.
func (s *Store) View(projected instant.Time) (*View, error) {
	latest, err := lastCommit(s.session, "ORDER BY commit_no DESC")
	if err != nil {
		return nil, err
	}
	const farTooMany = 1 << 53 // and counting on from near the largest number would go round
	if max(latest.No, latest.LastSeq) >= farTooMany {
		return nil, fault.New(fault.Damaged, "the last commit has an impossible number or seq")
	}
	head := latest
	if projected < latest.ProjectedAt {
		if head, err = lastCommit(s.session, "WHERE projected_at <= ? ORDER BY projected_at DESC", projected.UnixMicro()); err != nil {
			return nil, err
		}
	}
	v := &View{Head: head, Format: s.format, clock: s.Clock(), store: s, session: s.session, commits: new(commitCache)}
	if v.definitions, err = queryAll(v.session, (*Definition).columns, "SELECT * FROM definitions WHERE commit_no <= ?", head.No); err != nil {
		return nil, err
	}
	v.reverts, err = queryAll(v.session, (*Revert).columns, `
		SELECT commit_no, last_seq, reverts_from, reverts_to,
		       1 + coalesce((SELECT last_seq FROM commits WHERE commit_no = r.reverts_from - 1), 0),
		       coalesce((SELECT last_seq FROM commits WHERE commit_no = r.reverts_to), 0)
		FROM commits r INDEXED BY commits_that_revert WHERE reverts_from > 0 AND commit_no <= ?`, head.No)
	v.masks = slices.SortedFunc(slices.Values(v.reverts), func(a, b Revert) int { return cmp.Compare(a.From, b.From) })
	return v, err
}

func lastCommit(s *session, clauses string, args ...any) (Commit, error) {
	commits, err := queryAll(s, (*Commit).columns, "SELECT * FROM commits "+clauses+" LIMIT 1", args...)
	if len(commits) == 0 {
		return Commit{}, err
	}
	return commits[0], err
}

// Unmasked returns the view with its reverted commits standing.
func (v *View) Unmasked() *View {
	unmasked := *v
	unmasked.masks = nil
	return &unmasked
}

// Reverts returns the reverts in the view, in order.
func (v *View) Reverts() []Revert { return v.reverts }

// Stands reports whether the entry with a seq is in the view, and not reverted.
func (v *View) Stands(seq int64) bool {
	return seq <= v.Head.LastSeq && (len(v.masks) == 0 || v.RevertOfSeq(seq) == nil)
}

// RevertOfSeq returns the revert that undid the entry with a seq, or nil.
func (v *View) RevertOfSeq(seq int64) *Revert {
	i := sort.Search(len(v.masks), func(i int) bool { return v.masks[i].LastSeq >= seq })
	if i == len(v.masks) || v.masks[i].FirstSeq > seq {
		return nil
	}
	return &v.masks[i]
}

// RevertedBy returns the number of the commit that undid another, or 0.
func (v *View) RevertedBy(commit int64) int64 {
	i := sort.Search(len(v.masks), func(i int) bool { return v.masks[i].To >= commit })
	if i == len(v.masks) || v.masks[i].From > commit {
		return 0
	}
	return v.masks[i].Commit
}

// Winner is the query rule: of an entity's sorted refs, it returns the snapshot
// that answers for a valid and a recorded time, or nil.
func (v *View) Winner(refs []pack.Ref, valid, recorded instant.Time) *pack.Ref {
	end := len(refs)
	if end > 16 {
		end = sort.Search(end, func(i int) bool { return refs[i].Valid > valid })
	}
	for i := end - 1; i >= 0; i-- {
		if ref := &refs[i]; ref.Valid <= valid && ref.Recorded <= recorded && ref.IsSnapshot && v.Stands(ref.Seq) {
			return ref
		}
	}
	return nil
}

// commitCache spares rows that name their commit a query each.
type commitCache struct {
	mu       sync.Mutex
	byNumber map[int64]*Commit
}

const cachedCommits = 4096

// Commit returns the commit with a number, which the caller must not change.
func (v *View) Commit(no int64) (*Commit, error) {
	cache := v.commits
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if c := cache.byNumber[no]; c != nil {
		return c, nil
	}
	c, err := lastCommit(v.session, "WHERE commit_no = ?", no)
	if err != nil {
		return nil, err
	}
	if c.No == 0 {
		return nil, fault.New(fault.Damaged, "commit %d is missing", no)
	}
	if len(cache.byNumber)%cachedCommits == 0 {
		cache.byNumber = map[int64]*Commit{}
	}
	cache.byNumber[no] = &c
	return &c, nil
}

// Commits visits the commits of the view from a number on, reverted ones too.
func (v *View) Commits(from int64, visit func(*Commit) error) error {
	for {
		batch, err := queryAll(v.session, (*Commit).columns,
			"SELECT * FROM commits WHERE commit_no BETWEEN ? AND ? ORDER BY commit_no LIMIT 512", from, v.Head.No)
		if err != nil || len(batch) == 0 {
			return err
		}
		for i := range batch {
			if batch[i].No < from {
				return fault.New(fault.Damaged, "the commits are out of order")
			}
			if err := visit(&batch[i]); err != nil {
				return err
			}
			from = batch[i].No + 1
		}
	}
}

// Event returns the standing commit that was given an event id, or nil.
func (v *View) Event(id string) (*Commit, error) {
	commits, err := queryAll(v.session, (*Commit).columns, "SELECT * FROM commits WHERE event_id = ? AND event_id <> ''", id)
	for i, c := range commits {
		if c.No <= v.Head.No && v.RevertedBy(c.No) == 0 {
			return &commits[i], err
		}
	}
	return nil, err
}

// Writes returns what a commit added to each stream.
func (v *View) Writes(commit int64) ([]Write, error) {
	return contentOf(v, "writes", (*Write).columns, commit)
}

// WroteTo reports whether any commit in a range wrote to a stream.
func (v *View) WroteTo(stream string, from, to int64) (bool, error) {
	return queryOne[bool](v.session, "SELECT true FROM writes WHERE commit_no BETWEEN ? AND ? AND stream = ? LIMIT 1", from, to, stream)
}

// contents returns all that a commit stored beside its packs.
func (v *View) contents(commit int64) (*Contents, error) {
	writes, writesErr := v.Writes(commit)
	definitions, definitionsErr := contentOf(v, "definitions", (*Definition).columns, commit)
	fields, fieldsErr := contentOf(v, "fields", (*FieldChange).columns, commit)
	dumps, dumpsErr := contentOf(v, "dumps", (*Dump).columns, commit)
	clocks, clocksErr := contentOf(v, "clocks", (*Clock).columns, commit)
	return &Contents{writes, definitions, fields, dumps, clocks}, cmp.Or(writesErr, definitionsErr, fieldsErr, dumpsErr, clocksErr)
}

// contentOf returns the rows that a commit has in a table, which an older format may lack.
func contentOf[T any](v *View, table string, columns func(*T) []any, commit int64) ([]T, error) {
	if !slices.Contains(v.tables(), table) {
		return nil, nil
	}
	return queryAll(v.session, columns, "SELECT * FROM "+table+" WHERE commit_no = ?", commit)
}
