// Package formula keeps spreadsheets from running the text in a CSV cell, and
// takes that guard off again when the cell is read back.
package formula

import (
	"strings"
	"unicode/utf8"
)

const (
	// starts are the characters with which a formula starts. Spreadsheets in East
	// Asian languages take the full-width forms too.
	starts = "=+-@＝＋－＠"
	// calls are the characters without which a formula can call nothing.
	calls = "=(|!＝（｜！"
	// breaks are where a spreadsheet that splits at semicolons or tabs starts a new
	// cell. It does so even between our quotes, as those are then not at the start of one.
	breaks = ";\t\r\n"
)

// Guard puts a ' wherever a spreadsheet would start a formula in the text.
func Guard(text string) string { return GuardStart(guardInside(text)) }

// GuardsAlike reports whether two texts make the same cell, as =1 and '=1 do.
func GuardsAlike(a, b string) bool {
	return a == b || (strings.Contains(a, "'") || strings.Contains(b, "'")) && Guard(a) == Guard(b)
}

// GuardStart is [Guard] for text without a semicolon, tab or line break.
func GuardStart(text string) string {
	for _, c := range text {
		switch {
		case c == ' ' || c == '\n': // some spreadsheets trim these
		case c == '\t' || c == '\r' || strings.ContainsRune(starts, c):
			return "'" + text
		default:
			return text
		}
	}
	return text
}

// guardInside disarms formulas after a break: a;=f(1) becomes a;'=f(1). A list such
// as 1;-2 stays as it is, since it can call nothing.
func guardInside(text string) string {
	var guarded []byte
	copied := 0
	for i := range max(strings.LastIndexAny(text, calls), 0) {
		if strings.IndexByte(breaks, text[i]) >= 0 && startsFormula(text[i+1:]) {
			guarded, copied = append(append(guarded, text[copied:i+1]...), '\''), i+1
		}
	}
	if guarded == nil {
		return text
	}
	return string(guarded) + text[copied:]
}

func startsFormula(afterBreak string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(afterBreak, ` "`))
	return strings.ContainsRune(starts, first)
}

// Unguard returns the text of which [Guard] made the cell. A cell that it cannot
// have made, such as 's-Hertogenbosch, stays as it is.
func Unguard(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	var text []byte
	for i := range len(cell) {
		isGuard := cell[i] == '\'' && (i == 0 && GuardStart(cell[1:]) == cell ||
			i > 0 && strings.IndexByte(breaks, cell[i-1]) >= 0 && startsFormula(cell[i+1:]))
		if !isGuard {
			text = append(text, cell[i])
		}
	}
	if Guard(string(text)) != cell {
		return cell
	}
	return string(text)
}
