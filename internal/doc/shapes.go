package doc

import (
	"encoding/binary"
	"strings"
)

// ShapeTable encodes objects with a number in place of their shape, which most of them
// share. The zero ShapeTable is ready. Once no more is appended, Object may
// be called from several goroutines.
type ShapeTable struct {
	shapes  []Shape
	numbers map[Shape]int
	size    int
	last    int
}

const (
	// unnumbered stands for a shape that came after the table was full, and that is spelled out.
	unnumbered   = 1<<16 - 1
	maxTableSize = 4 << 20
)

// AppendObject appends an object, which need not exist.
func (t *ShapeTable) AppendObject(dst []byte, o Object) []byte {
	number := t.number(o.Shape)
	dst = binary.LittleEndian.AppendUint16(dst, uint16(number))
	if number == unnumbered {
		dst = append(append(dst, o.Shape...), '\n')
	}
	return append(dst, o.Values...)
}

// Object reads what [ShapeTable.AppendObject] wrote.
func (t *ShapeTable) Object(text string) Object {
	if number := binary.LittleEndian.Uint16([]byte(text[:2])); number != unnumbered {
		return Object{t.shapes[number], text[2:]}
	}
	shape, values, _ := strings.Cut(text[2:], "\n")
	return Object{Shape(shape), values}
}

func (t *ShapeTable) number(shape Shape) int {
	if len(t.shapes) > 0 && t.shapes[t.last] == shape {
		return t.last
	}
	number, known := t.numbers[shape]
	if !known {
		if len(t.shapes) == unnumbered || t.size > maxTableSize {
			return unnumbered
		}
		if t.numbers == nil {
			t.numbers = map[Shape]int{}
		}
		shape = Shape(strings.Clone(string(shape)))
		number, t.shapes, t.size = len(t.shapes), append(t.shapes, shape), t.size+len(shape)
		t.numbers[shape] = number
	}
	t.last = number
	return number
}
