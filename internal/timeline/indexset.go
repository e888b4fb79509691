package timeline

import (
	"math/bits"
	"slices"
)

// indexSet is a set of indexes that finds the one before another in logarithmic time. It is a binary
// tree: place p has its children at 2p and 2p+1, and is set if either is. The second half is the leaves.
type indexSet []bool

// reset empties the set, and makes room for the indexes below n.
func (s *indexSet) reset(n int) {
	size := 2 << bits.Len(uint(n))
	*s = slices.Grow((*s)[:0], size)[:size]
	clear(*s)
}

func (s indexSet) has(i int) bool { return s[len(s)/2+i] }

func (s indexSet) set(i int, isMember bool) {
	p := len(s)/2 + i
	for s[p] = isMember; p > 1; p /= 2 {
		s[p/2] = s[p] || s[p^1]
	}
}

// before returns the greatest member below i. There must be one.
func (s indexSet) before(i int) int {
	p := len(s)/2 + i
	for p%2 == 0 || !s[p-1] {
		p /= 2
	}
	for p--; p < len(s)/2; {
		p *= 2
		if s[p+1] {
			p++
		}
	}
	return p - len(s)/2
}
