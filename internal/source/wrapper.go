package source

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/printable"
	"asof/internal/source/internal/grid"
)

// noList is the --table which says that a JSON object is a row itself, whatever lists it has.
const noList = "."

// wrapper is JSON around the rows, as an API answers: {"page": 1, "data": [...]} or [{"page": 1}, [...]].
type wrapper struct {
	names []string // of its own members
	lists []wrappedList
}

// wrappedList is a list of objects in a wrapper, or an empty one.
type wrappedList struct {
	path       string // dotted, with an index from 0 for an element of the outer array
	start, end int
	isEmpty    bool
}

// unwrap narrows a JSON text to the list of rows in it, if it is a wrapper. It is if
// --table says so, or if it is one object that cannot be a row itself.
func (o *opener) unwrap(c *chunker) (isWrapper bool, err error) {
	first := c.text()[skipSpace(c.text(), 0)]
	mayWrap := first == '{' || first == '[' && o.choice != "" && isDigit(o.choice[0]) // an array of rows is streamed
	switch {
	case o.choice == noList:
		o.choice = ""
		return false, nil
	case !mayWrap:
		return false, nil
	}
	w, err := o.findWrapper(c)
	if w == nil {
		return false, err
	}
	var paths []string
	for _, list := range w.lists {
		paths = append(paths, list.path)
	}
	if o.choice == "" {
		if isRow, err := o.isRow(c, w, paths); isRow || err != nil {
			return false, err
		}
	}
	// Empty lists count, or "errors" would be picked on the day that "data" is empty.
	if o.choice == "" && len(paths) == 1 && regexp.MustCompile(`(?i)(^|\.)errors?$`).MatchString(paths[0]) {
		return false, c.errorAt(0, invalid("the only list here is %s, so this may be the answer to a request that failed", fault.Quote(paths[0])).
			Hint("if those are the rows, give %s", printable.Flag("table", o.tableName(paths[0]))))
	}
	chosen, err := o.choose("list", paths, paths)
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

// isRow tells a row that has lists from a wrapper, and refuses an object that could be either.
func (o *opener) isRow(c *chunker, w *wrapper, paths []string) (bool, error) {
	if len(w.lists) == 0 || o.dialect.program != nil { // which takes the object apart itself
		return true, nil
	}
	filled := slices.DeleteFunc(slices.Clone(w.lists), func(list wrappedList) bool { return list.isEmpty })
	noRow := o.checkRow(w.names)
	if noRow != nil && len(filled) == 0 { // a row that lacks its id must not pass for an empty answer
		return false, c.errorAt(0, invalid("%w", noRow).Hint("if the rows are those of a list, which is empty, name it with --table: %s", listParts(o.tableNames(paths))))
	}
	isRow := noRow == nil
	isLines := slices.Contains([]string{".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(c.name)))
	for _, list := range filled {
		if isRow && !isLines && o.fitsAsWell(firstNames(c.text()[list.start:list.end]), w.names) {
			flag := func(part string) string { return printable.Flag("table", o.tableName(part)) }
			return false, c.errorAt(0, invalid("this object could be a row, and so could those in its list %s", fault.Quote(list.path)).
				Hint("give %s for those, or %s for the one object", flag(list.path), flag(noList)))
		}
	}
	return isRow, nil
}

// fitsAsWell reports whether an object could be a row, and has as many of the wanted columns as another.
func (o *opener) fitsAsWell(names, others []string) bool {
	countWanted := func(names []string) (count int) {
		h := (&table{typed: true}).newHeader(names)
		for _, spellings := range o.wanted {
			if slices.ContainsFunc(spellings, func(name string) bool { return h.find(name) != absent }) {
				count++
			}
		}
		return count
	}
	return o.checkRow(names) == nil && countWanted(names) >= countWanted(others)
}

// firstNames returns those of the first object in a list.
func firstNames(list string) []string {
	open := strings.IndexByte(list, '{')
	end, _ := doc.NestedEnd(list, open)
	var first record
	_ = new(objectReader).read(list[open:end], 1, &first) // any fault is reported when the rows are read
	return first.names
}

// findWrapper reads all of a text that is one value. It returns nil for any other.
func (o *opener) findWrapper(c *chunker) (*wrapper, error) {
	isFollowed := func() bool {
		end, closed := doc.NestedEnd(c.text(), 0)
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
			return nil, c.errorAt(0, invalid("the JSON that starts here is past the limit of %d GiB", grid.MaxInMemory>>30).
				Hint("an array of rows and JSON Lines have no such limit"))
		}
		if err := c.fill(min(2*len(c.pending), grid.MaxInMemory+1)); err != nil {
			return nil, err
		}
	}
	w, err := readWrapper(c.pending)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, c.errorAt(skipSpace(c.text(), 0), invalid("bad JSON: what starts here is never closed; the file may have been cut off"))
	}
	// What could be a row is left to the reader of rows, which says more of what is wrong.
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && (o.choice != "" || len(c.pending) > doc.MaxSize) {
		return nil, c.errorAt(min(int(syntax.ByteOffset), len(c.pending)), invalid("bad JSON: %s", fault.Excerpt(syntax.Err.Error())))
	}
	return w, nil
}

// readWrapper notes the lists in the outer object or array, and in the objects in that.
func readWrapper(text []byte) (*wrapper, error) {
	w := new(wrapper)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text)) // which it reads in place
	_, err := decoder.ReadToken()
	for err == nil && decoder.StackDepth() > 0 {
		next := decoder.PeekKind()
		if next == '}' || next == ']' || next == '{' && decoder.StackDepth() < doc.MaxDepth {
			_, err = decoder.ReadToken()
		} else {
			err = w.readValue(decoder)
		}
	}
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, &jsontext.SyntacticError{ByteOffset: decoder.InputOffset(), Err: errors.New("more text follows the value")}
	}
	return w, nil
}

// readValue reads a name or a value whole, and notes it if it is one of the wrapper's own names, or a list.
func (w *wrapper) readValue(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	outer, count := decoder.StackIndex(1)
	if outer == '{' && count%2 == 1 { // names and values alternate
		w.names = append(w.names, doc.Value(value).Plain())
	} else if first := skipSpace(bulk.View(value), 1); value.Kind() == '[' && (value[first] == '{' || value[first] == ']') {
		path, end := slices.Collect(decoder.StackPointer().Tokens()), int(decoder.InputOffset())
		w.lists = append(w.lists, wrappedList{strings.Join(path, "."), end - len(value), end, value[first] == ']'})
	}
	return nil
}

// jqForList returns the program that gives the elements of the list at a dotted path.
func jqForList(path string) (program string) {
	plainName := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	for name := range strings.SplitSeq(path, ".") {
		if !plainName.MatchString(name) {
			name = string(doc.Text(name))
		}
		program += "." + name
	}
	return program + "[]"
}
