package store

import (
	"cmp"
	"slices"
	"sync"

	"asof/internal/fault"
	"asof/internal/instant"
)

// commitCache spares rows that name their commit a query each.
type commitCache struct {
	mu       sync.Mutex
	byNumber map[int64]*Commit
	byPart   map[Place]*Commit
}

const cachedCommits = 4096

// Commit returns the commit with a number, which the caller must not change.
func (v *View) Commit(no int64) (*Commit, error) {
	if v.isPending && no == v.Head.No {
		return &v.Head, nil
	}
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

// TimeOf returns the projected time of a commit that a user named.
func (v *View) TimeOf(no int64) (instant.Time, error) {
	if no > v.Head.No {
		return instant.None, fault.New(fault.NotFound, "there is no commit %d at this projected time; the last is %d", no, v.Head.No).Try(fault.SeeLog)
	}
	c, err := v.Commit(no)
	if err != nil {
		return instant.None, err
	}
	return c.ProjectedAt, nil
}

// Commits visits the commits of the view, reverted ones too, a few hundred at a time.
func (v *View) Commits(visit func([]Commit) error) error {
	for from := int64(1); ; {
		batch, err := queryAll(v.session, (*Commit).columns,
			"SELECT * FROM commits WHERE commit_no BETWEEN ? AND ? ORDER BY commit_no LIMIT 512", from, v.Head.No)
		if err != nil || len(batch) == 0 {
			return err
		}
		for i := range batch {
			if batch[i].No < from {
				return fault.New(fault.Damaged, "the commits are out of order")
			}
			from = batch[i].No + 1
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
}

// CommitOf returns the number of the commit that wrote the entry with a seq, or 0 for seq 0.
func (v *View) CommitOf(seq int64) (int64, error) {
	return queryOne[int64](v.session, "SELECT commit_no FROM packs WHERE seq <= ? ORDER BY seq DESC LIMIT 1", seq)
}

// CatalogCommits returns, in order, the commits that can change an answer without an
// entry for any of its entities: reverts, and those that changed definitions or fields.
func (v *View) CatalogCommits() ([]int64, error) {
	commits, err := queryAll(v.session, func(no *int64) []any { return []any{no} }, "SELECT DISTINCT commit_no FROM fields WHERE commit_no <= ?", v.Head.No)
	for _, d := range v.definitions {
		commits = append(commits, d.Commit)
	}
	for _, r := range v.Reverts {
		commits = append(commits, r.Commit)
	}
	slices.Sort(commits)
	return slices.Compact(commits), err
}

// Writes returns what a commit added to each stream.
func (v *View) Writes(commit int64) ([]Write, error) {
	return contentOf(v, "writes", (*Write).columns, commit)
}

// WroteTo reports whether any commit in a range wrote to a stream.
func (v *View) WroteTo(stream string, from, to int64) (bool, error) {
	return queryOne[bool](v.session, "SELECT true FROM writes WHERE commit_no BETWEEN ? AND ? AND stream = ? LIMIT 1", from, to, stream)
}

// ContentsOf returns all that a commit stored beside its packs.
func (v *View) ContentsOf(commit int64) (*Contents, error) {
	var c Contents
	var errs [9]error
	c.Writes, errs[0] = v.Writes(commit)
	c.Definitions, errs[1] = contentOf(v, "definitions", (*Definition).columns, commit)
	c.Fields, errs[2] = contentOf(v, "fields", (*FieldChange).columns, commit)
	c.Dumps, errs[3] = contentOf(v, "dumps", (*Dump).columns, commit)
	c.Clocks, errs[4] = contentOf(v, "clocks", (*Clock).columns, commit)
	c.Loads, errs[5] = v.Loads(commit)
	c.Repeats, errs[6] = contentOf(v, "repeats", (*Repeats).columns, commit)
	c.Reverts, errs[7] = contentOf(v, "reverts", (*Revert).columns, commit)
	c.Parts, errs[8] = contentOf(v, "parts", (*Part).columns, commit)
	return &c, cmp.Or(errs[:]...)
}

// contentOf returns the rows that a commit has in a table, which an older format may lack.
func contentOf[T any](v *View, table string, columns func(*T) []any, commit int64) ([]T, error) {
	if !slices.Contains(v.tables(), table) {
		return nil, nil
	}
	return queryAll(v.session, columns, "SELECT * FROM "+table+" WHERE commit_no = ?", commit)
}
