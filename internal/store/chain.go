package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"

	"asof/internal/fault"
)

// link computes the hash of one commit: SHA-256 over a text that has a line for
// each row that it stored, and the hash of the commit before. schema/chain.sql
// prints the same text.
type link struct {
	hash         hash.Hash
	buffer       []byte
	previousHash string
}

// newLink returns a link to which a commit's packs are added in order.
func newLink(previousHash string) *link { return &link{hash: sha256.New(), previousHash: previousHash} }

// addPack adds a pack. Its JSON has no line breaks, so it needs no escapes.
func (l *link) addPack(p *storedPack) {
	l.addLine("packs", []any{p.Seq, p.commit, p.stream})
	l.buffer = append(append(append(append(l.buffer[:0], p.Shapes...), '\n'), p.Body...), '\n')
	l.hash.Write(l.buffer)
}

// finish adds the rest of a commit, and returns its hash.
func (l *link) finish(c Commit, contents *Contents) string {
	for i, rows := range contents.rows() {
		for _, row := range rows {
			l.addLine(contentTables[i], row.columns())
		}
	}
	c.Hash = l.previousHash
	l.addLine("commits", c.columns())
	return hex.EncodeToString(l.hash.Sum(nil))
}

// addLine writes a table's name and its values: text in hex, and nothing for NULL.
func (l *link) addLine(table string, columns []any) {
	l.buffer = append(l.buffer[:0], table...)
	for _, column := range columns {
		l.buffer = append(l.buffer, '|')
		switch value, _ := driver.DefaultParameterConverter.ConvertValue(column); value := value.(type) {
		case int64:
			l.buffer = fmt.Append(l.buffer, value)
		case string:
			l.buffer = fmt.Appendf(l.buffer, "%X", value)
		}
	}
	l.buffer = append(l.buffer, '\n')
	l.hash.Write(l.buffer)
}

// chainVisitor sees the commits of a view in order, each around its packs.
type chainVisitor struct {
	begin func(*Commit)
	pack  func(*storedPack) error
	// end is only called for a commit that matches its hash.
	end func(*Commit, *Contents) error
}

// DamageIn names the commit in which damage was found.
func DamageIn(commit int64, err error) error {
	return fault.New(fault.Damaged, "commit %d is the first that is damaged: %w", commit, err)
}

// CheckChain checks that each commit matches its hash and follows the one before, and that
// nothing is stored outside them. The view must be the latest. It visits the commits in order.
func (v *View) CheckChain(ctx context.Context, visit func(*Commit)) error {
	var previous Commit
	err := v.walkChain(ctx, chainVisitor{func(*Commit) {}, func(*storedPack) error { return nil }, func(c *Commit, _ *Contents) error {
		if c.ProjectedAt <= previous.ProjectedAt || c.LastSeq < previous.LastSeq {
			return fault.New(fault.Damaged, "it does not come after the commit before it")
		}
		previous = *c
		visit(c)
		return nil
	}})
	if err = cmp.Or(err, v.checkStrays()); err == nil && v.Head.No == 0 {
		return DamageIn(1, errors.New("it is missing"))
	}
	return err
}

// walkChain reads all that the view's commits stored, and stops at the first
// commit that is damaged, with an error that names it.
func (v *View) walkChain(ctx context.Context, visitor chainVisitor) error {
	c := chain{chainVisitor: visitor, view: v, commit: new(Commit)}
	err := v.Log(LogRange{First: 1, Last: v.LastSeq}, func(run *Run) error {
		for i := range run.packs {
			if err := c.add(ctx, &run.packs[i]); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
	for err == nil && c.commit.No <= v.Head.No {
		err = c.next(ctx)
	}
	if fault.KindOf(err) == fault.Damaged {
		return DamageIn(max(c.commit.No, 1), err)
	}
	return err
}

type chain struct {
	chainVisitor
	view   *View
	commit *Commit
	link   *link
}

func (c *chain) add(ctx context.Context, p *storedPack) error {
	for p.Seq > c.commit.LastSeq && c.commit.No < c.view.Head.No {
		if err := c.next(ctx); err != nil {
			return err
		}
	}
	if c.link == nil {
		return fault.New(fault.Damaged, "the pack with seq %d belongs to no commit", p.Seq)
	}
	c.link.addPack(p)
	return c.pack(p)
}

// next ends the current commit, and begins the one after it, if there is one.
func (c *chain) next(ctx context.Context) error {
	if c.commit.No > 0 {
		contents, err := c.view.contents(c.commit.No)
		if err != nil {
			return err
		}
		if c.link.finish(*c.commit, contents) != c.commit.Hash {
			return fault.New(fault.Damaged, "what it stored does not match its hash")
		}
		if err := c.end(c.commit, contents); err != nil {
			return err
		}
	}
	c.commit, c.link = &Commit{No: c.commit.No + 1}, newLink(c.commit.Hash)
	if c.commit.No > c.view.Head.No {
		return nil
	}
	commit, err := c.view.Commit(c.commit.No)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	c.commit = commit
	c.begin(commit)
	return nil
}
