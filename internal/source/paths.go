package source

import (
	"slices"
	"strings"
	"sync"

	"asof/internal/doc"
)

// nestedColumn is a value inside a column, which a flag names as in properties.time.
// A record has a cell for it after its own.
type nestedColumn struct {
	name      string
	column    int
	path      []string
	isIgnored bool
	// met gets the name once a record has the value, so that a mistyped one can be told.
	met   *sync.Map
	isMet bool
}

// resolve is [header.find] for the name in a flag, which may be a dotted path.
func (r *roles) resolve(h *header, name string) int {
	if column := h.find(name); column != absent || !h.typed || h.isSheet {
		return column
	}
	if i := slices.IndexFunc(h.nested, func(n nestedColumn) bool { return n.name == name }); i >= 0 {
		return len(h.names) + i
	}
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		if column := h.find(name[:dot]); column != absent {
			path, isIgnored := strings.Split(name[dot+1:], "."), slices.Contains(r.ignored, name)
			h.nested = append(h.nested, nestedColumn{name: name, column: column, path: path, isIgnored: isIgnored, met: r.met})
			return len(h.names) + len(h.nested) - 1
		}
	}
	return absent
}

// addNested gives a record its nested cells, and takes the ignored ones out of their columns.
func (r *record) addNested() {
	for i := range r.header.nested {
		n := &r.header.nested[i]
		value := doc.Value(r.cells[n.column])
		for _, name := range n.path {
			value = value.Get(name)
		}
		if value != doc.Missing && !n.isMet {
			n.isMet = true
			n.met.Store(n.name, true)
		}
		r.cells = append(r.cells, string(value))
	}
	for _, n := range r.header.nested {
		if n.isIgnored {
			r.cells[n.column] = string(without(doc.Value(r.cells[n.column]), n.path))
		}
	}
}

// without takes the member at a path out of an object. Any other value stays as it is.
func without(object doc.Value, path []string) doc.Value {
	if object.Kind() != doc.KindObject {
		return object
	}
	var kept []doc.Member
	for name, value := range object.Members() {
		switch {
		case name != path[0]:
			kept = append(kept, doc.Member{Name: name, Value: value})
		case len(path) > 1:
			kept = append(kept, doc.Member{Name: name, Value: without(value, path[1:])})
		}
	}
	return doc.NewObject(kept).JSON()
}
