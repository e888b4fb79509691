package formattest

import (
	"os"
	"strings"
	"testing"
	"time"

	"asof/internal/asoftest"
	"asof/internal/instant"
)

// ignored-keyword.db has the entity a with n=1, and this schema. It names no
// draft, so it is read as 2020-12, which has no dependencies.
const storedSchema = `{"dependencies": {"card": ["billing"]}, "properties": {"n": {"minimum": 0}}}`

func TestStoredSchemaMayHaveAKeywordOfAnotherDraft(t *testing.T) {
	frozen, err := os.ReadFile("../../testdata/format1/ignored-keyword.db")
	if err != nil {
		t.Fatal(err)
	}
	r := asoftest.NewRegister(t)
	r.Clock = func() instant.Time { return instant.Of(time.Date(2028, 1, 1, 0, 0, 0, 0, time.UTC)) } // after its last commit
	if err := os.WriteFile(r.Path, frozen, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		line, stdin string
		status      int
		mention     string
	}{
		{"schema show -o table", "", 0, storedSchema},
		{"amend a card=1 --fields card,n -o jsonl", "", 0, `{"card":1,"n":1}`},
		{"import - --valid-at 2024", "id,card,billing\nb,2,x\n", 0, ""},
		{"amend a n=-1", "", 2, `"minimum": 0`},
		{"schema set -", storedSchema, 2, "another draft"},
		{"amend a billing=x", "", 0, ""},
		{"schema set -", `{"dependentRequired": {"card": ["billing"]}}`, 0, ""},
		{"register c card=1", "", 2, `"billing" is missing`},
	} {
		got := r.Pipe(step.stdin, strings.Fields(step.line)...)
		if got.Status != step.status || !strings.Contains(got.Stdout+got.Stderr, step.mention) {
			t.Errorf("%s: got %+v, want status %d and %q", step.line, got, step.status, step.mention)
		}
	}
}
