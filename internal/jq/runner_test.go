package jq

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"asof/internal/doc"
	"asof/internal/fault/faulttest"
)

// runaways returns programs that would take minutes or gigabytes.
func runaways() []string {
	const shared = `reduce range(60) as $i (1; [., .]) | `
	return []string{
		`def f: f; f`,
		`def f: 1 + f; f`,
		`[repeat(1)]`,
		`[range(1e9)]`,
		`try ("x" * 2e9) catch {}`,
		`"x" | . *= 2e9`,
		`null | setpath([500000000]; 1)`,
		`null | .[500000000] = 1`,
		`null | .a[500000000] |= 1`,
		`null | pick(.[500000000])`,
		`null | getpath([500000000]) += 1`,
		`reduce range(60) as $i ("x"; . + .)`,
		`reduce range(60) as $i ("x"; "\(.)\(.)")`,
		`reduce range(60) as $i ([1]; . += .)`,
		`reduce range(60) as $i ([1]; [., .] | add)`,
		`reduce range(60) as $i (3; . * .)`,
		`reduce range(60) as $i ("\""; @json)`,
		shared + `tojson`,
		shared + `flatten`,
		shared + `. == .`,
		shared + `.[.]`,
		shared + `. as {(.): $x} | $x`,
		shared + `error`,
		shared + `{a: ., b: 1} | .b |= empty`,
		`jn(2e9; 2e9)`,
	}
}

func TestRunawaysAreRefused(t *testing.T) {
	for _, source := range runaways() {
		_, err := runOne(t, limits{30 * time.Millisecond, 32 << 20}, source, doc.Empty)
		faulttest.WantInvalid(t, source, err, "limit")
	}
}

func TestRefusalNamesTheLimit(t *testing.T) {
	for _, c := range []struct {
		source  string
		limits  limits
		mention string
	}{
		{`def f: f; f`, limits{20 * time.Millisecond, 1 << 30}, "limit of 0.02 s"},
		{`[repeat("x" * 1e6)]`, limits{time.Minute, 32 << 20}, "limit is 32 MiB"},
		{`"x" * 2e9`, limits{time.Minute, 1 << 30}, "1 GiB"},
	} {
		_, err := runOne(t, c.limits, c.source, doc.Empty)
		faulttest.WantInvalid(t, c.source, err, c.mention)
	}
}

func TestOnlyLiveMemoryOfTheProgramCounts(t *testing.T) {
	held := strings.Repeat("x", 100<<20)
	const source = `{n: ([range(200) | "x" * 1e6 | utf8bytelength] | add)}`
	if got, err := runOne(t, limits{time.Minute, 64 << 20}, source, doc.Empty); err != nil || got.Values != "200000000" {
		t.Errorf("with %d bytes held elsewhere: got %s, %v", len(held), got.JSON(), err)
	}
}

// numbered returns the states {"n":0} to {"n":count-1}.
func numbered(count int) []doc.Object {
	states := make([]doc.Object, count)
	for n := range states {
		states[n] = doc.Object{Shape: `["n"]`, Values: string(doc.Int(n))}
	}
	return states
}

func TestBatchKeepsStatesApart(t *testing.T) {
	long := `{"b":"` + strings.Repeat("x", 1<<20) + `"}` // more than a pipe holds
	states := []doc.Object{{}}
	for _, text := range []string{`{"a":1}`, `{"a":2}`, `{"a":2}`, `{"b":1}`, long, long, `{"a":1,"b":[]}`, `{}`, `null`, `{"a":3}`} {
		states = append(states, object(t, text))
	}
	results, err := testRunner(t, ordinaryLimits()).Run(t.Context(), compile(t, `. // error`), states)
	if err != nil || !slices.Equal(results, states) {
		t.Errorf("got %.40v, %v", results, err)
	}
}

func TestErrorNamesTheFirstStateThatFails(t *testing.T) {
	runner := testRunner(t, limits{100 * time.Millisecond, 32 << 20})
	for failure, mention := range map[string]string{
		`error("no")`:         "failed: error: no",
		`[]`:                  "not an object",
		`until(false; .)`:     "limit of 0.1 s",
		`[repeat("x" * 1e6)]`: "limit is 32 MiB",
		`"x" * 2e9`:           "limit is 32 MiB",
	} {
		for _, first := range []int{0, 300} {
			source := fmt.Sprintf(`if .n >= %d then %s end`, first, failure)
			_, err := runner.Run(t.Context(), compile(t, source), numbered(20_000))
			faulttest.WantInvalid(t, source, err, mention)
			if failed, ok := errors.AsType[*StateError](err); !ok || failed.Index != first {
				t.Errorf("%s: got %#v, want the index %d", source, err, first)
			}
		}
	}
}

