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
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), longestQuote)]) }
	distance := func(candidate string) int { return levenshtein.ComputeDistance(fold(name), fold(candidate)) }
	nearest := slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
	return e.Hint("did you mean %s?", Quote(nearest))
}
