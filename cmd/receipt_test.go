package cmd_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"asof/cmd"
	"asof/internal/receipt"
)

func TestEveryFlagOfAReadingCommandHasARole(t *testing.T) {
	t.Parallel()
	recorder, err := receipt.NewRecorder(receipt.Destination{}, "query", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range commands(cmd.NewRoot()) {
		check := func(flag *pflag.Flag) {
			if _, err := recorder.AddFlag(t.Context(), flag.Name, []string{""}, nil); cmd.IsReading(c) && err != nil {
				t.Errorf("%s --%s cannot go into a receipt: give it a role in internal/receipt/flags.go", c.CommandPath(), flag.Name)
			}
		}
		c.LocalFlags().VisitAll(check)
		c.InheritedFlags().VisitAll(check)
	}
}

func TestNoReadingCommandCommits(t *testing.T) {
	t.Parallel()
	for _, c := range commands(cmd.NewRoot()) {
		writes := c.Flag("dry-run") != nil || slices.Contains([]string{"demo", "extract", "rebuild", "replay"}, c.Name())
		if writes && cmd.IsReading(c) {
			t.Errorf("a receipt could run %s", c.CommandPath())
		}
	}
}

func TestReceiptMeetsItsSchema(t *testing.T) {
	t.Parallel()
	r, path := demoRegister(t), filepath.Join(t.TempDir(), "receipt.json")
	for _, s := range []sample{
		{args: "query canal-12 --where value>0 --tz Asia/Kathmandu --raw -o csv", spoil: []string{
			`"asof_receipt": 1`, `"asof_receipt": 2`, `"blake3": "`, `"blake3": "0`, `"csv"`, `"text"`, `"commit"`, `"head"`, `"value>0"`, `0`,
		}},
		{args: "query --batch -", stdin: "id,valid_at\ncanal-12,2020\n", spoil: []string{`"path"`, `"file"`}},
		{args: "sql -", stdin: "SELECT 1"},
		{args: "history --projected-at 2000"},
	} {
		s.schema = "receipt"
		if result := r.Pipe(s.stdin, append(strings.Fields(s.args), "--receipt", path)...); result.Status != 0 {
			t.Fatalf("%s: %s", s.args, result.Stderr)
		}
		s.check(t, readFile(t, path))
	}
}
