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

	"asof/internal/bulk"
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
	for _, text := range [...]string{p.Shapes, "\n", p.Body, "\n"} {
		l.hash.Write(bulk.Bytes(text))
	}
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

// DamageIn names the commit in which damage was found.
func DamageIn(commit int64, err error) error {
	return fault.New(fault.Damaged, "commit %d is the first that is damaged: %w", commit, err)
}

// CheckChain checks that each commit matches its hash and follows the one before, and that
// nothing is stored outside them. The view must be the latest. It visits the commits in order.
func (v *View) CheckChain(ctx context.Context, visit func(*Commit)) error {
	var previous Commit
	err := v.walkChain(ctx, func(*storedPack) error { return nil }, func(c *Commit, _ *Contents) error {
		if c.ProjectedAt <= previous.ProjectedAt || c.LastSeq < previous.LastSeq {
			return fault.New(fault.Damaged, "it does not come after the commit before it")
		}
		previous = *c
		visit(c)
		return nil
	})
	err = cmp.Or(err, v.checkStrays())
	if err == nil && v.Head.No == 0 {
		return DamageIn(1, errors.New("it is missing"))
	}
	return err
}

// walkChain visits each commit's packs, and then the commit if it matches its hash.
// It stops at the first commit that is damaged, with an error that names it.
func (v *View) walkChain(ctx context.Context, visitPack func(*storedPack) error, visitCommit func(*Commit, *Contents) error) error {
	for previous := new(Commit); previous.No < v.Head.No; {
		commit, contents, err := v.readCommitAfter(ctx, previous, visitPack)
		if err == nil {
			err = visitCommit(commit, contents)
		}
		if fault.KindOf(err) == fault.Damaged {
			return DamageIn(previous.No+1, err)
		} else if err != nil {
			return err
		}
		previous = commit
	}
	return nil
}

// readCommitAfter reads all that one commit stored, and checks that against its hash.
func (v *View) readCommitAfter(ctx context.Context, previous *Commit, visit func(*storedPack) error) (*Commit, *Contents, error) {
	commit, err := v.Commit(previous.No + 1)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, nil, err
	}
	link := newLink(previous.Hash)
	err = v.Log(LogRange{First: previous.LastSeq + 1, Last: commit.LastSeq}, func(run *Run) (err error) {
		for i := 0; err == nil && i < len(run.packs); i++ {
			if p := &run.packs[i]; p.Seq > previous.LastSeq { // a run may start with an earlier pack
				link.addPack(p)
				err = visit(p)
			}
		}
		return cmp.Or(err, context.Cause(ctx))
	})
	contents, contentsErr := v.ContentsOf(commit.No)
	err = cmp.Or(err, contentsErr)
	if err == nil && link.finish(*commit, contents) != commit.Hash {
		err = fault.New(fault.Damaged, "what it stored does not match its hash")
	}
	return commit, contents, err
}
