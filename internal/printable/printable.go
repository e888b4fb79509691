// Package printable makes text from a register safe to show: text that cannot
// move the cursor, break a line, or reorder what stands around it.
package printable

import (
	"fmt"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// Escape spells out control characters, line separators, bidirectional controls,
// noncharacters and invalid UTF-8 as Go does: \n, \x1b, \u202e. It leaves
// backslashes alone, so the result is for reading, not for parsing back. If there
// is nothing to escape, it returns s without allocating.
func Escape(s string) string {
	var escaped []byte
	copied := 0
	for i := 0; i < len(s); {
		if ' ' <= s[i] && s[i] <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			escaped = fmt.Appendf(append(escaped, s[copied:i]...), `\x%02x`, s[i])
			copied = i + size
		case isUnsafe(r):
			quoted := strconv.QuoteRuneToASCII(r)
			escaped = append(append(escaped, s[copied:i]...), quoted[1:len(quoted)-1]...)
			copied = i + size
		}
		i += size
	}
	if escaped == nil {
		return s
	}
	return string(append(escaped, s[copied:]...))
}

// isUnsafe lets joiners and variation selectors pass: scripts and emoji need them.
func isUnsafe(r rune) bool {
	const firstMark = '\u061c' // spares Latin, Greek and Cyrillic the tables
	if r < firstMark {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}
