package source

import (
	"strings"
)

func isDigit(c byte) bool    { return c-'0' <= 9 }
func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 }
func isLineEnd(c byte) bool  { return c == '\n' || c == '\r' }
func isSpace(c byte) bool    { return c == ' ' || c == '\t' || isLineEnd(c) }
func isBlank(s string) bool  { return strings.TrimSpace(s) == "" }
func isFilled(s string) bool { return !isBlank(s) }

// skipSpace returns the index of the first byte from at on that is not white space.
func skipSpace(text string, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}

// cutWhile splits s after the leading bytes that belong.
func cutWhile(s string, belongs func(byte) bool) (run, rest string) {
	n := 0
	for n < len(s) && belongs(s[n]) {
		n++
	}
	return s[:n], s[n:]
}

// indexFrom returns the index of the first c from at on, or the length of text.
func indexFrom(text string, at int, c byte) int {
	if n := strings.IndexByte(text[at:], c); n >= 0 {
		return at + n
	}
	return len(text)
}

// countLines counts the line ends in text: LF, CRLF or CR.
func countLines(text string) int {
	feeds, returns := strings.Count(text, "\n"), strings.Count(text, "\r")
	if feeds == 0 || returns == 0 {
		return feeds + returns
	}
	return feeds + returns - strings.Count(text, "\r\n")
}

// wholeLines returns the length of text up to and including its last line end.
// A final CR does not count, as its LF may be yet to come.
func wholeLines(text string) int {
	return strings.LastIndexAny(strings.TrimSuffix(text, "\r"), "\r\n") + 1
}

// firstLines returns up to n lines of text.
func firstLines(text string, n int) string {
	lines, at := findLines(text), 0
	for ; n > 0 && at < len(text); n-- {
		at = lines.after(lines.end(at))
	}
	return text[:at]
}

// lineFinder finds line ends going forward. It remembers the next of each kind,
// so that a text is searched only once for a kind that it does not use.
type lineFinder struct {
	text     string
	feed, cr int
}

func findLines(text string) lineFinder { return lineFinder{text, -1, -1} }

// end returns where the line that holds index at ends.
func (f *lineFinder) end(at int) int {
	if f.feed < at {
		f.feed = indexFrom(f.text, at, '\n')
	}
	if f.cr < at {
		f.cr = indexFrom(f.text, at, '\r')
	}
	return min(f.feed, f.cr)
}

// after returns where the next line starts, given where this one ends.
func (f *lineFinder) after(end int) int {
	if strings.HasPrefix(f.text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(f.text))
}
