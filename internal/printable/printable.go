// Package printable makes text from a register safe to show: text that cannot
// move the cursor, break a line, or reorder what stands around it.
package printable

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape spells out control characters, line separators, bidirectional controls,
// noncharacters and invalid UTF-8 as Go does: \n, \x1b, \u202e. It leaves
// backslashes alone, so the result is for reading, not for parsing back. If there
// is nothing to escape, it returns s without allocating.
func Escape(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var escaped strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		character := s[:size]
		if isUnsafe(r) || !utf8.ValidString(character) {
			character = strings.Trim(strconv.QuoteToASCII(character), `"`)
		}
		escaped.WriteString(character)
		s = s[size:]
	}
	return escaped.String()
}

// EscapeLines is like [Escape], but keeps line breaks.
func EscapeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

// isUnsafe lets joiners and variation selectors pass: scripts and emoji need them.
func isUnsafe(r rune) bool {
	const firstMark = '\u061c' // the first in those tables; Latin, Greek and Cyrillic come before it
	if r < firstMark {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}
