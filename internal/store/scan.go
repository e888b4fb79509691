package store

import (
	"cmp"
	"slices"
	"strings"

	"asof/internal/instant"
	"asof/internal/store/internal/tree"
	"asof/internal/timeline"
)

// Cursor steps through keys in order, and gives the refs of each in the order of
// the query rule. Those may be from after the view, or reverted, which IsCurrent tells.
type Cursor = tree.Cursor

// Directory returns a cursor over the ids of a stream.
func (v *View) Directory(stream string) *Cursor { return v.cursor(stream, false) }

// Visitor takes a key, and its refs for as long as the call lasts.
type Visitor func(key string, refs []timeline.Ref) error

// KeyRange is the keys from one up to, and not including, another.
type KeyRange struct{ From, To string }

// EndKey comes after every key.
const EndKey = tree.End

// WithPrefix returns the range of the keys that start with a prefix.
func WithPrefix(prefix string) KeyRange { return KeyRange{prefix, prefix + EndKey} }

// Intersect returns the keys that both ranges have.
func (r KeyRange) Intersect(other KeyRange) KeyRange {
	return KeyRange{max(r.From, other.From), min(r.To, other.To)}
}

// Contains reports whether a key lies in the range.
func (r KeyRange) Contains(key string) bool { return r.From <= key && key < r.To }

// Entities visits the entities of a stream by id: those with the given ids, known or not, or all if ids is nil.
func (v *View) Entities(stream string, ids []string, visit Visitor) error {
	return visitEntities(v.Directory(stream), ids, visit)
}

// EntitiesAt is like Entities, for a visitor that only asks for the winner at a valid time.
// Of a deep history, it gets just enough refs for that.
func (v *View) EntitiesAt(stream string, ids []string, valid instant.Time, winner func([]timeline.Ref) *timeline.Ref, visit Visitor) error {
	directory := v.Directory(stream)
	directory.SetFocus(tree.Focus{Valid: valid, Suffices: func(refs []timeline.Ref) bool {
		ref := winner(refs)
		return ref != nil && ref.Valid > instant.First
	}})
	return visitEntities(directory, ids, visit)
}

func visitEntities(directory *Cursor, ids []string, visit Visitor) error {
	if ids == nil {
		return scan(directory, WithPrefix(""), false, visit)
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		refs := directory.Find(id)
		if err := directory.Err(); err != nil {
			return err
		}
		if err := visit(id, refs); err != nil {
			return err
		}
	}
	return nil
}

// EachID visits the id of every entity of a stream that has a current entry.
func (v *View) EachID(stream string, visit func(id string)) error {
	return v.Entities(stream, nil, func(id string, refs []timeline.Ref) error {
		if len(v.Current(refs)) > 0 {
			visit(id)
		}
		return nil
	})
}

// Scan visits a range of the ids of a stream, or of the keys of an index, given its Name.
func (v *View) Scan(name string, r KeyRange, backward bool, visit Visitor) error {
	return scan(v.cursor(name, backward), r, backward, visit)
}

func scan(c *Cursor, r KeyRange, backward bool, visit Visitor) (err error) {
	start := r.From
	if backward {
		start = r.To
	}
	c.Seek(start)
	for err == nil && c.Next() {
		if r.Contains(c.Key()) {
			err = visit(c.Key(), c.Refs())
		} else if !backward || c.Key() < r.From {
			break
		}
	}
	return cmp.Or(err, c.Err())
}

// CountLeaves returns the size of a directory or an index, in leaves. It stops counting at a limit.
func (v *View) CountLeaves(name string, limit int) (int, error) {
	return queryOne[int](v.session, "SELECT count(*) FROM (SELECT 1 FROM leaves WHERE "+inTree+" LIMIT ?2 + 0)", name, limit)
}

// AppendBookmark appends the bytes by which a record can be read again later.
func AppendBookmark(dst []byte, r *timeline.Record) []byte {
	ref := r.RefAt(r.Address)
	return tree.AppendRef(append(append(dst, r.ID...), 0), &ref)
}

// ParseBookmark reads what [AppendBookmark] wrote.
func ParseBookmark(bookmark string) (id string, ref timeline.Ref, err error) {
	id, rest, _ := strings.Cut(bookmark, "\x00")
	err = tree.ParseRef(&ref, rest)
	return id, ref, err
}
