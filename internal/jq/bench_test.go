package jq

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

func BenchmarkBatch(b *testing.B) {
	for _, c := range []struct{ name, source string }{
		{"pick", `{owner, value}`},
		{"divide", `{owner, per_m2: (.value / .area)}`},
		{"select", `select(.status == "appealed") | {owner, city: (.city | ascii_upcase)}`},
		{"update", `del(.street) | .value += 1`},
	} {
		b.Run(c.name, func(b *testing.B) {
			runner, program, states := testRunner(b, ordinaryLimits()), compile(b, c.source), parcels(b)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := runner.Run(b.Context(), program, states); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
