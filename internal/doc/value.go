// Package doc holds JSON documents in one canonical spelling, so that equal
// documents are equal strings: no white space, members sorted by name, the
// fewest escapes in text, and numbers exactly as they were written.
//
// Only [Parse] and [ParseMembers] check their input. The rest takes canonical
// text on trust, but never panics or loops on anything else, because that text
// may come from a damaged file.
package doc

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/bulk"
)

// Limits on what a register holds.
const (
	MaxSize   = 16 << 20 // bytes in a state or a row
	MaxDepth  = 100      // nested objects and arrays, the outermost included
	MaxFields = 10_000   // top-level names in a type
)

// Value is the canonical text of a JSON value, or Missing.
type Value string

// The values that have one spelling.
const (
	Missing Value = ""
	Null    Value = "null"
	True    Value = "true"
	False   Value = "false"
)

// Kind is the JSON type of a value.
type Kind uint8

// The kinds, in the order in which they sort.
const (
	KindNull Kind = iota // null or missing
	KindBool
	KindNumber
	KindText
	KindArray
	KindObject
)

// Kind returns the JSON type of v.
func (v Value) Kind() Kind {
	if v == Missing {
		return KindNull
	}
	switch v[0] {
	case '"':
		return KindText
	case 'n':
		return KindNull
	case 't', 'f':
		return KindBool
	case '[':
		return KindArray
	case '{':
		return KindObject
	}
	return KindNumber
}

// Text returns the value for a string, which must be valid UTF-8.
func Text(s string) Value {
	if plainEnd(s, 0) < len(s) {
		return Value(AppendText(nil, s))
	}
	return Value(`"` + s + `"`)
}

// plainEnd returns the index of the first byte from at on that text has to escape, or the length of s.
func plainEnd(s string, at int) int {
	for ; at+8 <= len(s); at += 8 {
		w := bulk.WordAt(s, at)
		if found := w.Below(' ') | w.Equal('"') | w.Equal('\\'); found != 0 {
			return at + found.First()
		}
	}
	for at < len(s) && s[at] >= ' ' && s[at] != '"' && s[at] != '\\' {
		at++
	}
	return at
}

// TextOrNull is like [Text], but returns null for the empty string.
func TextOrNull(s string) Value {
	if s == "" {
		return Null
	}
	return Text(s)
}

var escapeLetters = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f'}

// AppendText appends the value for a string, which must be valid UTF-8.
func AppendText(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for {
		end := plainEnd(s, 0)
		dst = append(dst, s[:end]...)
		if end == len(s) {
			return append(dst, '"')
		}
		if letter := escapeLetters[s[end]]; letter != 0 {
			dst = append(dst, '\\', letter)
		} else {
			dst = hex.AppendEncode(append(dst, `\u00`...), []byte{s[end]})
		}
		s = s[end+1:]
	}
}

// Int returns the value for an integer.
func Int[N int | int64](n N) Value { return Value(strconv.FormatInt(int64(n), 10)) }

// Bool returns the value for a boolean.
func Bool(b bool) Value { return Value(strconv.FormatBool(b)) }

// TextList returns the array that holds the strings.
func TextList(list []string) Value {
	text := []byte{'['}
	for i, s := range list {
		if i > 0 {
			text = append(text, ',')
		}
		text = AppendText(text, s)
	}
	return Value(append(text, ']'))
}

// Plain returns v as a cell shows it: text without quotes or escapes, nothing
// for null, and anything else as JSON.
func (v Value) Plain() string {
	switch v.Kind() {
	case KindNull:
		return ""
	case KindText:
		if strings.IndexByte(string(v), '\\') < 0 {
			return v.inner()
		}
		text, _ := jsontext.AppendUnquote(nil, v) // canonical text has no bad escapes
		return string(text)
	default:
		return string(v)
	}
}

// inner returns v without its quotes or brackets.
func (v Value) inner() string {
	if len(v) < 2 {
		return ""
	}
	return string(v[1 : len(v)-1])
}

// Get returns the member of an object or the numbered element of an array, or Missing.
func (v Value) Get(name string) Value {
	index := 0
	for element := range v.Elements() {
		if strconv.Itoa(index) == name {
			return element
		}
		index++
	}
	for have, value := range v.Members() {
		if have == name {
			return value
		}
	}
	return Missing
}
