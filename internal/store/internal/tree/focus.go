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

// deepRefs is where reading on costs more than a search.
const deepRefs = 2048

// SetFocus is for a cursor that goes forward.
func (c *Cursor) SetFocus(f Focus) { c.focus, c.main.stopsInDeep, c.recent.stopsInDeep = f, true, true }

// narrow replaces the refs of a key in which a level has stopped, and moves the levels past it.
func (c *Cursor) narrow() {
	marks := slices.Clone(c.refs[:countUpTo(c.refs, instant.First)])
	for leaves := 1; ; leaves *= 8 {
		main, mainAfter := c.main.tail(c.key, c.focus.Valid, leaves)
		recent, recentAfter := c.recent.tail(c.key, c.focus.Valid, leaves)
		after := max(mainAfter, recentAfter)
		c.merged = MergeInto(append(append(c.merged[:0], marks...), main[countUpTo(main, after):]...), recent[countUpTo(recent, after):])
		c.refs = c.merged
		if after == instant.First || c.focus.Suffices(c.refs) {
			break
		}
	}
	for _, level := range [...]*levelCursor{&c.main, &c.recent} {
		*level = levelCursor{leaves: level.leaves, stopsInDeep: true, refs: level.refs[:0], err: level.err}
		level.Seek(c.key + "\x01")
	}
}

// tail returns, in the room of its own, the refs of a key in the last so many leaves up to a valid time.
// It lacks none after the time that it returns.
func (c *levelCursor) tail(key string, valid instant.Time, leaves int) (_ []timeline.Ref, after instant.Time) {
	some := levelCursor{pace: pace{limit: leaves}, atEnd: true, refs: c.refs[:0]}
	some.ahead, some.err = c.leaves.Before(string(AppendPosition(nil, key, &timeline.Ref{Valid: min(valid, instant.Last) + 1})), leaves)
	slices.Reverse(some.ahead)
	mayLackSome := len(some.ahead) == leaves && KeyOf(some.ahead[0].First) == key
	refs := some.Find(key)
	c.err = cmp.Or(c.err, some.err)
	if mayLackSome && len(refs) > 0 {
		return refs, refs[0].Valid
	}
	return refs, instant.First
}

func countUpTo(refs []timeline.Ref, valid instant.Time) int {
	return sort.Search(len(refs), func(i int) bool { return refs[i].Valid > valid })
}
