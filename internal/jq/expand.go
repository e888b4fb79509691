package jq

import (
	"context"

	"asof/internal/doc"
)

// Expand returns, for each value, the array of all that a program gives for it.
// The limits and the errors are those of [Runner.Run].
func (r *Runner) Expand(ctx context.Context, p *Program, values []doc.Value) ([]doc.Value, error) {
	// The empty line ends any comment, also one that a backslash carries on.
	// The list has no name, so that an error names the field of a row in it.
	collecting := &Program{source: `{"": [.value | (` + "\n" + p.source + "\n\n)]}"}
	states := make([]doc.Object, len(values))
	for i, value := range values {
		states[i] = doc.Object{Shape: `["value"]`, Values: string(value)}
	}
	results, err := r.Run(ctx, collecting, states)
	arrays := make([]doc.Value, len(results))
	for i, result := range results {
		arrays[i] = doc.Value(result.Values)
	}
	return arrays, err
}
