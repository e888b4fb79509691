package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/instant"
	"asof/internal/store/internal/pack"
	"asof/internal/store/internal/tree"
	"asof/internal/timeline"
	"asof/schema"
)

// Tx is a write transaction, which makes one commit. Its View is the register as it
// was at the start, or at the last Flush. Its own methods are for one goroutine at a time.
type Tx struct {
	*View
	// Pending and Contents are the commit, for the caller to fill until it seals it.
	Pending  Commit
	Contents Contents
	// SkipEntries has entries numbered and not stored, for a dry run that will not read them.
	SkipEntries bool

	start       *View
	writer      *session
	link        *link
	inserted    map[string]int // how many of the rows of Contents each table has
	directories []*tree.Writer
	appendedTo  []string // the streams of those directories
	sorted      sortedRefs
	reverts     []timeline.Revert
	keep        bool
}

// begin starts a commit on top of a view.
func (tx *Tx) begin(v *View) {
	tx.View, tx.start, tx.link, tx.Contents, tx.inserted = v, v, newLink(v.Head.Hash), Contents{}, map[string]int{}
	tx.reverts = nil
	tx.Pending = Commit{No: v.Head.No + 1, LastSeq: v.Head.LastSeq, Sources: doc.TextList(nil)}
}

// Now is [View.Now] at the start of the transaction.
func (tx *Tx) Now() (instant.Time, error) { return tx.start.Now() }

// Flush ends the appenders, and lets the transaction's reads see all that it has added.
func (tx *Tx) Flush(ctx context.Context) error {
	for _, directory := range tx.directories {
		if err := directory.Flush(); err != nil {
			return err
		}
	}
	if err := tx.sorted.flush(ctx, tx); err != nil {
		return err
	}
	err := tx.insertContents()
	v := *tx.start
	v.Head, v.Format, v.session, v.isPending = tx.Pending, schema.FormatVersion, tx.writer, true
	v.LastSeq, v.start = tx.Pending.LastSeq, tx.start
	if len(tx.reverts) > 0 {
		v.Reverts = slices.Concat(v.Reverts, tx.reverts)
		v.Standing = timeline.NewStanding(v.LastSeq, v.Reverts)
	}
	v.definitions = slices.Concat(v.definitions, tx.Contents.Definitions)
	tx.View, tx.directories = &v, nil
	return err
}

// Seal ends the commit, and gives it its projected time and its hash.
func (tx *Tx) Seal(ctx context.Context) error {
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	tx.stamp()
	return tx.insertCommit()
}

func (tx *Tx) insertCommit() error {
	if err := tx.insertContents(); err != nil {
		return err
	}
	tx.Pending.Hash, tx.keep = tx.link.finish(tx.Pending, &tx.Contents), true
	return tx.insert("commits", tx.Pending.columns())
}

func (tx *Tx) insertContents() error {
	for i, rows := range tx.Contents.rows() {
		table := contentTables[i]
		for position := tx.inserted[table]; position < len(rows); position++ {
			*rows[position].place() = Place{tx.Pending.No, int64(position)}
			if err := tx.insert(table, rows[position].columns()); err != nil {
				return err
			}
		}
		tx.inserted[table] = len(rows)
	}
	return nil
}

func (tx *Tx) insert(table string, columns []any) error {
	return tx.writer.exec(fmt.Sprintf("INSERT INTO %s VALUES (?%s)", table, strings.Repeat(", ?", len(columns)-1)), columns...)
}

// hashPacks adds packs to the hash of the pending commit. Seqs must rise.
func (tx *Tx) hashPacks(stream string, packs ...pack.Pack) {
	for _, p := range packs {
		tx.link.addPack(&storedPack{Pack: p, commit: tx.Pending.No, stream: stream})
	}
}

// insertPacks stores packs. It may run beside hashPacks.
func (tx *Tx) insertPacks(stream string, packs ...pack.Pack) (err error) {
	for i := 0; err == nil && i < len(packs); i++ {
		p := &packs[i]
		err = tx.writer.exec("INSERT INTO packs VALUES (?, ?, ?, ?, ?)", p.Seq, tx.Pending.No, stream, p.Shapes, p.Body)
	}
	return err
}

// Define adds a definition to the commit.
func (tx *Tx) Define(kind Kind, stream Stream, body string) {
	tx.Contents.Definitions = append(tx.Contents.Definitions, Definition{Kind: kind, Stream: stream.Name, Type: stream.Type, Body: body})
}
