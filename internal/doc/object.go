package doc

import (
	"iter"
	"slices"
	"strings"
)

// Object is a JSON object with its names held apart from its values: the rows
// of a table share one Shape, which is then stored and examined once. Objects
// compare with ==. The zero Object is no object: the state of an absent entity.
type Object struct {
	Shape  Shape
	Values string // canonical values in the order of Shape, with commas between
}

// Shape is the canonical JSON array of an object's names, sorted.
type Shape string

// Empty is the object without members.
var Empty = Object{Shape: "[]"}

// Entity is a state, and whose it is.
type Entity struct {
	ID    string
	State Object
}

// Member is one name and value of an object.
type Member struct {
	Name  string
	Value Value
}

// NewShape returns the shape for distinct names. Its i-th name is names[order[i]].
func NewShape(names []string) (shape Shape, order []int) {
	quoted := make([]Value, len(names))
	order = make([]int, len(names))
	for i, name := range names {
		quoted[i], order[i] = Text(name), i
	}
	slices.SortFunc(order, func(a, b int) int { return compareNames(quoted[a], quoted[b]) })
	var b builder
	for _, i := range order {
		b.add(quoted[i], Missing)
	}
	return b.object().Shape, order
}

// compareNames orders quoted names by their spelling between the quotes.
func compareNames(a, b Value) int {
	if len(a) > 2 && len(b) > 2 && a[1] != b[1] { // as most do
		return int(a[1]) - int(b[1])
	}
	return strings.Compare(a.inner(), b.inner())
}

// Names yields the names of the shape, in order.
func (s Shape) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for name := range Value(s).Elements() {
			if !yield(name.Plain()) {
				return
			}
		}
	}
}

// NewObject returns the object with the given members, whose names are distinct.
func NewObject(members []Member) Object {
	shape, order := NewShape(NamesOf(members))
	values := make([]string, len(members))
	for i, from := range order {
		values[i] = string(members[from].Value)
	}
	return Object{shape, strings.Join(values, ",")}
}

// NamesOf returns the names of members, in order.
func NamesOf(members []Member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return names
}

// Object returns v as an Object, which does not exist unless v is a JSON object.
func (v Value) Object() Object {
	if v.Kind() != KindObject {
		return Object{}
	}
	var b builder
	var name, value Value
	for rest := v.inner(); rest != ""; {
		name, rest = Cut(rest)
		value, rest = Cut(rest)
		b.add(name, value)
	}
	return b.object()
}

// Exists reports whether o is an object at all.
func (o Object) Exists() bool { return o.Shape != "" }

// Size returns about the length of the object's JSON text.
func (o Object) Size() int { return len(o.Shape) + len(o.Values) }

// JSON returns the object as one value, which is Missing if it does not exist.
func (o Object) JSON() Value {
	if !o.Exists() {
		return Missing
	}
	text := append(make([]byte, 0, o.Size()+2), '{')
	for m := o.walk(); m.next(); {
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(append(append(text, m.name...), ':'), m.value...)
	}
	return Value(append(text, '}'))
}

// Members yields the names and values, sorted by name.
func (o Object) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for m := o.walk(); m.next(); {
			if !yield(m.name.Plain(), m.value) {
				return
			}
		}
	}
}

// AppendValues appends the values, in the order of the shape.
func (o Object) AppendValues(dst []Value) []Value {
	var value Value
	for rest := o.Values; rest != ""; {
		value, rest = Cut(rest)
		dst = append(dst, value)
	}
	return dst
}

// Get returns the value at a path of names, or Missing.
func (o Object) Get(path ...string) Value {
	for name, value := range o.Members() {
		if name == path[0] {
			for _, name := range path[1:] {
				value = value.Get(name)
			}
			return value
		}
	}
	return Missing
}

// walker steps through the members of an object. Past the last, name is Missing.
type walker struct {
	name, value   Value // name is quoted
	names, values string
}

func (o Object) walk() walker { return walker{names: Value(o.Shape).inner(), values: o.Values} }

func (w *walker) next() bool {
	w.name, w.names = Cut(w.names)
	w.value, w.values = Cut(w.values)
	return w.name != Missing
}

// builder makes an object from members that arrive in order.
type builder struct{ names, values strings.Builder }

func (b *builder) add(quotedName, value Value) {
	if b.names.Len() == 0 {
		b.names.WriteByte('[')
	} else {
		b.names.WriteByte(',')
		b.values.WriteByte(',')
	}
	b.names.WriteString(string(quotedName))
	b.values.WriteString(string(value))
}

func (b *builder) object() Object {
	if b.names.Len() == 0 {
		return Empty
	}
	b.names.WriteByte(']')
	return Object{Shape(b.names.String()), b.values.String()}
}
