package rules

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

func BenchmarkProject(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"pick", `{owner, value}`},
		{"divide", `{owner, per_m2: (.value / .area)}`},
		{"select", `select(.status == "appealed") | {owner, city: (.city | ascii_upcase)}`},
		{"update", `del(.street) | .value += 1`},
		{"worker", `setpath(["owner"]; 1)`},
	} {
		b.Run(c.name, func(b *testing.B) {
			runner, states, ctx := compile(b, c.source).NewRunner(), parcels(b), b.Context()
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := runner.Project(ctx, states[i%len(states)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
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
