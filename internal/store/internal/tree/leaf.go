// Package tree finds entries by key. A tree has a few levels, each a sorted list
// of keys and refs. Those are cut into leaves of a page each that are stored as
// rows, so that SQLite handles one row where a plain index would have seven hundred.
//
// Each stream has a tree keyed by id, its directory, and one for each sort index.
// Trees are derived from the packs: outside the hash chain, and rebuildable.
package tree

import (
	"asof/internal/fault"
)

// Leaf is neighbouring records. Those with one key form a run, which is the length of the key; the
// key; and the refs, with a 0 between them. Each ref follows its length, which takes one byte.
//
// The body is a 0, the number of runs, the length of each, and then the runs. In format 1 it is the runs alone.
type Leaf struct {
	First string // the position of its first record
	Body  string
}

// ErrMalformed is the error for a leaf that cannot be read.
var ErrMalformed error = fault.New(fault.Damaged, "a derived index is malformed").Try(fault.RebuildIndexes)

// run has the text of its refs from the length of the first on. In a malformed run, some ref cannot be parsed.
type run struct{ key, refs string }

const malformedRefs = "\xff"

func parseRun(text string) run {
	size, key := uvarint(text, 0)
	if size == 0 || key >= len(text) || size >= uint64(len(text)-key) {
		return run{End, malformedRefs}
	}
	return run{text[key : key+int(size)], text[key+int(size):]}
}

// take removes the first ref of a run that has one, and returns it.
func (r *run) take() string {
	refs, end := r.refs, 1+int(r.refs[0])
	switch {
	case end == len(refs):
		r.refs = ""
	case end+1 < len(refs) && refs[end] == 0:
		r.refs = refs[end+1:]
	default:
		r.refs = ""
		return malformedRefs
	}
	return refs[1:end]
}

// last returns the last ref of a run.
func (r run) last() (ref string) {
	for r.refs != "" {
		ref = r.take()
	}
	return ref
}

// runs is some neighbouring runs, which lie between the bounds in a text.
type runs struct {
	text   string
	bounds []int
}

func (r runs) len() int { return max(0, len(r.bounds)-1) }

func (r runs) at(i int) run { return parseRun(r.text[r.bounds[i]:r.bounds[i+1]]) }

func (r runs) slice(from, to int) runs {
	if from == to {
		return runs{}
	}
	return runs{r.text, r.bounds[from : to+1]}
}

// splitter finds the runs of one leaf after another.
type splitter struct{ bounds []int }

// split returns the runs of a leaf's body, of which there is at least one. They hold until the next call.
func (s *splitter) split(body string) (runs, error) {
	if body != "" && body[0] == 0 {
		s.bounds = appendListedBounds(s.bounds[:0], body)
	} else {
		s.bounds = appendFormat1Bounds(s.bounds[:0], body)
	}
	if len(s.bounds) < 2 || s.bounds[len(s.bounds)-1] != len(body) {
		return runs{}, ErrMalformed
	}
	return runs{body, s.bounds}, nil
}

func appendListedBounds(bounds []int, body string) []int {
	count, at := uvarint(body, 1)
	end := 0
	for bounds = append(bounds, 0); count > 0; count-- {
		var size uint64
		if size, at = uvarint(body, at); size == 0 || size > uint64(len(body)) {
			return nil
		}
		end += int(size)
		bounds = append(bounds, end)
	}
	for i := range bounds {
		bounds[i] += at
	}
	return bounds
}

func appendFormat1Bounds(bounds []int, body string) []int {
	bounds = append(bounds, 0)
	for at := 0; at < len(body); bounds = append(bounds, at) {
		refs := parseRun(body[at:]).refs
		at = len(body) - len(refs) + 1 + int(refs[0])
		for at+1 < len(body) && body[at] == 0 {
			at += 2 + int(body[at+1])
		}
	}
	return bounds
}
