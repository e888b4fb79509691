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
	isText    bool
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
			h.nested = append(h.nested, nestedColumn{
				name: name, column: column, path: strings.Split(name[dot+1:], "."), met: r.met,
				isIgnored: slices.Contains(r.ignored, name), isText: slices.Contains(r.text, name),
			})
			return len(h.names) + len(h.nested) - 1
		}
	}
	return absent
}

func (r *roles) resolveAll(h *header, names []string) (columns []int) {
	for _, name := range names {
		columns = append(columns, r.resolve(h, name))
	}
	return columns
}

// addNested gives a record its nested cells, and applies --ignore and --text inside their columns.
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
		switch object := doc.Value(r.cells[n.column]); {
		case n.isIgnored:
			r.cells[n.column] = string(changeAt(object, n.path, func(doc.Value) doc.Value { return doc.Missing }))
		case n.isText:
			r.cells[n.column] = string(changeAt(object, n.path, asText))
		}
	}
}

// changeAt changes the value at a path, if there is one. A change to [doc.Missing] takes it out.
func changeAt(value doc.Value, path []string, change func(doc.Value) doc.Value) doc.Value {
	if len(path) == 0 {
		return change(value)
	}
	if value.Kind() != doc.KindObject {
		return value
	}
	var kept []doc.Member
	for name, member := range value.Members() {
		if name == path[0] {
			member = changeAt(member, path[1:], change)
		}
		if member != doc.Missing {
			kept = append(kept, doc.Member{Name: name, Value: member})
		}
	}
	return doc.NewObject(kept).JSON()
}

// asText is what --text makes of a value that has a type.
func asText(value doc.Value) doc.Value {
	if value.Kind() == doc.KindNull {
		return value
	}
	return doc.Text(value.Plain())
}
