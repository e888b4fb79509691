package store

import (
	"cmp"

	"asof/internal/store/internal/tree"
)

// leaves is one tree's rows in the leaves table.
type leaves struct {
	session *session
	tree    string
}

// tree returns the leaves of a directory or an index.
func (v *View) tree(name string) tree.Reader {
	if v.Head.No == 0 {
		name = "" // which no tree has: in a new register, the session sees those being written
	}
	return leaves{v.session, name}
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
