package bulk

import (
	"encoding/binary"
	"math/bits"
	"sort"
)

// Word is eight bytes of a text, which are searched all at once.
type Word uint64

const ones, tops = 0x0101010101010101, 0x8080808080808080

// WordAt returns the bytes from an index on.
func WordAt(text string, at int) Word {
	return Word(binary.LittleEndian.Uint64([]byte(text[at : at+8])))
}

// Below marks the first byte that is less than an ASCII one, if there is any. Later marks mean nothing.
func (w Word) Below(c byte) Word { return (w - Word(c)*ones) &^ w & tops }

// Equal is like Below, for the first byte that equals c.
func (w Word) Equal(c byte) Word { return (w ^ Word(c)*ones).Below(1) }

// First returns the index of the first mark.
func (w Word) First() int { return bits.TrailingZeros64(uint64(w)) / 8 }

// IndexNear returns the index of the first c from at on, or the length of text.
// It is for what is mostly a few bytes away, where strings.IndexByte takes longer to start than to search.
func IndexNear(text string, at int, c byte) int {
	for ; at+8 <= len(text); at += 8 {
		if found := WordAt(text, at).Equal(c); found != 0 {
			return at + found.First()
		}
	}
	for at < len(text) && text[at] != c {
		at++
	}
	return at
}

// CountWhile returns the length of the prefix of n things for which a test holds. It is quickest where that is short.
func CountWhile(n int, holds func(i int) bool) int {
	least := 0
	for step := 1; least+step <= n; step *= 4 {
		if !holds(least + step - 1) {
			n = least + step - 1
			break
		}
		least += step
	}
	return least + sort.Search(n-least, func(i int) bool { return !holds(least + i) })
}
