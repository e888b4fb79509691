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

// Lowered sets the bit that makes a capital small. It also makes braces of square brackets.
func (w Word) Lowered() Word { return w | 0x20*ones }

// Flags has a 0 or a 1 for each byte of a word.
type Flags uint64

// Is flags every byte that equals c.
func (w Word) Is(c byte) Flags {
	x := w ^ Word(c)*ones
	return Flags(^((x&^tops + 0x7f*ones) | x) & tops >> 7)
}

// Count returns how many are set.
func (f Flags) Count() int { return int(f * ones >> 56) }

// OddSoFar flags the bytes up to which, themselves included, an odd number are set.
func (f Flags) OddSoFar() Flags { return f * ones & ones }

// Last returns the last flag, in the place of the first.
func (f Flags) Last() Flags { return f >> 56 }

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
