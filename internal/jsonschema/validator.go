package jsonschema

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"

	"asof/internal/doc"
)

// wholeSchema, in place of a keyword's name, means all keywords.
const wholeSchema = ""

// passes reports whether a value meets a subschema, or one keyword of it.
func (s *Schema) passes(v doc.Value, sub *subschema, only string) bool {
	validator, err := s.validator(sub, only) // Parse made one for the whole schema, so that for a part cannot fail
	return err == nil && validator.Validate(s.surrogates.decode(v)) == nil
}

// validator returns the library's form of a subschema, or of one keyword of it.
func (s *Schema) validator(sub *subschema, only string) (*jsonschema.Resolved, error) {
	if cached, ok := sub.validators.Load(only); ok {
		return cached.(*jsonschema.Resolved), nil
	}
	t := translation{surrogates: &s.surrogates, isTarget: map[*subschema]bool{}}
	root, targets := t.schema(sub, only), map[string]any{}
	for len(t.pending) > 0 {
		target := t.pending[0]
		t.pending = t.pending[1:]
		targets[strconv.Itoa(target.index)] = t.schema(target, wholeSchema)
	}
	root["$schema"], root["$defs"] = s.draft, targets

	text, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}
	validator, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	sub.validators.Store(only, validator)
	return validator, nil
}

// translation rewrites subschemas for the library. Numbers become surrogates, and
// each reference points into a single $defs. All that is no keyword is left out:
// the library would take "Minimum" for one, and fail on 1e400 in an example.
type translation struct {
	surrogates *surrogates
	pending    []*subschema // targets of references, yet to be translated
	isTarget   map[*subschema]bool
}

func (t *translation) schema(s *subschema, only string) map[string]any {
	if s.source == doc.False {
		return map[string]any{"not": true}
	}
	schema := map[string]any{}
	for _, k := range s.keywords {
		isCounted := k.name == "contains" && (only == "minContains" || only == "maxContains")
		if only == wholeSchema || k.name == only || isCounted {
			schema[k.name] = t.value(k)
		}
	}
	return schema
}

func (t *translation) value(k *keyword) any {
	switch k.operand {
	case aSchema:
		return t.schema(k.subschemas[0], wholeSchema)
	case aSchemaList:
		list := []any{}
		for _, s := range k.subschemas {
			list = append(list, t.schema(s, wholeSchema))
		}
		return list
	case aSchemaMap:
		named := map[string]any{}
		for _, s := range k.subschemas {
			named[s.name] = t.schema(s, wholeSchema)
		}
		return named
	case aReference:
		target := k.subschemas[0]
		if !t.isTarget[target] {
			t.pending, t.isTarget[target] = append(t.pending, target), true
		}
		return "#/$defs/" + strconv.Itoa(target.index)
	case aDivisor:
		return t.surrogates.divisor(k.value)
	case aCount:
		count, _ := strconv.ParseFloat(string(k.value), 64) // out of range, it gives infinity
		return int32(min(count, math.MaxInt32))             // the library takes no more, and no state has as many
	default:
		return t.surrogates.decode(k.value)
	}
}
