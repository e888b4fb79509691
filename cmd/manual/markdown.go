package main

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// helpIndent sets off tables and commands in a help text.
const helpIndent = "  "

// description returns a command's help text as Markdown.
func description(c *cobra.Command) string {
	paragraphs := strings.Split(cmp.Or(c.Long, c.Short+"."), "\n\n")
	for i, paragraph := range paragraphs {
		if strings.HasPrefix(paragraph, helpIndent) || strings.HasPrefix(paragraph, "\t") { // as cobra's own help has it
			paragraphs[i] = codeBlock("text", paragraph)
		} else {
			paragraphs[i] = escape(paragraph)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// markup matches what Markdown would not print as it is. An underscore inside a word is safe.
var markup = regexp.MustCompile(`[\\*<]|\b_|_\b`)

func escape(text string) string { return markup.ReplaceAllString(text, `\$0`) }

func codeBlock(language, text string) string {
	return "```" + language + "\n" + outdent(text) + "\n```"
}

// outdent takes off the margin that all lines share.
func outdent(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	margin := len(text)
	for _, line := range lines {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			margin = min(margin, len(line)-len(rest))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(margin, len(line)):]
	}
	return strings.Join(lines, "\n")
}
