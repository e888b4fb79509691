package instant

import (
	"regexp"
	"strings"
	"sync"
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	numericDate = `(\d\d?[-/.]|\d{4}[/.])\d\d?[-/.]\d`
	namedDate   = `(\d\d?[-. ]+\pL{3,}\.?|\pL{3,}\.? \d\d?,?)[- ]\d{4}`
)

var (
	foreignDate = lazyPattern(`^(` + numericDate + `|` + namedDate + `)`)
	withYear    = lazyPattern(`(^|\D)\d{4}(\D|$)|^\d\d?/\d\d?/\d\d$`)
	nearlyTime  = lazyPattern(`(?i)^(\d{4}-\d\d?-\d\d?([ T].*)?|today|yesterday|tomorrow)$`)
)

// StartsWithYear reports whether a text starts as 2024-03 does.
func StartsWithYear(text string) bool {
	return len(text) > len("2006-") && text[4] == '-' && strings.Trim(text[:4], "0123456789") == ""
}

// StartsWithForeignDate reports whether a text starts with a date that is not in ISO form.
func StartsWithForeignDate(text string) bool { return foreignDate().MatchString(text) }

// LooksLikeTime reports whether a text that is no time was surely meant as one. A version such as 1.2.3 was not.
func LooksLikeTime(text string) bool {
	return withYear().MatchString(text) && StartsWithForeignDate(text) || nearlyTime().MatchString(text)
}
