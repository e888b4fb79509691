package jq

import (
	"testing"

	"asof/internal/doc"
)

func TestMain(m *testing.M) {
	ServeIfChild()
	m.Run()
}

// runOne runs a program on one state, in a process of its own.
func runOne(t *testing.T, limits limits, source string, state doc.Object) (doc.Object, error) {
	t.Helper()
	results, err := testRunner(t, limits).Run(t.Context(), compile(t, source), []doc.Object{state})
	if err != nil {
		return doc.Object{}, err
	}
	return results[0], nil
}

func testRunner(t testing.TB, limits limits) *Runner {
	runner := NewRunner()
	runner.limits = limits
	t.Cleanup(runner.Close)
	return runner
}

func ordinaryLimits() limits { return NewRunner().limits }

func object(t testing.TB, text string) doc.Object {
	t.Helper()
	value, err := doc.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return value.Object()
}

func compile(t testing.TB, source string) *Program {
	t.Helper()
	program, err := Compile(source)
	if err != nil {
		t.Fatalf("Compile(%s): %v", source, err)
	}
	return program
}
