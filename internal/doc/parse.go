package doc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/fault"
)

// SyntaxError says where a text stops being JSON that a register can hold.
// Parse functions return it inside a [fault.Invalid].
type SyntaxError struct {
	Offset int // in bytes, from 0
	Reason string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("bad JSON at byte %d: %s", e.Offset+1, e.Reason)
}

func syntaxError(offset int, format string, args ...any) error {
	return fault.New(fault.Invalid, "%w", &SyntaxError{offset, fmt.Sprintf(format, args...)})
}

// Parse returns the canonical form of one JSON value. It refuses duplicate
// names, invalid UTF-8, and anything past [MaxSize] or [MaxDepth].
func Parse(text string) (Value, error) { return new(Parser).Parse(text) }

// ParseMembers is like [Parse] for an object, whose members it returns in the
// order in which they were written.
func ParseMembers(text string) ([]Member, error) { return new(Parser).AppendMembers(nil, text) }

// Parser parses many texts with the same buffers. The zero Parser is ready.
type Parser struct {
	text    string
	at      int
	out     []byte
	spare   []byte
	members []span // of the objects being parsed, innermost last
}

// span locates `"name":value` in the output.
type span struct{ start, colon, end int }

// Parse returns what the function [Parse] returns.
func (p *Parser) Parse(text string) (Value, error) {
	if err := p.start(text); err != nil {
		return Missing, err
	}
	if err := p.value(1); err != nil {
		return Missing, err
	}
	return Value(p.out), nil
}

// AppendMembers appends what [ParseMembers] returns.
func (p *Parser) AppendMembers(dst []Member, text string) ([]Member, error) {
	if err := p.start(text); err != nil {
		return dst, err
	}
	if p.peek() != '{' {
		return dst, syntaxError(p.at, `expected an object, such as {"name": "value"}`)
	}
	if err := p.list(1); err != nil {
		return dst, err
	}
	out := Value(p.out)
	for _, m := range p.members {
		dst = append(dst, Member{out[m.start:m.colon].Plain(), out[m.colon+1 : m.end]})
	}
	_, err := p.sortMembers(p.members)
	return dst, err
}

// start has the library check the syntax, so that the walk below need not.
func (p *Parser) start(text string) error {
	if len(text) > MaxSize {
		return fault.New(fault.Invalid, "JSON of %d bytes is past the limit of 16 MiB", len(text))
	}
	p.text, p.at, p.out, p.members = text, 0, p.out[:0], p.members[:0]
	p.spare = append(p.spare[:0], text...)
	if jsontext.Value(p.spare).IsValid(jsontext.AllowDuplicateNames(true)) {
		return nil
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	_, err := decoder.ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if strings.Contains(syntax.Err.Error(), "max depth") {
			return tooDeep(int(syntax.ByteOffset))
		}
		return syntaxError(int(syntax.ByteOffset), "%v", syntax.Err)
	}
	if errors.Is(err, io.EOF) {
		return syntaxError(0, "there is no value")
	}
	return syntaxError(int(decoder.InputOffset()), "more text follows the value")
}

func tooDeep(offset int) error {
	return syntaxError(offset, "nesting is past the limit of %d levels", MaxDepth)
}

// peek skips white space and returns the next byte.
func (p *Parser) peek() byte {
	for p.text[p.at] <= ' ' {
		p.at++
	}
	return p.text[p.at]
}

func (p *Parser) copyByte() byte {
	c := p.peek()
	p.out = append(p.out, c)
	p.at++
	return c
}

func (p *Parser) value(depth int) error {
	switch p.peek() {
	case '[', '{':
		return p.nested(depth)
	case '"':
		quoted := p.text[p.at:textEnd(p.text, p.at)]
		p.at += len(quoted)
		if strings.IndexByte(quoted, '\\') < 0 {
			p.out = append(p.out, quoted...)
		} else {
			p.out = AppendText(p.out, Value(quoted).Plain())
		}
	default:
		literal := p.text[p.at : p.at+valueEnd(p.text[p.at:])]
		p.at += len(literal)
		p.out = append(p.out, strings.TrimSpace(literal)...)
	}
	return nil
}

func (p *Parser) nested(depth int) error {
	if depth > MaxDepth {
		return tooDeep(p.at)
	}
	start, outer := len(p.out), len(p.members)
	if err := p.list(depth); err != nil {
		return err
	}
	members := p.members[outer:]
	p.members = p.members[:outer]
	moved, err := p.sortMembers(members)
	if moved {
		p.spare = p.spare[:0]
		for _, m := range members {
			p.spare = append(append(p.spare, p.out[m.start:m.end]...), ',')
		}
		copy(p.out[start+1:], p.spare[:len(p.spare)-1])
	}
	return err
}

// list copies an array or an object, and notes where the members of an object lie.
func (p *Parser) list(depth int) error {
	isObject := p.copyByte() == '{'
	if c := p.peek(); c == ']' || c == '}' {
		p.copyByte()
		return nil
	}
	for {
		member := span{start: len(p.out)}
		if err := p.value(depth + 1); err != nil {
			return err
		}
		if isObject {
			member.colon = len(p.out)
			p.copyByte()
			if err := p.value(depth + 1); err != nil {
				return err
			}
			member.end = len(p.out)
			p.members = append(p.members, member)
		}
		if p.copyByte() != ',' {
			return nil
		}
	}
}

func (p *Parser) sortMembers(members []span) (moved bool, err error) {
	name := func(m span) []byte { return p.out[m.start+1 : m.colon-1] }
	byName := func(a, b span) int { return bytes.Compare(name(a), name(b)) }
	moved = !slices.IsSortedFunc(members, byName)
	if moved {
		slices.SortFunc(members, byName)
	}
	for i := 1; i < len(members); i++ {
		if byName(members[i-1], members[i]) == 0 {
			return false, syntaxError(p.at-1, "the name %s comes twice in the object", fault.Quote(string(name(members[i]))))
		}
	}
	return moved, nil
}
