package jq

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"

	"asof/internal/doc"
	"asof/internal/fault"
)

// resultEncoder turns the results of a program into canonical objects. It checks
// the limits as it goes, because a result with shared parts can be vast.
type resultEncoder struct {
	shape doc.Shape // of the last result
	names []string  // in the order of shape
	field string    // the one being written
	out   []byte
}

func (e *resultEncoder) encode(result any) (doc.Object, error) {
	if result == nil {
		return doc.Object{}, nil
	}
	object, ok := result.(map[string]any)
	if !ok {
		return doc.Object{}, fault.New(fault.Invalid, "the jq program gave the %s %s, not an object or null", gojq.TypeOf(result), gojq.Preview(result))
	}
	if !e.fits(object) {
		if err := e.reshape(object); err != nil {
			return doc.Object{}, err
		}
	}
	e.out = e.out[:0]
	for i, name := range e.names {
		e.field = name
		e.separate(i)
		if err := e.value(object[name], 2); err != nil {
			return doc.Object{}, err
		}
	}
	if err := e.reserve(0); err != nil {
		return doc.Object{}, err
	}
	return doc.Object{Shape: e.shape, Values: string(e.out)}, nil
}

// fits reports whether an object has the shape of the last.
func (e *resultEncoder) fits(object map[string]any) bool {
	for _, name := range e.names {
		if _, ok := object[name]; !ok {
			return false
		}
	}
	return e.shape != "" && len(object) == len(e.names)
}

func (e *resultEncoder) reshape(object map[string]any) error {
	shape, names, err := shapeOf(object)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(names, doc.IsReserved); i >= 0 {
		return fault.New(fault.Invalid, "the jq program gave the field %s, whose name is reserved", fault.Quote(names[i]))
	}
	e.shape, e.names = shape, names
	return nil
}

// shapeOf returns the shape of an object, and its names in that order.
func shapeOf(object map[string]any) (doc.Shape, []string, error) {
	names := slices.AppendSeq(make([]string, 0, len(object)), maps.Keys(object))
	size := 0
	for _, name := range names {
		size += len(name)
	}
	if size > doc.MaxSize {
		return "", nil, resultTooLarge()
	}
	if slices.ContainsFunc(names, func(name string) bool { return !utf8.ValidString(name) }) {
		return "", nil, fault.New(fault.Invalid, "the jq program gave a name that is not valid UTF-8")
	}
	shape, order := doc.NewShape(names)
	sorted := make([]string, len(names))
	for i, from := range order {
		sorted[i] = names[from]
	}
	return shape, sorted, nil
}

func resultTooLarge() error {
	return fault.New(fault.Invalid, "the jq program gave a result past the limit of %d MiB", doc.MaxSize>>20)
}

// reserve checks that n more bytes leave the result's JSON within the limit.
// That text is one byte longer than shape and values together.
func (e *resultEncoder) reserve(n int) error {
	if len(e.shape)+len(e.out)+1+n > doc.MaxSize {
		return resultTooLarge()
	}
	return nil
}

func (e *resultEncoder) refuse(what string) error {
	return fault.New(fault.Invalid, "the jq program gave %s in the field %s", what, fault.Quote(e.field))
}

func (e *resultEncoder) separate(position int) {
	if position > 0 {
		e.out = append(e.out, ',')
	}
}

func (e *resultEncoder) value(v any, depth int) error {
	switch v := v.(type) {
	case nil:
		e.out = append(e.out, doc.Null...)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case *big.Int:
		e.out = v.Append(e.out, 10)
	case json.Number:
		e.out = append(e.out, v...)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return e.refuse("NaN or infinity, which JSON cannot hold,")
		}
		e.out = jsontext.AppendFloat(e.out, v, 64)
	case string:
		return e.text(v)
	case []any:
		return e.array(v, depth)
	case map[string]any:
		return e.object(v, depth)
	default:
		return e.refuse("a value that is not JSON")
	}
	return e.reserve(0)
}

func (e *resultEncoder) text(text string) error {
	if err := e.reserve(len(text)); err != nil {
		return err
	}
	if !utf8.ValidString(text) {
		return e.refuse("text that is not valid UTF-8")
	}
	e.out = doc.AppendText(e.out, text)
	return nil
}

func (e *resultEncoder) open(bracket byte, depth int) error {
	if depth > doc.MaxDepth {
		return e.refuse("nesting past the limit of " + fault.Count(doc.MaxDepth, "level"))
	}
	e.out = append(e.out, bracket)
	return e.reserve(0)
}

func (e *resultEncoder) array(array []any, depth int) error {
	if err := e.open('[', depth); err != nil {
		return err
	}
	for i, element := range array {
		e.separate(i)
		if err := e.value(element, depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, ']')
	return nil
}

func (e *resultEncoder) object(object map[string]any, depth int) error {
	if err := e.open('{', depth); err != nil {
		return err
	}
	_, names, err := shapeOf(object)
	if err != nil {
		return err
	}
	for i, name := range names {
		e.separate(i)
		e.out = append(doc.AppendText(e.out, name), ':')
		if err := e.value(object[name], depth+1); err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
}