func TestLimitsAreNotForTheWholeBatch(t *testing.T) {
	for _, c := range []struct {
		source string
		limits limits
	}{
		{`last(range(2e4)) as $slow | .`, limits{100 * time.Millisecond, 1 << 30}},
		// gojq keeps each regular expression that it has compiled.
		{`select(("\(.n)" + "(x{1000})" * 5) as $large | "" | test($large) | not)`, limits{time.Minute, 16 << 20}},
	} {
		states := numbered(150)
		results, err := testRunner(t, c.limits).Run(t.Context(), compile(t, c.source), states)
		if err != nil || !slices.Equal(results, states) {
			t.Errorf("%s: got %d results, %v", c.source, len(results), err)
		}
	}
}

func TestBatchesTakeTurns(t *testing.T) {
	runner := testRunner(t, ordinaryLimits())
	var batches sync.WaitGroup
	for factor := range 4 {
		program := compile(t, fmt.Sprintf(`{n: (.n * %d), kept: {a: {b: 1}}} | del(.absent, .kept.c)`, factor))
		batches.Go(func() {
			results, err := runner.Run(t.Context(), program, numbered(100))
			if err != nil || len(results) != 100 {
				t.Errorf("got %d results, %v", len(results), err)
			}
			for n, got := range results {
				if want := fmt.Sprintf(`{"a":{"b":1}},%d`, n*factor); got.Values != want {
					t.Errorf("got %s, want %s", got.Values, want)
				}
			}
		})
	}
	batches.Wait()
}

func TestRunnerRecoversFromCancellation(t *testing.T) {
	runner := testRunner(t, limits{time.Hour, 1 << 30})
	cause := errors.New("interrupted")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, cause)
	defer cancel()
	for _, source := range []string{`until(false; .)`, `.`} {
		if _, err := runner.Run(ctx, compile(t, source), numbered(2)); !errors.Is(err, cause) {
			t.Errorf("%s: got %v, want %v", source, err, cause)
		}
	}
	if results, err := runner.Run(t.Context(), compile(t, `.`), numbered(2)); err != nil || !slices.Equal(results, numbered(2)) {
		t.Errorf("got %v, %v", results, err)
	}
}

func TestVariablesHoldWhatEachInputTakes(t *testing.T) {
	// The updates must not show in the next input, which shares the memory.
	const source = `.n += 1 | {$id, sum: (.n + $one.n), all: ($all | .[].n += 1 | . + [$one._id])}`
	program, err := Compile(source, Variable{"$id", OwnID}, Variable{"$one", OneState}, Variable{"$all", AllStates})
	if err != nil {
		t.Fatal(err)
	}
	entity := func(id, state string) doc.Entity { return doc.Entity{ID: id, State: object(t, state)} }
	a, x, y := entity("a", `{"n":1}`), entity("x", `{"n":10}`), entity("y", `{"m":0,"n":20}`)
	results, err := testRunner(t, ordinaryLimits()).RunWith(t.Context(), program, []Input{
		{a, [][]doc.Entity{{x}, {x, y}}},
		{doc.Entity{ID: "absent"}, [][]doc.Entity{nil, nil}},
		{a, [][]doc.Entity{nil, {x}}},
		{entity("b", `{"n":1}`), [][]doc.Entity{{y}, nil}},
		{a, [][]doc.Entity{{entity("z", `{"n":"text"}`)}, nil}},
	})
	if failed, ok := errors.AsType[*StateError](err); !ok || failed.Index != 4 {
		t.Errorf("got the error %v, want one for the last input", err)
	}
	want := []doc.Object{
		object(t, `{"id":"a","sum":12,"all":[{"_id":"x","n":11},{"_id":"y","m":0,"n":21},"x"]}`),
		{},
		object(t, `{"id":"a","sum":2,"all":[{"_id":"x","n":11},null]}`),
		object(t, `{"id":"b","sum":22,"all":["y"]}`),
	}
	if !slices.Equal(results, want) {
		t.Errorf("got %v, want %v", results, want)
	}
}
