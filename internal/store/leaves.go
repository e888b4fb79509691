package store

import (
	"database/sql/driver"
	"strings"

	"asof/internal/bulk"
	"asof/internal/store/internal/tree"
)

// levels is the rows of a tree in the leaves table.
type levels struct {
	session *session
	lender  *lender
	name    string
}

// A level's name is its tree's, with one levelMark for each place before it. No stream or index has the mark in its name.
const levelMark = "\t"

// inTree picks the rows of all the levels: char(10) is the byte after the mark.
const inTree = "tree >= ?1 AND tree < ?1 || char(10)"

func (v *View) levels(s *session, name string) levels { return levels{s, v.conn.lender, name} }

func (l levels) Depth() (int, error) {
	const most = 64 // far more than there can be, as the sizes of levels rise by a factor
	last, err := queryOne[string](l.session, "SELECT tree FROM leaves WHERE "+inTree+" ORDER BY tree DESC LIMIT 1", l.name)
	depth := len(last) - len(l.name) + 1
	switch {
	case last == "":
		return 0, err
	case depth > most:
		return 0, tree.ErrMalformed
	}
	return depth, nil
}

func (l levels) Level(place int) tree.Storage {
	return &leaves{session: l.session, lender: l.lender, tree: l.name + strings.Repeat(levelMark, place)}
}

// cursor returns one for a directory or an index.
func (v *View) cursor(name string, backward bool) *Cursor {
	if v.Head.No == 0 {
		name = "" // which no tree has: in a new register, the session sees those being written
	}
	return tree.NewCursor(v.levels(v.session, name), backward)
}

func (tx *Tx) treeWriter(name string) *tree.Writer { return tree.NewWriter(tx.levels(tx.writer, name)) }

func (tx *Tx) dropTree(name string) error {
	return tx.writer.exec("DELETE FROM leaves WHERE "+inTree, name)
}

// leaves is the rows of one level.
type leaves struct {
	session *session
	lender  *lender
	tree    string

	read []tree.Leaf // by the last query
	text []byte      // of those
}

// query reads leaves into the room of those before them.
func (l *leaves) query(clauses, position string, limit int) ([]tree.Leaf, error) {
	// A bare parameter as the limit would make SQLite compile the statement again for each use.
	query := "SELECT asof_lend(?4, first, body) FROM leaves WHERE tree = ?1 AND " + clauses + " LIMIT ?3 + 0"
	from := append([]byte{}, position...)
	l.read, l.text = l.read[:0], l.text[:0]
	err := l.lender.borrow(func(loan int64) error { return l.session.exec(query, l.tree, from, limit, loan) }, func(row *lentRow) error {
		l.read = append(l.read, tree.Leaf{First: l.keep(row[0]), Body: l.keep(row[1])})
		return nil
	})
	return l.read, err
}

// keep returns a blob as text that holds until the next query.
func (l *leaves) keep(value driver.Value) string {
	blob, _ := value.([]byte)
	return bulk.View(bulk.KeepList(&l.text, blob, 2*cap(l.text)+len(blob)))
}

func (l *leaves) From(position string, limit int) ([]tree.Leaf, error) {
	return l.query("first >= coalesce((SELECT max(first) FROM leaves WHERE tree = ?1 AND first <= ?2), x'') ORDER BY first", position, limit)
}

func (l *leaves) After(position string, limit int) ([]tree.Leaf, error) {
	return l.query("first > ?2 ORDER BY first", position, limit)
}

func (l *leaves) Before(position string, limit int) ([]tree.Leaf, error) {
	return l.query("first < ?2 ORDER BY first DESC", position, limit)
}

// Put reuses the row, and so the page, of a leaf that it replaces.
func (l *leaves) Put(leaf tree.Leaf, replaced []string) error {
	if len(replaced) == 0 {
		return l.session.exec("INSERT INTO leaves VALUES (?, CAST(? AS BLOB), CAST(? AS BLOB))", l.tree, leaf.First, leaf.Body)
	}
	const oldLeaf = " WHERE tree = ?1 AND first = CAST(?2 AS BLOB)"
	for _, first := range replaced[1:] {
		if err := l.session.exec("DELETE FROM leaves"+oldLeaf, l.tree, first); err != nil {
			return err
		}
	}
	return l.session.exec("UPDATE leaves SET first = CAST(?3 AS BLOB), body = CAST(?4 AS BLOB)"+oldLeaf, l.tree, replaced[0], leaf.First, leaf.Body)
}

func (l *leaves) Count() (int64, error) {
	return queryOne[int64](l.session, "SELECT count(*) FROM leaves WHERE tree = ?", l.tree)
}

func (l *leaves) Clear() error { return l.session.exec("DELETE FROM leaves WHERE tree = ?", l.tree) }
