package picture

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"asof/internal/printable"
)

const ellipsis = "…"

// ruler measures text alike in every locale, so that a picture does not depend on it.
var ruler = &runewidth.Condition{StrictEmojiNeutral: true}

// excerpt returns at most so many characters of s, safe to print, and says how much it left out.
func excerpt(s string, most int) string {
	if head := fmt.Sprintf("%.*s", most, s); head != s {
		return fmt.Sprintf("%s%s (%d bytes)", printable.Escape(head), ellipsis, len(s))
	}
	return printable.Escape(s)
}

// clip shortens s to a width, and shows that it did.
func clip(s string, width int) string { return ruler.Truncate(s, width, ellipsis) }

// wrap fills lines with the pieces and a space between each two. It breaks a
// piece only if that is longer than a line.
func wrap(pieces []string, width int) []string {
	var lines []string
	line := ""
	for _, piece := range pieces {
		if line != "" {
			if joined := line + " " + piece; ruler.StringWidth(joined) <= width {
				line = joined
				continue
			}
			lines = append(lines, line)
		}
		line = piece
		for ruler.StringWidth(line) > width {
			head := ruler.Truncate(line, width, "")
			if head == "" { // one letter has so many marks that it fills the line
				head = fmt.Sprintf("%.*s", width/2, line)
			}
			lines, line = append(lines, head), line[len(head):]
		}
	}
	if line != "" {
		lines = append(lines, line)
	}
	return lines
}

func words(sentences ...string) []string { return strings.Fields(strings.Join(sentences, " ")) }

// listed puts a comma after each item but the last.
func listed(items []string) []string {
	for i := range len(items) - 1 {
		items[i] += ","
	}
	return items
}
