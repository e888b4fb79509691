package source

import (
	"errors"
	"io"
	"strings"

	"asof/internal/doc"
)

// jsonFormat is a file of JSON objects: one on each line, indented ones that
// follow each other, or the elements of one array.
type jsonFormat struct {
	byLine bool
	array  arrayState // where the text that has been cut so far ends
}

// arrayState says what comes next in the array that holds the rows.
type arrayState uint8

const (
	noArray arrayState = iota
	beforeArray
	afterBracket
	afterComma
	afterElement
	afterArray
)

// sniffJSON returns the format of a text that starts like JSON, or nil.
func sniffJSON(text string) format {
	text = text[skipSpace(text, 0):]
	switch {
	case strings.HasPrefix(text, "{"):
		// Where it can, a line bounds a row: a broken one then spoils no others.
		lines := findLines(text)
		firstLine := text[:lines.end(0)]
		end, closed := valueEnd(text, 0)
		indented := closed && end > len(firstLine) || isBlank(firstLine[1:])
		return &jsonFormat{byLine: !indented}
	case strings.HasPrefix(text, "[") && (len(text) == 1 || !isLetter(text[1])): // [id] is a column
		return &jsonFormat{array: beforeArray}
	}
	return nil
}

func (f *jsonFormat) cut(text string, atEOF bool) (int, *flaw) {
	if f.byLine {
		if atEOF {
			return len(text), nil
		}
		return wholeLines(text), nil
	}
	done := 0
	for at := skipSpace(text, 0); at < len(text); at = skipSpace(text, done) {
		next, isValue, err := f.array.step(text[at])
		if err != nil {
			return 0, &flaw{at, err}
		}
		end, closed := at+1, true
		if isValue {
			end, closed = valueEnd(text, at)
		}
		if !closed && !atEOF {
			return at, nil
		}
		if !closed && f.array != noArray {
			return 0, &flaw{at, invalid("the file ends inside the row that starts here; it may have been cut off")}
		}
		f.array, done = next, end
	}
	if !atEOF {
		return max(done, wholeLines(text)), nil
	}
	if f.array != noArray && f.array != afterArray {
		return 0, &flaw{done, invalid("the JSON array is never closed; the file may have been cut off")}
	}
	return len(text), nil
}

// step returns the state after the token that starts with c.
func (s arrayState) step(c byte) (next arrayState, isValue bool, err error) {
	switch {
	case s == beforeArray:
		return afterBracket, false, nil
	case s == afterArray:
		return s, false, invalid("bad JSON: more text follows the array")
	case c == ']' && (s == afterBracket || s == afterElement):
		return afterArray, false, nil
	case c == ',' && s == afterElement:
		return afterComma, false, nil
	case s == afterElement:
		return s, false, invalid("bad JSON: expected a comma or ] after the row")
	case c == ']' && s == afterComma:
		return s, false, invalid("bad JSON: a comma follows the last row")
	case c != '{':
		return s, false, invalid(`bad JSON: expected a row such as {"id": "a"}`)
	case s == noArray:
		return s, true, nil
	}
	return afterElement, true, nil
}

// valueEnd returns the index after the bracket that closes the one at open, or
// the length of text if none does. It leaves all other checks to the parser.
func valueEnd(text string, open int) (end int, closed bool) {
	depth := 0
	for at := open; at < len(text); at++ {
		switch text[at] {
		case '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1, true
			}
		}
	}
	return len(text), false
}

func (f *jsonFormat) newScanner() scanner { return &jsonScanner{byLine: f.byLine} }

// jsonScanner makes a record of each object, with its values as the cells.
type jsonScanner struct {
	lineFinder
	byLine   bool
	at, line int
	parser   doc.Parser
	members  []doc.Member
}

func (s *jsonScanner) start(text string, line int) {
	s.lineFinder, s.at, s.line = findLines(text), 0, line
}

func (s *jsonScanner) next(r *record) (err error) {
	for r.json = ""; isBlank(r.json); {
		if s.at == len(s.text) {
			return io.EOF
		}
		r.json, r.line = s.nextText()
	}
	if s.members, err = s.parser.AppendMembers(s.members[:0], r.json); err != nil {
		if syntax, ok := errors.AsType[*doc.SyntaxError](err); ok {
			r.line += countLines(r.json[:min(syntax.Offset, len(r.json))])
		}
		return err
	}
	if len(s.members) > maxColumns {
		return tooManyFields()
	}
	r.cells = r.cells[:0]
	sameNames := r.names != nil && len(r.names) == len(s.members)
	for i, m := range s.members {
		r.cells = append(r.cells, string(m.Value))
		sameNames = sameNames && r.names[i] == m.Name
	}
	if !sameNames {
		r.names, r.renamed = doc.NamesOf(s.members), true
	}
	return nil
}

// nextText returns the text of the next row, which may be blank, and its line.
func (s *jsonScanner) nextText() (text string, line int) {
	start := s.at
	if s.byLine {
		end := s.end(start)
		s.at, s.line = s.after(end), s.line+1
		return s.text[start:end], s.line - 1
	}
	open := indexFrom(s.text, start, '{') // cut has checked what lies between rows
	s.at, _ = valueEnd(s.text, open)
	line = s.line + countLines(s.text[start:open])
	s.line = line + countLines(s.text[open:s.at])
	return s.text[open:s.at], line
}
