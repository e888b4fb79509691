package doc

import (
	"iter"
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
		if c := s[i]; c == ',' || c == ']' || c == '}' {
			return i
		}
	}
	return len(s)
}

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
		case ']', '}':
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(s), false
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
