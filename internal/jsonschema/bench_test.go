package jsonschema

import (
	"fmt"
	"testing"

	"asof/internal/doc"
)

func parcels(b *testing.B) []doc.Object {
	states := make([]doc.Object, 1000)
	for i := range states {
		states[i] = object(b, fmt.Sprintf(
			`{"area":%d,"city":"Utrecht","owner":"owner-%d","postcode":"9222SJ","status":"appealed","street":"Street 229 %d","value":%d}`,
			40+i%200, 66000+i, i, 341000+1000*i))
		states[i].Shape = states[0].Shape
	}
	return states
}

func BenchmarkCheck(b *testing.B) {
	schema, states := parse(b, `{
		"type": "object",
		"required": ["owner", "value"],
		"properties": {
			"area": {"type": "integer", "minimum": 1},
			"owner": {"type": "string"},
			"postcode": {"pattern": "^[0-9]{4}[A-Z]{2}$"},
			"status": {"enum": ["final", "appealed"]},
			"value": {"type": "number", "multipleOf": 0.01}
		}
	}`), parcels(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if err := schema.Check(b.Context(), states[i%len(states)]); err != nil {
			b.Fatal(err)
		}
	}
}
