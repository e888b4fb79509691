package cmd_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"asof/cmd"
	"asof/internal/receipt"
)

// badReceipt is a good receipt with some members replaced, or else other content altogether.
type badReceipt struct{ members, content, says string }

func badReceipts(good string) []badReceipt {
	const input = `{"path": "DIR/secret", "size": 0, "blake3": "0000000000000000000000000000000000000000000000000000000000000000"}`
	bad := []badReceipt{
		{content: " ", says: "damaged"},
		{content: good[:len(good)/2], says: "damaged"},
		{content: good + good, says: "damaged"},
		{content: "[]", says: "damaged"},
		{content: "{}", says: `no valid "asof_receipt"`},
		{content: strings.Replace(good, `"command"`, `"command": "amend", "command"`, 1), says: "damaged"},
		{content: good + strings.Repeat(" ", receipt.MaxSize), says: "1 MiB"},
		{content: `{"asof_receipt": 2, "new": 1}`, says: "needs a later asof"},
		{members: `{"db": "DIR/new.db"}`, says: `"/db"`},
		{members: `{"output": {"size": 1, "blake3": "x"}}`, says: `no valid "output"`},
		{members: `{"commit": null}`, says: `no valid "commit"`},
		{members: `{"asked_at": "now"}`, says: `"/asked_at"`},
		{members: `{"settings": {"output": "canonical"}}`, says: "no output format"},
		{members: `{"settings": {"output": "csv", "tz": "Mars"}}`, says: "unknown time zone"},
		{members: `{"settings": {"output": "csv", "receipts": "DIR/new"}}`, says: "/settings/receipts"},
		{members: `{"command": "query --help"}`, says: "only reads"},
		{members: `{"command": "asof"}`, says: "only reads"},
		{members: `{"command": "blame", "args": []}`, says: "number of arguments"},
		{members: `{"flags": {"meta": ["perhaps"]}}`, says: "perhaps"},
		{members: `{"flags": {"meta": []}}`, says: "no value"},
		{members: `{"flags": {"width": ["50"]}}`, says: "width"},
		{members: `{"command": "export", "args": ["DIR/new.jsonl"]}`, says: "output file"},
		{members: `{"command": "timeline", "flags": {"svg": ["DIR/new.svg"]}}`, says: "output file"},
		{members: `{"command": "timeline", "flags": {"svg": ["-", "DIR/new.svg"]}}`, says: "output file"},
		{members: `{"command": "timeline", "inputs": {"svg": ` + input + `}}`, says: "not valid"},
		{members: `{"command": "page", "args": [], "flags": {"cursor-file": ["DIR/new"]}}`, says: "no receipt may have"},
		{members: `{"command": "snapshots", "flags": {"follow": ["true"]}}`, says: "no receipt may have"},
		{members: `{"command": "sql", "args": ["@DIR/secret"]}`, says: "lacks the text"},
		{members: `{"command": "sql", "args": ["-"]}`, says: "lacks the text"},
	}
	for _, flag := range []string{"receipt", "receipts", "db", "config", "batch", "added-later"} {
		bad = append(bad, badReceipt{members: `{"flags": {"` + flag + `": ["DIR/new"]}}`, says: "no receipt may have"})
	}
	for _, c := range commands(cmd.NewRoot())[1:] {
		if name := strings.TrimPrefix(c.CommandPath(), "asof "); !cmd.IsReading(c) {
			bad = append(bad, badReceipt{members: `{"command": "` + name + `", "args": ["DIR/new.db", "v=1"]}`, says: "only reads"})
		}
	}
	return bad
}

func (b badReceipt) write(t *testing.T, good, path string) {
	t.Helper()
	content := []byte(b.content)
	if b.members != "" {
		members := decode[map[string]any](t, good)
		maps.Copy(members, decode[map[string]any](t, strings.ReplaceAll(b.members, "DIR", filepath.ToSlash(filepath.Dir(path)))))
		var err error
		if content, err = json.Marshal(members); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestBadReceiptDoesNothing(t *testing.T) {
	t.Parallel()
	r := demoRegister(t)
	folder := filepath.Dir(r.Path)
	path := filepath.Join(folder, "receipt.json")
	r.Must("query", "canal-12", "--receipt", path)
	good := readFile(t, path)
	for _, bad := range badReceipts(good) {
		bad.write(t, good, path)
		before, err := readFiles(folder)
		if err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{{"replay", path}, {"replay", path, "--now"}} {
			if got := r.Run(args...); got.Status != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, bad.says) {
				t.Errorf("%v of %.80s%s: got %+v, want status 2 and %q", args[2:], bad.content, bad.members, got, bad.says)
			}
		}
		if got := r.Run("replay", "--check", folder, "--fields", "intact,problem"); got.Status != 6 || !strings.Contains(got.Stdout, bad.says) {
			t.Errorf("--check of %.80s%s: got %+v, want status 6 and %q", bad.content, bad.members, got, bad.says)
		}
		if after, err := readFiles(folder); err != nil || !maps.Equal(before, after) {
			t.Fatalf("%.80s%s changed files (%v)", bad.content, bad.members, err)
		}
	}
}
