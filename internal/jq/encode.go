package jq

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"

	"asof/internal/doc"
	"asof/internal/fault"
)

// resultEncoder turns the results of a program into canonical objects. It checks
// the size as it goes, as [., .] repeated makes a vast result in little memory.
type resultEncoder struct {
	shape doc.Shape // of the last result
	names []string  // in the order of shape
	field string    // the outermost one being written that has a name
	out   []byte    // values, each with a comma after it
}

func (e *resultEncoder) encode(result any) (doc.Object, error) {
	if result == nil {
		return doc.Object{}, nil
	}
	object, ok := result.(map[string]any)
	if !ok {
		return doc.Object{}, fmt.Errorf("the jq program gave the %s %s, not an object or null", gojq.TypeOf(result), gojq.Preview(result))
	}
	if err := e.setShape(object); err != nil {
		return doc.Object{}, err
	}
	e.out = e.out[:0]
	for _, name := range e.names {
		e.field = name
		if err := e.value(object[name], 2); err != nil {
			return doc.Object{}, err
		}
	}
	return doc.Object{Shape: e.shape, Values: string(e.withoutComma())}, e.reserve(0)
}

// setShape keeps the shape of the last result if it can, as most results share one.
func (e *resultEncoder) setShape(object map[string]any) (err error) {
	isMissing := func(name string) bool {
		_, ok := object[name]
		return !ok
	}
	if e.shape != "" && len(object) == len(e.names) && !slices.ContainsFunc(e.names, isMissing) {
		return nil
	}
	if e.shape, e.names, err = shapeOf(object); err != nil {
		return err
	}
	if i := slices.IndexFunc(e.names, doc.IsReserved); i >= 0 {
		return fmt.Errorf("the jq program gave the field %s, whose name is reserved", fault.Quote(e.names[i]))
	}
	return nil
}

// shapeOf returns the shape of an object, and its names in that order.
func shapeOf(object map[string]any) (doc.Shape, []string, error) {
	size := 0
	for name := range object {
		size += len(name)
	}
	if size > doc.MaxSize {
		return "", nil, errTooLarge
	}
	names := slices.Collect(maps.Keys(object))
	if slices.ContainsFunc(names, func(name string) bool { return !utf8.ValidString(name) }) {
		return "", nil, errors.New("the jq program gave a name that is not valid UTF-8")
	}
	shape, _ := doc.NewShape(names)
	return shape, slices.AppendSeq(names[:0], shape.Names()), nil
}

var errTooLarge = errors.New("the jq program gave a result past the limit of 16 MiB")

// reserve checks that n more bytes leave the result's JSON within the limit.
// That text is as long as the shape and out together: {"a":1} has ["a"] and "1,".
func (e *resultEncoder) reserve(n int) error {
	if len(e.shape)+len(e.out)+n > doc.MaxSize {
		return errTooLarge
	}
	return nil
}

func (e *resultEncoder) refuse(what string) error {
	if e.field == "" {
		return fmt.Errorf("the jq program gave %s", strings.TrimSuffix(what, ","))
	}
	return fmt.Errorf("the jq program gave %s in the field %s", what, fault.Quote(e.field))
}

func (e *resultEncoder) withoutComma() []byte { return bytes.TrimSuffix(e.out, []byte(",")) }

// value appends v and a comma.
func (e *resultEncoder) value(v any, depth int) error {
	switch v := v.(type) {
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return e.refuse("NaN or infinity, which JSON cannot hold,")
		}
		e.out = jsontext.AppendFloat(e.out, v, 64)
	case string:
		if err := e.reserve(len(v)); err != nil {
			return err
		}
		if !utf8.ValidString(v) {
			return e.refuse("text that is not valid UTF-8")
		}
		e.out = doc.AppendText(e.out, v)
	case []any, map[string]any:
		if depth > doc.MaxDepth {
			return e.refuse("nesting past the limit of " + fault.Count(doc.MaxDepth, "level"))
		}
		if err := e.nested(v, depth); err != nil {
			return err
		}
	case nil:
		e.out = append(e.out, doc.Null...)
	case json.Number:
		e.out = append(e.out, v...)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case bool, *big.Int:
		e.out = fmt.Append(e.out, v)
	default:
		return e.refuse("a value that is not JSON")
	}
	e.out = append(e.out, ',')
	return e.reserve(0)
}

func (e *resultEncoder) nested(v any, depth int) error {
	switch v := v.(type) {
	case []any:
		e.out = append(e.out, '[')
		for _, element := range v {
			if err := e.value(element, depth+1); err != nil {
				return err
			}
		}
		e.out = append(e.withoutComma(), ']')
	case map[string]any:
		_, names, err := shapeOf(v)
		if err != nil {
			return err
		}
		outer := e.field
		e.out = append(e.out, '{')
		for _, name := range names {
			e.out, e.field = append(doc.AppendText(e.out, name), ':'), cmp.Or(outer, name)
			if err := e.value(v[name], depth+1); err != nil {
				return err
			}
		}
		e.out, e.field = append(e.withoutComma(), '}'), outer
	}
	return nil
}
