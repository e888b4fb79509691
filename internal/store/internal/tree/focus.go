package tree

import (
	"cmp"
	"slices"
	"sort"

	"asof/internal/instant"
	"asof/internal/timeline"
)

// Focus is a question about one valid time, for which a cursor need not read all of a deep history.
// Of that it gives the refs at [instant.First], where the marks of replays lie, and the last ones up to the time.
type Focus struct {
	Valid instant.Time
	// Suffices reports whether such refs settle the question. If not, the cursor looks further back.
	Suffices func([]timeline.Ref) bool
}

// deepSize is how many bytes of a key's refs cost more to read than a search does.
const deepSize = leafSize * 3 / 4

// SetFocus is for a cursor that goes forward.
func (c *Cursor) SetFocus(f Focus) {
	c.focus = f
	for i := range c.levels {
		c.levels[i].stopsInDeep = true
	}
}

// narrow replaces the refs of a key in which a level has stopped, and moves the levels past it.
func (c *Cursor) narrow() {
	marks := slices.Clone(c.refs[:countUpTo(c.refs, instant.First)])
	for leaves := 1; ; leaves *= 8 {
		after := instant.First
		for i := range c.levels {
			after = max(after, c.levels[i].readTail(c.key, c.focus.Valid, leaves))
		}
		c.refs, c.isMerged = marks, false
		for i := range c.levels {
			tail := c.levels[i].refs
			c.gather(tail[countUpTo(tail, after):])
		}
		if after == instant.First || c.focus.Suffices(c.refs) {
			break
		}
	}
	for i, level := range c.levels {
		c.levels[i] = levelCursor{leaves: level.leaves, stopsInDeep: true, refs: level.refs[:0], err: level.err}
		c.levels[i].Seek(c.key + "\x01")
	}
}

// readTail sets the cursor's refs to those of a key in the last so many leaves up to a valid time.
// They lack none after the time that it returns.
func (c *levelCursor) readTail(key string, valid instant.Time, leaves int) (after instant.Time) {
	some := levelCursor{pace: pace{limit: leaves}, atEnd: true, refs: c.refs[:0]}
	some.ahead, some.err = c.leaves.Before(string(AppendPosition(nil, key, &timeline.Ref{Valid: min(valid, instant.Last) + 1})), leaves)
	slices.Reverse(some.ahead)
	mayLackSome := len(some.ahead) == leaves && KeyOf(some.ahead[0].First) == key
	c.refs = some.Find(key)
	c.err = cmp.Or(c.err, some.err)
	if mayLackSome && len(c.refs) > 0 {
		return c.refs[0].Valid
	}
	return instant.First
}

func countUpTo(refs []timeline.Ref, valid instant.Time) int {
	return sort.Search(len(refs), func(i int) bool { return refs[i].Valid > valid })
}
