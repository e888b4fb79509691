package source

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/source/internal/grid"
)

// wrapper is a JSON object around the rows, as an API answers: {"page": 1, "data": [...]}.
type wrapper struct {
	names []string // of its own members
	lists []wrappedList
}

// wrappedList is a list of objects in a wrapper, or an empty one.
type wrappedList struct {
	path       string // dotted
	start, end int
	isEmpty    bool
}

// unwrap narrows a text that starts with an object to the list of rows in that, if it is a wrapper.
// It is if --table says so, or if it is all of the text and cannot be a row itself.
func (o *opener) unwrap(c *chunker) (isWrapper bool, err error) {
	w, err := o.findWrapper(c)
	if w == nil {
		return false, err
	}
	var all, filled []string
	for _, list := range w.lists {
		all = append(all, list.path)
		if !list.isEmpty {
			filled = append(filled, list.path)
		}
	}
	if o.choice == "" {
		noRow := o.checkRow(w.names)
		if noRow == nil || len(all) == 0 {
			return false, nil
		}
		if len(filled) == 0 { // a row that lacks its id must not pass for an empty answer
			return false, c.errorAt(0, invalid("%w", noRow).Hint("if the rows are those of a list, which is empty, name it with --table: %s", listParts(o.tableNames(all))))
		}
	}
	chosen, err := o.choose("list", all, filled)
	if err != nil {
		return false, err
	}
	list := w.lists[chosen]
	if _, err := c.take(list.start); err != nil {
		return false, err
	}
	c.narrow(list.end - list.start)
	return true, nil
}

// findWrapper reads all of a text that is one object. It returns nil for any other.
func (o *opener) findWrapper(c *chunker) (*wrapper, error) {
	isFollowed := func() bool {
		end, closed := valueEnd(c.text(), 0)
		return closed && isFilled(c.text()[end:])
	}
	if err := c.growUntil(isFollowed); err != nil || isFollowed() {
		return nil, err
	}
	if !c.atEOF && !regexp.MustCompile(`\[\s*\{`).Match(c.pending) { // just a row that is too long
		return nil, nil
	}
	for !c.atEOF {
		if len(c.pending) > grid.MaxInMemory {
			return nil, c.errorAt(0, invalid("the JSON object that starts here is past the limit of %d GiB", grid.MaxInMemory>>30).
				Hint("a JSON array and JSON Lines have no such limit"))
		}
		if err := c.fill(min(2*len(c.pending), grid.MaxInMemory+1)); err != nil {
			return nil, err
		}
	}
	w, err := readWrapper(c.pending)
	// What could be a row is left to the reader of rows, which says more of what is wrong.
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && (o.choice != "" || len(c.pending) > doc.MaxSize) {
		return nil, c.errorAt(min(int(syntax.ByteOffset), len(c.pending)), invalid("bad JSON: %s", fault.Excerpt(syntax.Err.Error())))
	}
	return w, nil
}

func readWrapper(text []byte) (*wrapper, error) {
	w := new(wrapper)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text)) // which it reads in place
	if err := w.readObject(decoder, ""); err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, &jsontext.SyntacticError{ByteOffset: decoder.InputOffset(), Err: errors.New("more text follows the object")}
	}
	return w, nil
}

func (w *wrapper) readObject(decoder *jsontext.Decoder, prefix string) error {
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		err = w.readMember(decoder, prefix)
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

func (w *wrapper) readMember(decoder *jsontext.Decoder, prefix string) error {
	name, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	path := prefix + name.String()
	if prefix == "" {
		w.names = append(w.names, path)
	}
	if decoder.PeekKind() == '{' && decoder.StackDepth() < doc.MaxDepth {
		return w.readObject(decoder, path+".")
	}
	value, err := decoder.ReadValue()
	if err != nil || value.Kind() != '[' {
		return err
	}
	if first := value[skipSpace(view(value), 1)]; first == '{' || first == ']' {
		end := int(decoder.InputOffset())
		w.lists = append(w.lists, wrappedList{path, end - len(value), end, first == ']'})
	}
	return nil
}
