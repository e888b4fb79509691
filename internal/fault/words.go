package fault

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	longestQuote = 80
	longestList  = 30
)

// Quote quotes user text for a message, and shortens it if it is long.
func Quote(text string) string { return strconv.Quote(Shorten(text)) }

// Shorten cuts long text for a message, and shows that it did.
func Shorten(text string) string { return shortenTo(longestQuote, text) }

func shortenTo(characters int, text string) string {
	if utf8.RuneCountInString(text) > characters {
		return fmt.Sprintf("%.*s…", characters, text)
	}
	return text
}

// List quotes names for a message, and counts those that would crowd it.
func List(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), longestList)] {
		quoted = append(quoted, Quote(name))
	}
	if more := len(names) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(quoted, ", ")
}

// Count returns "1 row" or "2 rows".
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Suggest adds a hint that names the candidate nearest to name, if there are
// any candidates, and returns e.
func (e *Error) Suggest(name string, candidates []string) *Error {
	if len(candidates) == 0 {
		return e
	}
	nearest := slices.MinFunc(candidates, func(a, b string) int { return distance(name, a) - distance(name, b) })
	return e.Hint("did you mean %s?", Quote(nearest))
}

// SuggestIfClose is [Error.Suggest] among the candidates that are a slip or two away.
func (e *Error) SuggestIfClose(name string, candidates []string) *Error {
	return e.Suggest(name, slices.DeleteFunc(slices.Clone(candidates), func(c string) bool { return distance(name, c) > 2 }))
}

func distance(a, b string) int {
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), longestQuote)]) }
	return levenshtein.ComputeDistance(fold(a), fold(b))
}
