package doc

import (
	"iter"

	"asof/internal/bulk"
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
			depth++
			i, depth = skipInside(s, i+1, depth)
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

// skipInside goes on from outside a text, a word at a time, for as long as the outermost bracket is sure
// to stay open and there are no escapes. It returns a place outside a text, and the depth there.
func skipInside(s string, at, depth int) (int, int) {
	var inText bulk.Flags // for the byte before the word
	for ; at+8 <= len(s); at += 8 {
		w := bulk.WordAt(s, at)
		quoted := (w.Is('"') ^ inText).OddSoFar()
		opens, closes := (w.Lowered().Is('{') &^ quoted).Count(), (w.Lowered().Is('}') &^ quoted).Count()
		if closes >= depth || w.Equal('\\') != 0 {
			break
		}
		depth, inText = depth+opens-closes, quoted.Last()
	}
	if inText != 0 {
		at = textEnd(s, at-1)
	}
	return at, depth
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
