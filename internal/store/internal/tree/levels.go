package tree

import (
	"cmp"

	"asof/internal/bulk"
	"asof/internal/timeline"
)

// A tree has two levels. Rows with scattered ids would have a load rewrite nearly every
// leaf, so they go to a small level of recent records, which is folded into the main one now and then.

// Cursor steps through the keys of a tree. After an error it finds nothing more.
type Cursor struct {
	main, recent levelCursor
	focus        Focus

	key          string
	refs, merged []timeline.Ref
	keys         []byte // copies, which outlast their leaves
}

// NewCursor returns a cursor that must first Seek or Find.
func NewCursor(main, recent Reader, backward bool) *Cursor {
	return &Cursor{main: levelCursor{leaves: main, backward: backward}, recent: levelCursor{leaves: recent, backward: backward}}
}

// Key returns the current key.
func (c *Cursor) Key() string { return c.key }

// Refs returns the refs of the current key, sorted by [timeline.CompareRefs]. They hold
// until the cursor moves.
func (c *Cursor) Refs() []timeline.Ref { return c.refs }

// Err returns the error that stopped the cursor, if one did.
func (c *Cursor) Err() error { return cmp.Or(c.main.err, c.recent.err) }

// Seek makes Next go to the given key, or to the first one beyond it. Seeking a
// little further on costs no read.
func (c *Cursor) Seek(key string) {
	c.key = ""
	c.main.Seek(key)
	c.recent.Seek(key)
}

// Find returns the refs of a key, which hold until the cursor moves.
func (c *Cursor) Find(key string) []timeline.Ref {
	if key != c.key && !c.take(key, c.main.Find(key), c.recent.Find(key)) {
		return nil
	}
	return c.refs
}

// Next moves to the next key, and reports whether there is one.
func (c *Cursor) Next() bool {
	inMain, inRecent := c.main.upcoming(), c.recent.upcoming()
	key := inMain
	if inMain == "" || inRecent != "" && c.main.precedes(inRecent, inMain) {
		key = inRecent
	}
	if key == "" {
		return c.take(key, nil, nil)
	}
	key = bulk.Keep(&c.keys, key, 4<<10)
	var main, recent []timeline.Ref
	if inMain == key && c.main.moveTo(key) {
		main = c.main.refs
	}
	if inRecent == key && c.recent.moveTo(key) {
		recent = c.recent.refs
	}
	return c.take(key, main, recent)
}

// take makes a key the current one, and reports whether it has any refs.
func (c *Cursor) take(key string, main, recent []timeline.Ref) bool {
	switch {
	case len(main)+len(recent) == 0:
		c.key, c.refs = "", nil
	case len(recent) == 0:
		c.key, c.refs = key, main
	default:
		c.merged = MergeInto(append(c.merged[:0], main...), recent)
		c.key, c.refs = key, c.merged
	}
	if c.key != "" && (c.main.hasStopped || c.recent.hasStopped) {
		c.narrow()
	}
	if c.main.err != nil || c.recent.err != nil {
		c.key, c.refs = "", nil
	}
	return c.key != ""
}

// MergeInto adds sorted refs to a sorted list, in its place if there is room.
func MergeInto(list, more []timeline.Ref) []timeline.Ref {
	left := len(list)
	list = append(bulk.Grow(list, len(more)), more...)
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

// Writer adds records to a tree, in order.
type Writer struct {
	main, recent levelWriter
	mostRecent   int64 // leaves
}

// NewWriter returns a writer for the levels of a tree.
func NewWriter(main, recent Storage) (*Writer, error) {
	// Each load rewrites the recent level, and each fold the main one. This share keeps the sum low.
	const share, fewest = 4, 2
	w := &Writer{main: levelWriter{storage: main}, recent: levelWriter{storage: recent}}
	leaves, err := main.Count()
	if leaves >= share*fewest {
		w.mostRecent = leaves / share
	}
	return w, err
}

// Add adds a record that comes after all those added so far.
func (w *Writer) Add(key string, ref *timeline.Ref) error {
	if int64(w.recent.added) < w.mostRecent*leafSize {
		return w.recent.Add(key, ref)
	}
	return w.main.Add(key, ref) // the rest of a large write would only be folded in at once
}

// Flush stores what is pending. The writer can then start again at any key.
func (w *Writer) Flush() error {
	if err := cmp.Or(w.main.Flush(), w.recent.Flush()); err != nil || w.recent.added == 0 {
		return err
	}
	count, err := w.recent.storage.Count()
	if err != nil || count < w.mostRecent {
		return err
	}
	if err := Walk(w.recent.storage, w.main.Add); err != nil {
		return err
	}
	w.recent.added = 0
	return cmp.Or(w.main.Flush(), w.recent.storage.Clear())
}
