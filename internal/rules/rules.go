// Package rules runs what users write to govern states: jq programs that
// project them, and JSON Schemas that check them.
//
// One gojq instruction can allocate gigabytes, overflow the stack or run for
// ever, and only a process can be stopped in the middle of that. So a program
// runs in two places. A trial, in this process, does ordinary work on ordinary
// states, and gives up before anything that might be costly. The state then
// goes to the worker, a copy of this executable that ends itself at a limit.
// Both run gojq on the same program, so the place never shows in the result.
package rules

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const longestExcerpt = 200

// excerpt fits text of any length and content into one line of a message.
func excerpt(text string) string {
	if utf8.RuneCountInString(text) > longestExcerpt {
		text = fmt.Sprintf("%.*s…", longestExcerpt, text)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// place names the line and column of a byte in text.
func place(text string, offset int) string {
	before := text[:min(max(offset, 0), len(text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}

// isListed reports whether word is in a list of words with spaces around each.
// Unlike a map, such a list costs nothing when the executable starts.
func isListed(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}
