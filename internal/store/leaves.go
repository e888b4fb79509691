package store

import (
	"cmp"

	"asof/internal/store/internal/tree"
)

// leaves is the rows of one level of a tree in the leaves table.
type leaves struct {
	session *session
	tree    string
}

// recentLevel follows the name of a tree in the rows of that level. No stream or index has it.
const recentLevel = "\t"

// cursor returns one for a directory or an index.
func (v *View) cursor(name string, backward bool) *Cursor {
	if v.Head.No == 0 {
		name = "" // which no tree has: in a new register, the session sees those being written
	}
	return tree.NewCursor(leaves{v.session, name}, leaves{v.session, name + recentLevel}, backward)
}

// treeWriter sizes a tree by all the leaves there are, as counting its own would take a small write too long.
func (tx *Tx) treeWriter(name string) (*tree.Writer, error) {
	count, err := queryOne[int64](tx.writer, "SELECT coalesce(max(rowid), 0) FROM leaves")
	return tree.NewWriter(leaves{tx.writer, name}, leaves{tx.writer, name + recentLevel}, count), err
}

func (tx *Tx) dropTree(name string) error {
	return cmp.Or(leaves{tx.writer, name}.Clear(), leaves{tx.writer, name + recentLevel}.Clear())
}

func (l leaves) query(clauses, position string, limit int) ([]tree.Leaf, error) {
	return queryAll(l.session, func(leaf *tree.Leaf) []any { return []any{&leaf.First, &leaf.Body} },
		// As text, the driver's copy of the body becomes the string; a blob would be copied twice.
		// A bare parameter as the limit would make SQLite compile the statement again for each use.
		"SELECT first, CAST(body AS TEXT) FROM leaves WHERE tree = ?1 AND "+clauses+" LIMIT ?3 + 0", l.tree, append([]byte{}, position...), limit)
}

func (l leaves) From(position string, limit int) ([]tree.Leaf, error) {
	return l.query("first >= coalesce((SELECT max(first) FROM leaves WHERE tree = ?1 AND first <= ?2), x'') ORDER BY first", position, limit)
}

func (l leaves) After(position string, limit int) ([]tree.Leaf, error) {
	return l.query("first > ?2 ORDER BY first", position, limit)
}

func (l leaves) Before(position string, limit int) ([]tree.Leaf, error) {
	return l.query("first < ?2 ORDER BY first DESC", position, limit)
}

func (l leaves) Insert(leaf tree.Leaf) error {
	return l.session.exec("INSERT INTO leaves VALUES (?, CAST(? AS BLOB), CAST(? AS BLOB))", l.tree, leaf.First, leaf.Body)
}

func (l leaves) Replace(first string, leaf tree.Leaf) error {
	if first == leaf.First { // an update of the body alone spares SQLite's index
		return l.session.exec("UPDATE leaves SET body = CAST(?3 AS BLOB) WHERE tree = ?1 AND first = CAST(?2 AS BLOB)", l.tree, first, leaf.Body)
	}
	return cmp.Or(l.session.exec("DELETE FROM leaves WHERE tree = ? AND first = CAST(? AS BLOB)", l.tree, first), l.Insert(leaf))
}

func (l leaves) Count() (int64, error) {
	return queryOne[int64](l.session, "SELECT count(*) FROM leaves WHERE tree = ?", l.tree)
}

func (l leaves) Clear() error { return l.session.exec("DELETE FROM leaves WHERE tree = ?", l.tree) }
