package parquet

import (
	"bytes"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/source/internal/grid"
)

// node is a column, or a part of one. Parquet stores only the leaves, and with each of
// their values two levels: how much of its path is there, and which list on it goes on.
type node struct {
	name     doc.Value
	shape    shape
	children []*node
	leaves   []*cursor

	isRepeated             bool
	definition, repetition int // the levels at which it is there, and goes on
}

type shape uint8

const (
	leaf shape = iota
	object
	wrapper  // only holds its one child, as two of the three levels of a list do
	mapEntry // a key and a value
	unknown
)

// builder makes the nodes of a schema.
type builder struct {
	// elements are those yet to be built. They have the types that the library does not know.
	elements []format.SchemaElement
	leaves   []*cursor
}

func (b *builder) build(column *parquet.Column) *node {
	element, firstLeaf := &b.elements[0], len(b.leaves)
	b.elements = b.elements[1:]
	n := &node{
		name: doc.Text(strings.ToValidUTF8(column.Name(), "\uFFFD")), isRepeated: column.Repeated(),
		definition: column.MaxDefinitionLevel(), repetition: column.MaxRepetitionLevel(),
	}
	for _, child := range column.Columns() {
		n.children = append(n.children, b.build(child))
	}
	if column.Leaf() {
		b.leaves = append(b.leaves, &cursor{speller: spellerOf(column.Type(), element), full: byte(n.definition)})
	} else {
		n.settleShape(column, element)
	}
	n.leaves = b.leaves[firstLeaf:]
	return n
}

// settleShape follows the format's rules for lists and maps, also as older writers laid them out.
func (n *node) settleShape(column *parquet.Column, element *format.SchemaElement) {
	n.shape = object
	if _, isVariant := element.LogicalType.Value.(*format.VariantType); isVariant {
		n.shape = unknown
	}
	if len(n.children) != 1 || !n.children[0].isRepeated {
		return
	}
	_, isList := element.LogicalType.Value.(*format.ListType)
	_, isMap := element.LogicalType.Value.(*format.MapType)
	item, itemName := n.children[0], column.Columns()[0].Name()
	switch {
	case isList || isConverted(element, deprecated.List):
		n.shape = wrapper
		if len(item.children) == 1 && !item.children[0].isRepeated && itemName != "array" && itemName != column.Name()+"_tuple" {
			item.shape = wrapper
		}
	case len(item.children) == 2 && (isMap || isConverted(element, deprecated.Map) || isConverted(element, deprecated.MapKeyValue)):
		n.shape, item.shape = wrapper, mapEntry
	}
}

func isConverted(element *format.SchemaElement, to deprecated.ConvertedType) bool {
	return element.ConvertedType.Valid && element.ConvertedType.V == to
}

// appendCell appends the next value of a column, as a cell of a grid.
func (r *Rows) appendCell(dst []byte, n *node) []byte {
	if n.shape == leaf && !n.isRepeated {
		return n.leaves[0].take(dst)
	}
	start := len(dst)
	dst = n.appendJSON(dst)
	if at := bytes.IndexByte(dst[start:], grid.UnreadableMark); at >= 0 {
		reason, _ := doc.Cut(string(dst[start+at+1:]))
		return grid.AppendUnreadable(dst[:start], reason.Plain())
	}
	return appendCanonical(dst[:start], &r.parser, string(dst[start:]))
}

func appendCanonical(dst []byte, parser *doc.Parser, json string) []byte {
	// Parsed inside an array, the value is as deep as it will be in its state.
	wrapped, err := parser.Append(dst, "["+json+"]")
	if err != nil {
		return grid.AppendUnreadable(dst, err.Error())
	}
	value, rest := doc.Cut(bulk.View(wrapped[len(dst)+1:]))
	if value == doc.Missing || rest != "" {
		return grid.AppendUnreadable(dst, "the text is not one JSON value")
	}
	return append(dst, value...)
}

// appendJSON appends the next value of a node, with the members of objects in the order of the file.
func (n *node) appendJSON(dst []byte) []byte {
	if len(n.leaves) == 0 {
		return append(dst, doc.Null...)
	}
	definition, _ := n.leaves[0].levels()
	isThere := definition >= n.definition
	if !n.isRepeated && isThere {
		return n.appendItem(dst)
	}
	brackets := "[]"
	if n.shape == mapEntry {
		brackets = "{}"
	}
	if !isThere {
		for _, leaf := range n.leaves {
			leaf.take(nil)
		}
		if n.isRepeated {
			return append(dst, brackets...)
		}
		return append(dst, doc.Null...)
	}
	dst = n.appendItem(append(dst, brackets[0]))
	for n.goesOn() {
		dst = n.appendItem(append(dst, ','))
	}
	return append(dst, brackets[1])
}

func (n *node) goesOn() bool {
	_, repetition := n.leaves[0].levels()
	return repetition >= n.repetition
}

func (n *node) appendItem(dst []byte) []byte {
	start := len(dst)
	switch n.shape {
	case leaf:
		dst = n.leaves[0].take(dst)
		if string(dst[start:]) == grid.NotAvailable {
			return append(dst[:start], doc.Null...)
		}
		return dst
	case wrapper:
		return n.children[0].appendJSON(dst)
	case mapEntry:
		dst = n.children[0].appendJSON(dst)
		if dst[start] != '"' && dst[start] != grid.UnreadableMark {
			dst = doc.AppendText(dst[:start], string(dst[start:]))
		}
		return n.children[1].appendJSON(append(dst, ':'))
	}
	dst = append(dst, '{')
	for i, child := range n.children {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = child.appendJSON(append(append(dst, child.name...), ':'))
	}
	if n.shape == unknown {
		return appendUnknown(dst[:start], "VARIANT")
	}
	return append(dst, '}')
}
