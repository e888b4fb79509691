package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"hash"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/pack"
)

// link computes the hash of one commit: SHA-256 over a text that has a line for
// each row that it stored, and the hash of the commit before. schema/chain.sql
// prints the same text.
type link struct {
	hash   hash.Hash
	buffer []byte
}

// newLink returns a link to which a commit's packs are added in order.
func newLink() *link { return &link{hash: sha256.New()} }

// addPack adds a pack. Its JSON has no line breaks, so it needs no escapes.
func (l *link) addPack(p *StoredPack) {
	l.addLine("packs", []any{p.Seq, p.Commit, p.Stream})
	l.buffer = append(append(append(append(l.buffer[:0], p.Shapes...), '\n'), p.Body...), '\n')
	l.hash.Write(l.buffer)
}

// finish adds the rest of a commit, and returns its hash.
func (l *link) finish(c Commit, contents *Contents, previousHash string) string {
	for i, rows := range contents.rows() {
		for _, row := range rows {
			l.addLine(contentTables[i], row.columns())
		}
	}
	c.Hash = previousHash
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

// StoredPack is a row of the packs table.
type StoredPack struct {
	pack.Pack
	Commit int64
	Stream string
	// Of its commit:
	EventType string
	Projected instant.Time
}

// ChainVisitor sees the commits of a view in order, each around its packs. Any of its functions may be nil.
type ChainVisitor struct {
	Begin func(*Commit) error
	Pack  func(*StoredPack) error
	// End is only called for a commit that matches its hash.
	End func(*Commit, *Contents) error
}

// WalkChain reads all that the view's commits stored, and stops at the first
// commit that is damaged, with an error that names it.
func (v *View) WalkChain(ctx context.Context, visitor ChainVisitor) error {
	c := chain{ChainVisitor: visitor, view: v, commit: new(Commit)}
	err := v.Packs(PackRange{First: 1, Last: v.Head.LastSeq}, func(packs []StoredPack) error {
		for i := range packs {
			if err := c.add(ctx, &packs[i]); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
	for err == nil && c.commit.No <= v.Head.No {
		err = c.next(ctx)
	}
	if fault.KindOf(err) == fault.Damaged {
		return fmt.Errorf("commit %d is the first that is damaged: %w", max(c.commit.No, 1), err)
	}
	return err
}

type chain struct {
	ChainVisitor
	view         *View
	commit       *Commit
	link         *link
	previousHash string
}

func (c *chain) add(ctx context.Context, p *StoredPack) error {
	for p.Seq > c.commit.LastSeq && c.commit.No < c.view.Head.No {
		if err := c.next(ctx); err != nil {
			return err
		}
	}
	if c.link == nil {
		return fault.New(fault.Damaged, "the pack with seq %d belongs to no commit", p.Seq)
	}
	if c.link.addPack(p); c.Pack == nil {
		return nil
	}
	return c.Pack(p)
}

// next ends the current commit, and begins the one after it, if there is one.
func (c *chain) next(ctx context.Context) error {
	if c.commit.No > 0 {
		contents, err := c.view.contents(c.commit.No)
		if err != nil {
			return err
		}
		if c.link.finish(*c.commit, contents, c.previousHash) != c.commit.Hash {
			return fault.New(fault.Damaged, "what it stored does not match its hash")
		}
		if c.End != nil {
			if err := c.End(c.commit, contents); err != nil {
				return err
			}
		}
	}
	c.previousHash, c.commit, c.link = c.commit.Hash, &Commit{No: c.commit.No + 1}, newLink()
	if c.commit.No > c.view.Head.No {
		return nil
	}
	commit, err := c.view.Commit(c.commit.No)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	if c.commit = commit; c.Begin == nil {
		return nil
	}
	return c.Begin(commit)
}
