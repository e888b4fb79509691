// Package formula keeps spreadsheets from running the text in a CSV cell, and
// takes that guard off again when the cell is read back.
package formula

import (
	"iter"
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

// Guard puts a ' wherever a spreadsheet would start a formula in the text. It does so
// also where the text has a ' of its own before one, so that no two texts make the same cell.
func Guard(text string) string { return GuardStart(guardInside(text)) }

// IsGuarded reports whether a cell is a text with guards on, as '=1 is of =1.
func IsGuarded(cell, text string) bool {
	return len(cell) > len(text) && strings.Contains(cell, "'") && cell == Guard(text)
}

// GuardStart is [Guard] for text without a semicolon, tab or line break.
func GuardStart(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// isFormula reports whether a cell is a formula, or would be without the apostrophes before it.
func isFormula(cell string) bool {
	for _, c := range strings.TrimLeft(cell, "'") {
		if c != ' ' && c != '\n' { // some spreadsheets trim these
			return c == '\t' || c == '\r' || strings.ContainsRune(starts, c)
		}
	}
	return false
}

// MayRun reports whether a spreadsheet may run a text that has no guard. It leaves a sign by itself alone.
func MayRun(text string) bool { return isFormula(text) && strings.Trim(text, starts+" ") != "" }

// innerFormulas yields each place after a break where a formula starts, or its apostrophes do.
// A list such as 1;-2 has none, since it can call nothing.
func innerFormulas(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range max(strings.LastIndexAny(text, calls), 0) {
			if strings.IndexByte(breaks, text[i]) < 0 {
				continue
			}
			first, _ := utf8.DecodeRuneInString(strings.TrimLeft(strings.TrimLeft(text[i+1:], "'"), ` "`))
			if strings.ContainsRune(starts, first) && !yield(i+1) {
				return
			}
		}
	}
}

// guardInside disarms formulas after a break: a;=f(1) becomes a;'=f(1).
func guardInside(text string) string {
	var guarded []byte
	copied := 0
	for at := range innerFormulas(text) {
		guarded, copied = append(append(guarded, text[copied:at]...), '\''), at
	}
	if guarded == nil {
		return text
	}
	return string(guarded) + text[copied:]
}

// Unguard returns the text of which [Guard] made the cell. A cell that it cannot
// have made, such as 's-Hertogenbosch, stays as it is.
func Unguard(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	rest := cell
	if isFormula(cell) {
		rest = strings.TrimPrefix(cell, "'")
	}
	var bare []byte
	copied := 0
	for at := range innerFormulas(rest) {
		if rest[at] == '\'' {
			bare, copied = append(bare, rest[copied:at]...), at+1
		}
	}
	if text := string(bare) + rest[copied:]; Guard(text) == cell {
		return text
	}
	return cell
}
