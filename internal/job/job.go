// Package job reads the file of a job: a command line on each line, as a shell would split it.
package job

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/syntax"

	"asof/internal/fault"
)

// Assert is the command that fails a job if its query gives rows.
const Assert = "assert"

// Line is a command of a job.
type Line struct {
	Number int // where it starts, from 1
	Words  []string
}

// Paths returns the words that may name a file which the command reads: any @FILE, and all those of a command that takes files.
func (l Line) Paths() (paths []string) {
	takesFiles := l.Words[0] == "import" || l.Words[0] == "schema" ||
		slices.ContainsFunc(l.Words, func(word string) bool { return strings.HasPrefix(word, "--steps") })
	for _, word := range l.Words[1:] {
		if _, value, hasValue := strings.Cut(word, "="); hasValue && strings.HasPrefix(word, "--") {
			word = value
		}
		if path, isFile := strings.CutPrefix(word, "@"); isFile || takesFiles {
			paths = append(paths, path)
		}
	}
	return paths
}

// maxSpan is how many lines a command may take. It bounds the search for a quote that never closes.
const maxSpan = 500

// Parse returns the commands in a text. Its errors start with the line.
func Parse(text string) (lines []Line, err error) {
	physical, parser := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), syntax.NewParser(syntax.Variant(syntax.LangPOSIX))
	for first := 0; first < len(physical); {
		words, span, err := split(parser, physical[first:min(first+maxSpan, len(physical))])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", first+1, err)
		}
		if len(words) > 0 {
			lines = append(lines, Line{first + 1, words})
		}
		first += span
	}
	return lines, nil
}

// split returns the words of the command with which some lines start, and how many of them it takes.
func split(parser *syntax.Parser, lines []string) (words []string, span int, err error) {
	text := strings.TrimSpace(lines[0])
	if strings.HasPrefix(text, "[") {
		if err := json.Unmarshal([]byte(text), &words); err != nil {
			return nil, 0, fault.New(fault.Invalid, "a line that starts with [ has to be a JSON list of texts")
		}
		return words, 1, nil
	}
	// No query starts with a quote, so one that has none needs none.
	if query, isAssert := strings.CutPrefix(text, Assert+" "); isAssert && !strings.ContainsAny(strings.TrimSpace(query)[:1], `'"\`) {
		for span = 1; endsInBackslash(query) && span < len(lines); span++ {
			query = strings.TrimSuffix(query, `\`) + "\n" + strings.TrimSpace(lines[span])
		}
		return []string{Assert, strings.TrimSpace(query)}, span, nil
	}
	for text, span = lines[0], 1; ; span++ {
		words, err = shellWords(parser, text)
		goesOn := syntax.IsIncomplete(err) || err == nil && len(words) > 0 && endsInBackslash(text)
		if !goesOn || span == len(lines) {
			break
		}
		text += "\n" + lines[span]
	}
	if err != nil {
		return nil, 0, explain(err)
	}
	return words, span, nil
}

func endsInBackslash(text string) bool { return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 }

func explain(err error) error {
	if fault.KindOf(err) == fault.Invalid {
		return err
	}
	if syntax.IsIncomplete(err) {
		return fault.New(fault.Invalid, "a quote is not closed")
	}
	return fault.New(fault.Invalid, "cannot split the line into words").Hint("put quotes around a word with any of < > | & ; ( )")
}

func shellWords(parser *syntax.Parser, text string) (words []string, err error) {
	for word, err := range parser.WordsSeq(strings.NewReader(text)) {
		if err != nil {
			return nil, err
		}
		if err := checkTyped(word); err != nil {
			return nil, err
		}
		words = append(words, unquote(text, word.Parts, false))
	}
	return words, nil
}

// checkTyped refuses an apostrophe or a backslash that a shell would drop, though it is surely part of the text: O'Brien, C:\data.
func checkTyped(word *syntax.Word) error {
	for i, part := range word.Parts {
		bare, isBare := part.(*syntax.Lit)
		if !isBare {
			continue
		}
		last, _ := utf8.DecodeLastRuneInString(bare.Value)
		if i+1 < len(word.Parts) && unicode.IsLetter(last) {
			if _, isQuoted := word.Parts[i+1].(*syntax.SglQuoted); isQuoted {
				return fault.New(fault.Invalid, "the apostrophe after %s would open a quote", fault.Quote(bare.Value)).Hint("put the word in double quotes")
			}
		}
		for _, after := range strings.Split(strings.ReplaceAll(bare.Value, `\\`, ""), `\`)[1:] {
			if first, _ := utf8.DecodeRuneInString(after); unicode.IsLetter(first) || unicode.IsDigit(first) {
				return fault.New(fault.Invalid, "a backslash in %s would be dropped", fault.Quote(bare.Value)).Hint("put the word in quotes")
			}
		}
	}
	return nil
}

// unquote takes the quotes and backslashes out of a word. What a shell would expand stays as it was typed.
func unquote(text string, parts []syntax.WordPart, isQuoted bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquote(text, part.Parts, true))
		case *syntax.Lit:
			word.WriteString(unescape(part.Value, isQuoted))
		default:
			word.WriteString(text[part.Pos().Offset():part.End().Offset()])
		}
	}
	return word.String()
}

func unescape(text string, isQuoted bool) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!isQuoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}
