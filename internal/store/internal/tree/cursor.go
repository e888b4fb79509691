package tree

import (
	"cmp"

	"asof/internal/bulk"
	"asof/internal/timeline"
)

// Cursor steps through the keys of a tree, which must not change meanwhile. After an error it finds nothing more.
type Cursor struct {
	levels  []levelCursor
	holders []*levelCursor // those that have the current key
	focus   Focus
	err     error

	key          string
	refs, merged []timeline.Ref
	isMerged     bool   // the refs are of several levels
	keys         []byte // copies, which outlast their leaves
}

// NewCursor returns a cursor that must first Seek or Find.
func NewCursor(tree Levels, backward bool) *Cursor {
	depth, err := tree.Depth()
	c := &Cursor{err: err}
	for i := range depth {
		c.levels = append(c.levels, levelCursor{leaves: tree.Level(i), backward: backward})
	}
	return c
}

// Key returns the current key.
func (c *Cursor) Key() string { return c.key }

// Refs returns the refs of the current key, sorted by [timeline.CompareRefs]. They hold
// until the cursor moves.
func (c *Cursor) Refs() []timeline.Ref { return c.refs }

// Err returns the error that stopped the cursor, if one did.
func (c *Cursor) Err() error {
	err := c.err
	for i := range c.levels {
		err = cmp.Or(err, c.levels[i].err)
	}
	return err
}

// Seek makes Next go to the given key, or to the first one beyond it. Seeking a
// little further on costs no read.
func (c *Cursor) Seek(key string) {
	c.key = ""
	for i := range c.levels {
		c.levels[i].Seek(key)
	}
}

// Find returns the refs of a key, which hold until the cursor moves.
func (c *Cursor) Find(key string) []timeline.Ref {
	if key != c.key {
		c.refs, c.isMerged = nil, false
		for i := range c.levels {
			c.gather(c.levels[i].Find(key))
		}
		c.arrive(key)
	}
	return c.refs
}

// Next moves to the next key, and reports whether there is one.
func (c *Cursor) Next() bool {
	key, holders := "", c.holders[:0]
	for i := range c.levels {
		switch level := &c.levels[i]; {
		case level.upcoming() == "":
		case key == "" || level.precedes(level.next.key, key):
			key, holders = level.next.key, append(holders[:0], level)
		case level.next.key == key:
			holders = append(holders, level)
		}
	}
	key, c.holders, c.refs, c.isMerged = bulk.Keep(&c.keys, key, 4<<10), holders, nil, false
	for _, level := range holders {
		if level.moveTo(key) {
			c.gather(level.refs)
		}
	}
	return c.arrive(key)
}

// gather adds the refs that one level has of a key. It copies none if that level has all.
func (c *Cursor) gather(refs []timeline.Ref) {
	switch {
	case len(refs) == 0:
	case len(c.refs) == 0:
		c.refs = refs
	default:
		if !c.isMerged {
			c.merged, c.isMerged = append(c.merged[:0], c.refs...), true
		}
		c.merged = MergeInto(c.merged, refs)
		c.refs = c.merged
	}
}

// arrive makes a key the current one, and reports whether any refs were gathered for it.
func (c *Cursor) arrive(key string) bool {
	c.key = key
	for i := range c.levels {
		if c.levels[i].hasStopped {
			c.narrow()
		}
	}
	for i := range c.levels {
		if c.levels[i].err != nil {
			c.refs = nil
		}
	}
	if key == "" || len(c.refs) == 0 {
		c.key, c.refs = "", nil
	}
	return c.key != ""
}

// MergeInto adds sorted refs to a sorted list, in its place if there is room.
func MergeInto(list, more []timeline.Ref) []timeline.Ref {
	left := len(list)
	list = bulk.Grow(list, len(more))[:left+len(more)]
	for place := len(list) - 1; len(more) > 0; place-- {
		if last := len(more) - 1; left == 0 || timeline.CompareRefs(list[left-1], more[last]) < 0 {
			list[place], more = more[last], more[:last]
		} else {
			left--
			list[place] = list[left]
		}
	}
	return list
}
