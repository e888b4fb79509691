package workbook

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// escapeDigits is the number of those in _x001B_, which is how a sheet spells what XML cannot hold.
const escapeDigits = 4

// appendText ends a cell with a string of its own, which no program takes for a formula.
func appendText(dst []byte, text string) []byte {
	dst = append(dst, ` t="inlineStr"><is>`...)
	if runEnd(text) == len(text) {
		return append(appendRun(dst, text), "</is></c>"...)
	}
	for text != "" {
		end := runEnd(text)
		dst, text = append(appendRun(append(dst, "<r>"...), text[:end]), "</r>"...), text[end:]
	}
	return append(dst, "</is></c>"...)
}

// runEnd returns where to cut a text such as a_x1_b into runs. LibreOffice takes that short
// _x1_ for an escape, and openpyxl would show an escape of it, but both join runs as they are.
func runEnd(text string) int {
	for i := range len(text) {
		if n := digitsOfEscape(text[i:]); n > 0 && n < escapeDigits {
			return i + 1
		}
	}
	return len(text)
}

// digitsOfEscape counts the hexadecimal digits after a _x at the start of a text.
func digitsOfEscape(text string) int {
	digits, ok := strings.CutPrefix(text, "_x")
	if !ok {
		return 0
	}
	return len(digits) - len(strings.TrimLeft(digits, "0123456789ABCDEFabcdef"))
}

func appendRun(dst []byte, text string) []byte {
	dst = append(dst, "<t"...)
	if strings.ContainsAny(text, " \t\n") {
		dst = append(dst, ` xml:space="preserve"`...)
	}
	dst = append(dst, '>')
	for i, r := range text {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '\r':
			dst = fmt.Appendf(dst, "&#%d;", r)
		case r < ' ' && r != '\t' && r != '\n', r == 0xFFFE, r == 0xFFFF, digitsOfEscape(text[i:]) == escapeDigits:
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, "</t>"...)
}
