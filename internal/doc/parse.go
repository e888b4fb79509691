package doc

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/bulk"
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
func Parse(text string) (Value, error) {
	canonical, err := new(Parser).Append(make([]byte, 0, min(len(text), MaxSize)), text)
	return Value(bulk.View(canonical)), err
}

// ParseMembers is like [Parse] for an object, whose members it returns in the
// order in which they were written.
func ParseMembers(text string) ([]Member, error) {
	return new(Parser).AppendMembers(nil, new([]byte), text)
}

// Parser parses many texts with the same buffers. The zero Parser is ready.
type Parser struct {
	text string
	at   int
	// Most of a text is canonical as it is. So the output is out, and then the text from kept up to at.
	out     []byte
	kept    int
	spare   []byte
	members []span // of the objects being parsed, innermost last
}

// span locates `"name":value` in the output.
type span struct {
	name       Value
	start, end int
}

// Append appends what [Parse] returns.
func (p *Parser) Append(dst []byte, text string) ([]byte, error) {
	if err := p.start(dst, text); err != nil {
		return dst, err
	}
	if err := p.value(1); err != nil {
		return dst, err
	}
	p.flush()
	return p.out, nil
}

// AppendMembers appends what [ParseMembers] returns, and their text to an arena.
func (p *Parser) AppendMembers(dst []Member, arena *[]byte, text string) ([]Member, error) {
	if err := p.start(*arena, text); err != nil {
		return dst, err
	}
	if p.peek() != '{' {
		return dst, syntaxError(p.at, `expected an object, such as {"name": "value"}`)
	}
	if err := p.list(1); err != nil {
		return dst, err
	}
	p.flush()
	*arena = p.out
	out := Value(bulk.View(p.out))
	for _, m := range p.members {
		colon := m.start + len(m.name)
		dst = append(dst, Member{out[m.start:colon].Plain(), out[colon+1 : m.end]})
	}
	_, err := p.sortMembers(p.members)
	return dst, err
}

// start has the library check the syntax, so that the walk below need not.
func (p *Parser) start(out []byte, text string) error {
	if len(text) > MaxSize {
		return fault.New(fault.Invalid, "JSON of %d bytes is past the limit of 16 MiB", len(text))
	}
	p.text, p.at, p.kept, p.out, p.members = text, 0, 0, out, p.members[:0]
	if jsontext.Value(bulk.Bytes(text)).IsValid(jsontext.AllowDuplicateNames(true)) {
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

// flush brings out up to date.
func (p *Parser) flush() { p.out, p.kept = append(p.out, p.text[p.kept:p.at]...), p.at }

// written returns the length of the output.
func (p *Parser) written() int { return len(p.out) + p.at - p.kept }

// peek drops white space and returns the next byte.
func (p *Parser) peek() byte {
	if p.text[p.at] <= ' ' {
		p.dropSpace()
	}
	return p.text[p.at]
}

func (p *Parser) dropSpace() {
	p.flush()
	for p.text[p.at] <= ' ' {
		p.at++
	}
	p.kept = p.at
}

func (p *Parser) takeByte() byte {
	c := p.peek()
	p.at++
	return c
}

func (p *Parser) value(depth int) error {
	switch p.peek() {
	case '[', '{':
		return p.nested(depth)
	case '"':
		p.quoted()
	default:
		text, at := p.text, p.at+1
		for at < len(text) && text[at] > ' ' && !endsLiteral(text[at]) {
			at++
		}
		p.at = at
	}
	return nil
}

// quoted takes a text, and returns its canonical form.
func (p *Parser) quoted() Value {
	open := p.at
	if end := plainEnd(p.text, open+1); p.text[end] == '"' {
		p.at = end + 1
		return Value(p.text[open:p.at])
	}
	p.flush()
	p.at = textEnd(p.text, open)
	canonical := Text(Value(p.text[open:p.at]).Plain())
	p.out, p.kept = append(p.out, canonical...), p.at
	return canonical
}

func (p *Parser) nested(depth int) error {
	if depth > MaxDepth {
		return tooDeep(p.at)
	}
	start, outer := p.written(), len(p.members)
	if err := p.list(depth); err != nil {
		return err
	}
	members := p.members[outer:]
	p.members = p.members[:outer]
	moved, err := p.sortMembers(members)
	if moved {
		p.flush()
		p.spare = p.spare[:0]
		for _, m := range members {
			p.spare = append(append(p.spare, p.out[m.start:m.end]...), ',')
		}
		copy(p.out[start+1:], p.spare[:len(p.spare)-1])
	}
	return err
}

// list takes an array or an object, and notes where the members of an object lie.
func (p *Parser) list(depth int) error {
	isObject := p.takeByte() == '{'
	if c := p.peek(); c == ']' || c == '}' {
		p.at++
		return nil
	}
	for {
		var member span
		if isObject {
			p.peek()
			member.start, member.name = p.written(), p.quoted()
			p.takeByte()
		}
		if err := p.value(depth + 1); err != nil {
			return err
		}
		if isObject {
			member.end = p.written()
			p.members = append(p.members, member)
		}
		if p.takeByte() != ',' {
			return nil
		}
	}
}

func (p *Parser) sortMembers(members []span) (moved bool, err error) {
	if isRising(members) {
		return false, nil
	}
	slices.SortFunc(members, func(a, b span) int { return compareNames(a.name, b.name) })
	for i := 1; i < len(members); i++ {
		if name := members[i].name; name == members[i-1].name {
			return false, syntaxError(p.at-1, "the name %s comes twice in the object", fault.Quote(name.inner()))
		}
	}
	return true, nil
}

func isRising(members []span) bool {
	for i := 1; i < len(members); i++ {
		if compareNames(members[i-1].name, members[i].name) >= 0 {
			return false
		}
	}
	return true
}
