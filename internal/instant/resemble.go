package instant

import (
	"regexp"
	"strings"
	"sync"
)

const (
	// A year of two digits counts between points only in 01.03.24, as 1.3.24 may be a version.
	numericDate = `\d\d?[-/.]\d\d?[-/.]\d{4}(\D|$)|\d{4}[/.]\d\d?[-/.]\d|(\d\d?[-/]\d\d?[-/]|\d\d\.\d\d\.)\d\d( |$)`
	namedDate   = `(\d\d?[-. ]+\pL{3,}\.?|\pL{3,}\.? \d\d?,?)[- ](19|20)\d\d($|[ ,T]+\d)`
	looseDate   = `\d{4}-\d\d?-\d\d?([ T].*)?`
)

var (
	foreignDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(` + numericDate + `|` + namedDate + `)`) })
	nearlyTime  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(` + looseDate + `|today|yesterday|tomorrow)$`) })
)

// StartsWithYear reports whether a text starts as 2024-03 does.
func StartsWithYear(text string) bool {
	return len(text) > len("2006-") && text[4] == '-' && strings.Trim(text[:4], "0123456789") == ""
}

// IsForeignDate reports whether a text is a date such as 31-12-2020 or 1 Mar 2024,
// perhaps with a time of day. It is not in ISO form, and so does not sort as its time.
func IsForeignDate(text string) bool {
	return strings.ContainsAny(text, "0123456789") && foreignDate().MatchString(text)
}

// LooksLikeTime reports whether a text that is no time was surely meant as one.
func LooksLikeTime(text string) bool { return IsForeignDate(text) || nearlyTime().MatchString(text) }
