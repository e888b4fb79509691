package source

import (
	"errors"
	"iter"
	"strings"

	"asof/internal/doc"
)

// sniffJSON returns the syntax of a text that starts like JSON, or nil. With anyValue,
// a line need not be an object: a feed of changes has null between its records.
func sniffJSON(text string, anyValue bool) syntax {
	text = text[skipSpace(text, 0):]
	switch {
	case strings.HasPrefix(text, "{"):
		// Where it can, a line bounds a row: a broken one then spoils no others.
		lines := findLines(text)
		firstLine := text[:lines.end(0)]
		end, closed := doc.NestedEnd(text, 0)
		if closed && end > len(firstLine) || isBlank(firstLine[1:]) {
			return &jsonObjects{}
		}
		return jsonLines{anyValue}
	case anyValue && (strings.HasPrefix(text, "null\n") || strings.HasPrefix(text, "null\r")):
		return jsonLines{anyValue}
	case strings.HasPrefix(text, "[") && (len(text) == 1 || !isLetter(text[1])): // [id] is a column
		return &jsonObjects{inArray: true}
	}
	return nil
}

// jsonLines has one object on each line.
type jsonLines struct{ anyValue bool }

func (jsonLines) cut(text string, atEOF bool) (int, error) {
	if atEOF {
		return len(text), nil
	}
	return wholeLines(text), nil
}

func (s jsonLines) records(text string, line int, r *record) iter.Seq[error] {
	return func(yield func(error) bool) {
		objects := objectReader{anyValue: s.anyValue}
		for lines, at := findLines(text), 0; at < len(text); line++ {
			end := lines.end(at)
			if isFilled(text[at:end]) && !yield(objects.read(text[at:end], line, r)) {
				return
			}
			at = lines.after(end)
		}
	}
}

// jsonObjects is indented objects that follow each other, or the elements of one array.
type jsonObjects struct {
	inArray   bool
	isWrapped bool // the array is not the outer one
	count     int  // of the objects that were cut
	last      byte // the start of the last token that was cut, with { for a whole object
}

func (s *jsonObjects) cut(text string, atEOF bool) (int, error) {
	done := 0
	for at := skipSpace(text, 0); at < len(text); at = skipSpace(text, done) {
		if err := s.checkNext(text[at]); err != nil {
			return at, err
		}
		end, closed := at+1, true
		if text[at] == '{' {
			end, closed = doc.NestedEnd(text, at)
		}
		if !closed && !atEOF {
			return at, nil
		}
		if !closed && s.inArray {
			return at, invalid("the file ends inside the row that starts here; it may have been cut off")
		}
		if text[at] == '{' {
			s.count++
		}
		s.last, done = text[at], end
	}
	if !atEOF {
		return max(done, wholeLines(text)), nil
	}
	if s.inArray && s.last != ']' {
		return done, invalid("the JSON array is never closed; the file may have been cut off")
	}
	return len(text), nil
}

// checkNext refuses a token that starts with c, unless it may follow the last.
func (s *jsonObjects) checkNext(c byte) error {
	afterElement := s.inArray && s.last == '{'
	switch {
	case s.inArray && s.last == 0, afterElement && (c == ',' || c == ']'), s.last == '[' && c == ']':
		return nil
	case s.last == ']':
		return invalid("bad JSON: more text follows the array")
	case afterElement:
		return invalid("bad JSON: expected a comma or ] after the row")
	case s.last == ',' && c == ']':
		return invalid("bad JSON: a comma follows the last row")
	case c == '[' && s.inArray && !s.isWrapped:
		return invalid(`bad JSON: expected a row such as {"id": "a"}`).Hint("if the rows are the objects in this list, give --table %d", s.count)
	case c != '{':
		return invalid(`bad JSON: expected a row such as {"id": "a"}`)
	}
	return nil
}

func (*jsonObjects) records(text string, line int, r *record) iter.Seq[error] {
	return func(yield func(error) bool) {
		var objects objectReader
		counted := 0
		for open := indexFrom(text, 0, '{'); open < len(text); { // cut has checked what lies between rows
			end, _ := doc.NestedEnd(text, open)
			line, counted = line+countLines(text[counted:open]), open
			if !yield(objects.read(text[open:end], line, r)) {
				return
			}
			open = indexFrom(text, end, '{')
		}
	}
}

// objectReader makes records of JSON objects, with their values as the cells.
type objectReader struct {
	parser  doc.Parser
	members []doc.Member
	// anyValue makes a record without cells of what is no object.
	anyValue bool
}

func (o *objectReader) read(object string, line int, r *record) (err error) {
	r.json, r.line, r.names, r.cells = object, line, r.names[:0], r.cells[:0]
	if o.anyValue && object[skipSpace(object, 0)] != '{' {
		return nil
	}
	if o.members, err = o.parser.AppendMembers(o.members[:0], &r.arena, object); err != nil {
		if syntax, ok := errors.AsType[*doc.SyntaxError](err); ok {
			r.line += countLines(object[:min(syntax.Offset, len(object))])
		}
		return err
	}
	if len(o.members) > maxColumns {
		return tooManyFields()
	}
	for _, m := range o.members {
		r.names, r.cells = append(r.names, m.Name), append(r.cells, string(m.Value))
	}
	return nil
}
