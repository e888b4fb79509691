package tree

import (
	"slices"
	"strings"

	"asof/internal/bulk"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// Reader gives a cursor the leaves of one level, at most limit at a time.
// They are only lent: their text holds until the next call.
type Reader interface {
	// From returns the last leaf that starts at or before a position, if there
	// is one, and then those after it.
	From(position string, limit int) ([]Leaf, error)
	// After returns the leaves that start after a position.
	After(position string, limit int) ([]Leaf, error)
	// Before returns the leaves that start before a position, last first.
	Before(position string, limit int) ([]Leaf, error)
}

// End comes after every key.
const End = "\xff"

const maxReadAhead = 8

// pace reads further ahead the more of the last read was of use.
type pace struct {
	limit  int // leaves in the last read
	opened int // of those
}

func (p *pace) nextLimit(least int) int {
	if p.opened*2 > p.limit {
		p.limit = min(p.limit*2, maxReadAhead)
	} else {
		p.limit = max(p.limit/2, least)
	}
	p.opened = 0
	return p.limit
}

// levelCursor steps through the keys of one level. After an error it finds nothing more.
type levelCursor struct {
	leaves   Reader
	backward bool
	// stopsInDeep has it stop in a key with many refs, and set hasStopped.
	stopsInDeep, hasStopped bool

	ahead []Leaf // read, and not yet opened
	last  string // where the last leaf that was read starts
	atEnd bool   // no leaf follows that one
	pace
	splitter
	runs   runs // what is left of the open leaf
	next   run  // the first of those, in the order of travel
	sought string

	key  string
	refs []timeline.Ref
	err  error
}

// Seek makes Next go to the given key, or to the first one beyond it. Seeking a
// little further on costs no read.
func (c *levelCursor) Seek(key string) {
	onward := !c.backward && c.limit > 0 && key >= c.sought && key > c.key
	c.sought = key
	if onward {
		for len(c.ahead) > 1 && KeyOf(c.ahead[1].First) < key {
			c.ahead, c.runs = c.ahead[1:], runs{}
		}
		c.skipTo(key)
		for c.runs.len() == 0 && len(c.ahead) > 0 {
			c.open()
			c.skipTo(key)
		}
		if c.runs.len() > 0 || c.atEnd {
			return
		}
	}
	c.key, c.runs, c.last = "", runs{}, ""
	if c.backward {
		c.read(c.leaves.Before, key+"\x01")
	} else {
		c.read(c.leaves.From, key)
	}
	for c.runs.len() == 0 && c.open() {
		c.skipTo(key)
	}
}

func (c *levelCursor) skipTo(key string) {
	if c.runs.len() > 0 && c.precedes(c.next.key, key) {
		c.skip(1 + bulk.CountWhile(c.runs.len()-1, func(i int) bool { return c.precedes(c.runAt(1+i).key, key) }))
	}
}

// runAt counts in the order of travel.
func (c *levelCursor) runAt(i int) run {
	if c.backward {
		i = c.runs.len() - 1 - i
	}
	return c.runs.at(i)
}

func (c *levelCursor) skip(count int) {
	if c.backward {
		c.runs = c.runs.slice(0, c.runs.len()-count)
	} else {
		c.runs = c.runs.slice(count, c.runs.len())
	}
	if c.runs.len() > 0 {
		c.next = c.runAt(0)
	}
}

func (c *levelCursor) precedes(a, b string) bool {
	if c.backward {
		return a > b
	}
	return a < b
}

// Find returns the refs of a key, which hold until the cursor moves.
func (c *levelCursor) Find(key string) []timeline.Ref {
	if key == c.key {
		return c.refs
	}
	c.Seek(key)
	if c.runs.len() > 0 && c.next.key == key && c.moveTo(key) {
		return c.refs
	}
	return nil
}

// upcoming returns the next key, or "". It holds until the cursor moves.
func (c *levelCursor) upcoming() string {
	if c.err != nil || c.runs.len() == 0 && !c.open() {
		return ""
	}
	return c.next.key
}

// moveTo moves to the upcoming key, given a copy of it that lasts.
func (c *levelCursor) moveTo(key string) bool {
	if c.key != "" && !c.precedes(c.key, c.next.key) {
		c.err = ErrMalformed
	}
	c.key, c.refs = key, c.refs[:0]
	for size, more := 0, c.err == nil; more; more = c.upcoming() == key {
		first := len(c.refs)
		size += len(c.next.refs)
		for r := c.next; c.err == nil && r.refs != ""; {
			ref := bulk.Extend(&c.refs)
			c.err = ParseRef(ref, r.take())
			if c.stopsInDeep && size > deepSize && ref.Valid > instant.First {
				c.hasStopped = true
				return c.err == nil
			}
		}
		if c.backward {
			slices.Reverse(c.refs[first:])
		}
		c.skip(1)
	}
	if c.backward {
		slices.Reverse(c.refs)
	}
	return c.err == nil
}

// open moves to the next leaf, and reports whether there is one.
func (c *levelCursor) open() bool {
	if len(c.ahead) == 0 && !c.atEnd {
		if c.backward {
			c.read(c.leaves.Before, c.last)
		} else {
			c.read(c.leaves.After, c.last)
		}
	}
	if c.err != nil || len(c.ahead) == 0 {
		c.ahead, c.runs = nil, runs{}
		return false
	}
	c.runs, c.err = c.split(c.ahead[0].Body)
	c.ahead = c.ahead[1:]
	c.skip(0)
	c.opened++
	return c.err == nil
}

func (c *levelCursor) read(leaves func(string, int) ([]Leaf, error), position string) {
	if c.err != nil {
		return
	}
	c.ahead, c.err = leaves(position, c.nextLimit(1))
	c.atEnd = len(c.ahead) < c.limit
	for _, leaf := range c.ahead {
		if c.last != "" && !c.precedes(c.last, leaf.First) || strings.IndexByte(leaf.First, 0) < 0 {
			c.err = ErrMalformed // or a damaged file could keep us going round
		}
		c.last = leaf.First
	}
	c.last = strings.Clone(c.last)
}
