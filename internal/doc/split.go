package doc

import (
	"iter"
	"math/bits"
)

// Cut splits the first value off a list of canonical values, and drops the
// comma, colon or bracket after it. Unless list is empty, rest is shorter.
func Cut(list string) (first Value, rest string) {
	end := valueEnd(list)
	return Value(list[:end]), list[min(end+1, len(list)):]
}

func valueEnd(s string) int {
	if s == "" {
		return 0
	}
	switch s[0] {
	case '"':
		return textEnd(s, 0)
	case '[', '{':
		end, _ := NestedEnd(s, 0)
		return end
	}
	for i := range len(s) {
		if endsLiteral(s[i]) {
			return i
		}
	}
	return len(s)
}

func endsLiteral(c byte) bool { return c == ',' || c == ']' || c == '}' }

// textEnd returns the index after the quote that closes the one at s[open].
func textEnd(s string, open int) int {
	for at := plainEnd(s, open+1); at < len(s); at = plainEnd(s, at+1) {
		switch s[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return len(s)
}

// NestedEnd returns the index after the bracket that closes the one at s[open], or the
// length of s if none does. It takes any text, and leaves all other checks to a parser.
func NestedEnd(s string, open int) (end int, closed bool) {
	depth := 0
	for i := open; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = textEnd(s, i) - 1
		case '[', '{':
			i, depth = skipInside(s, i+1, depth+1)
			i--
		case ']', '}':
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(s), false
}

// skipInside goes on from outside a text, a block at a time, for as long as the outermost bracket is sure
// to stay open and there are no escapes. It returns a place outside a text, and the depth there.
func skipInside(s string, at, depth int) (int, int) {
	var inText uint16 // at the end of the block before
	for ; at+blockSize <= len(s); at += blockSize {
		block := s[at : at+blockSize]
		found := marksIn(block) + marksIn(block[4:])<<4 + marksIn(block[8:])<<8 + marksIn(block[12:])<<12
		quoted := oddSoFar(uint16(found/quoteMark) ^ inText)
		opens, closes := bits.OnesCount16(uint16(found/openMark)&^quoted), bits.OnesCount16(uint16(found/closeMark)&^quoted)
		if closes >= depth || found >= escapeMark {
			break
		}
		depth, inText = depth+opens-closes, quoted>>(blockSize-1)
	}
	if inText != 0 {
		at = textEnd(s, at-1)
	}
	return at, depth
}

const blockSize = 16

// Each mark starts a quarter of a word, which has a bit for each byte of a block.
const (
	quoteMark = 1 << (iota * blockSize)
	openMark
	closeMark
	escapeMark
)

var marks = [256]uint64{'"': quoteMark, '[': openMark, '{': openMark, ']': closeMark, '}': closeMark, '\\': escapeMark}

// marksIn returns the marks of the first four bytes.
func marksIn(s string) uint64 { return marks[s[0]] + marks[s[1]]<<1 + marks[s[2]]<<2 + marks[s[3]]<<3 }

// oddSoFar sets each bit up to which, itself included, an odd number are set.
func oddSoFar(x uint16) uint16 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	return x ^ x<<8
}

// Elements yields the elements of an array, and nothing for any other value.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != KindArray {
			return
		}
		var element Value
		for rest := v.inner(); rest != ""; {
			element, rest = Cut(rest)
			if !yield(element) {
				return
			}
		}
	}
}

// Members yields the names and values of an object, and nothing for any other value.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != KindObject {
			return
		}
		var name, value Value
		for rest := v.inner(); rest != ""; {
			name, rest = Cut(rest)
			value, rest = Cut(rest)
			if !yield(name.Plain(), value) {
				return
			}
		}
	}
}
