package store

import (
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"hash"

	"asof/internal/pack"
)

// Link computes the hash of one commit: SHA-256 over a text that has a line for
// each row that it stored, and the hash of the commit before. schema/chain.sql
// prints the same text.
type Link struct {
	hash   hash.Hash
	buffer []byte
}

// NewLink returns a link to which a commit's packs are added in order.
func NewLink() *Link { return &Link{hash: sha256.New()} }

// AddPack adds a pack. Its JSON has no line breaks, so it needs no escapes.
func (l *Link) AddPack(p *StoredPack) {
	l.addLine("packs", []any{p.Seq, p.Commit, p.Stream})
	l.buffer = append(append(append(append(l.buffer[:0], p.Shapes...), '\n'), p.Body...), '\n')
	l.hash.Write(l.buffer)
}

// Finish adds the rest of a commit, and returns its hash.
func (l *Link) Finish(c Commit, contents *Contents, previousHash string) string {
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
func (l *Link) addLine(table string, columns []any) {
	line := append(l.buffer[:0], table...)
	for _, column := range columns {
		line = append(line, '|')
		switch value, _ := driver.DefaultParameterConverter.ConvertValue(column); value := value.(type) {
		case int64:
			line = fmt.Append(line, value)
		case string:
			line = fmt.Appendf(line, "%X", value)
		}
	}
	l.buffer = append(line, '\n')
	l.hash.Write(l.buffer)
}

// StoredPack is a row of the packs table.
type StoredPack struct {
	pack.Pack
	Commit    int64
	Stream    string
	EventType string // of its commit
}
