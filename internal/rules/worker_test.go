package rules

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"asof/internal/doc"
)

// Programs that no trial may finish, and no worker either.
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

// limited returns a runner with a worker of its own.
func limited(t *testing.T, source string, limits limits) *Runner {
	t.Helper()
	program := compile(t, source)
	program.worker = newWorker(limits)
	return program.NewRunner()
}

func TestRunawaysAreRefused(t *testing.T) {
	for _, source := range runaways() {
		_, err := limited(t, source, limits{30 * time.Millisecond, 32 << 20}).Project(t.Context(), doc.Empty)
		wantInvalid(t, source, err, "limit")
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
		_, err := limited(t, c.source, c.limits).Project(t.Context(), doc.Empty)
		wantInvalid(t, c.source, err, c.mention)
	}
}

func TestOnlyLiveMemoryOfTheProgramCounts(t *testing.T) {
	held := strings.Repeat("x", 100<<20)
	runner := limited(t, `{n: ([range(200) | "x" * 1e6 | utf8bytelength] | add)}`, limits{time.Minute, 64 << 20})
	if got, err := runner.Project(t.Context(), doc.Empty); err != nil || got.Values != "200000000" {
		t.Errorf("with %d bytes held elsewhere: got %s, %v", len(held), got.JSON(), err)
	}
}

func TestWorkerRecoversFromCancellationAndRefusal(t *testing.T) {
	runner := limited(t, `if .loop then def f: f; f elif .eat then [repeat("x" * 1e6)] else {a: ("x" * 2)} end`, limits{time.Hour, 32 << 20})
	wantWorking := func() {
		t.Helper()
		if got, err := runner.Project(t.Context(), doc.Empty); err != nil || got.Values != `"xx"` {
			t.Errorf("got %s, %v", got.JSON(), err)
		}
	}
	cause := errors.New("interrupted")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, cause)
	defer cancel()
	for _, state := range []string{`{"loop": true}`, `{}`} {
		if _, err := runner.Project(ctx, object(t, state)); !errors.Is(err, cause) {
			t.Errorf("%s: got %v, want %v", state, err, cause)
		}
	}
	wantWorking()
	_, err := runner.Project(t.Context(), object(t, `{"eat": true}`))
	wantInvalid(t, "eat", err, "memory")
	wantWorking()
}
