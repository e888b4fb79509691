package cmd_test

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"asof/cmd"
	"asof/internal/asoftest"
)

// outputSchema loads one of the published JSON Schemas, and those that it refers to.
func outputSchema(t *testing.T, name string) *jsonschema.Resolved {
	t.Helper()
	load := func(file string) *jsonschema.Schema {
		return decode[*jsonschema.Schema](t, readFile(t, filepath.Join("../schema", file)))
	}
	file := name + ".schema.json"
	resolved, err := load(file).Resolve(&jsonschema.ResolveOptions{
		BaseURI: "file:///" + file,
		Loader:  func(uri *url.URL) (*jsonschema.Schema, error) { return load(path.Base(uri.Path)), nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

// sample is a command line, and the schema of what it prints with -o json.
type sample struct {
	schema, args, stdin string
	// spoil holds pairs: a part of the output, and a replacement that the schema has to refuse.
	spoil []string
}

// samples run in this order on the demo register. DIR stands for a scratch folder.
var samples = []sample{
	{schema: "rows", args: "query --meta", spoil: []string{
		`"as_of"`, `"asof"`, `"_seq":5`, `"_seq":"5"`, `"recreateToUpend"`, `"upend"`, `"2022-01-01T00:00:00Z"`, `"2022-01-01"`,
	}},
	{schema: "rows", args: "query --tz Asia/Kathmandu"},
	{schema: "rows", args: "query --projected-at 2000"},
	{schema: "rows", args: "query --batch - --meta", stdin: "id,valid_at\ncanal-12,2020\nnobody,2020\n"},
	{schema: "rows", args: "history --revisions --meta", spoil: []string{`"_revision":1`, `"_revision":0`, `"_ended":false`, `"_ended":0`}},
	{schema: "rows", args: "snapshots --after 0", spoil: []string{`"_reverts":"6"`, `"_reverts":6`}},
	{schema: "rows", args: "log --meta"},
	{schema: "rows", args: "events --meta"},
	{schema: "summary", args: "amend --where value>0 value=1 --dry-run", spoil: []string{`"matched"`, `"found"`}},
	{schema: "summary", args: "revert 4 --dry-run"},
	{schema: "summary", args: "apply - --dry-run", stdin: "register x v=1\nindex add v\n", spoil: []string{`"result":`, `"outcome":`}},
	{schema: "rows", args: "blame canal-12 --meta"},
	{schema: "rows", args: "sql -", stdin: "SELECT * FROM default_revisions"},
	{schema: "page", args: "page"},
	{schema: "page", args: "page --snapshots --size 1 --offset 1", spoil: []string{`"next_cursor":"`, `"next_cursor":"=`, `"prev_cursor"`, `"prev"`}},
	{schema: "stats", args: "page --stats", spoil: []string{`"error":null`, `"error":null,"cursor":"AQ"`}},
	{schema: "stats", args: "page --stats --cursor x"},

	{schema: "write", args: "register mill v=1 --dry-run --db DIR/new.db"},
	{schema: "write", args: "register mill --data {} --event-id once", spoil: []string{`"commit":8`, `"commit":true`}},
	{schema: "write", args: "register mill --data {} --event-id once"},
	{schema: "diff", args: "diff --from-valid-at 2019 --meta", spoil: []string{`"changed"`, `"altered"`, `"from":{`, `"since":{`}},
	{schema: "diff", args: "diff --commit 1..4 --meta"},
	{schema: "write", args: "amend mill v=1"},
	{schema: "write", args: "recreate mill --end --valid-at 2999"},
	{schema: "import", args: "import - --dry-run", stdin: "id,valid_from,valid_to,recorded_at\nlock,2020,2021,2020\n"},
	{schema: "import", args: "import - --sync --valid-at 2024 --type default --max-ends 9", stdin: "id,depth\nlock,4\n", spoil: []string{`"rows":1`, `"rows":-1`, `"newToUpend"`, `"other"`}},
	{schema: "summary", args: "revert 11", spoil: []string{`"reverts":"11"`, `"reverts":"last"`}},
	{schema: "summary", args: "schema set -", stdin: "{}"},
	{schema: "summary", args: "index add owner", spoil: []string{`"keys"`, `"key"`}},
	{schema: "rows", args: "index list"},
	{schema: "summary", args: "index drop owner --dry-run"},
	{schema: "summary", args: "projection set bill --jq {owner} --dry-run"},
	{schema: "summary", args: "projection set bill --jq {owner}", spoil: []string{`"version":1`, `"version":0`}},
	{schema: "summary", args: "projection show bill"},
	{schema: "rows", args: "projection list"},
	{schema: "rows", args: "projection history bill"},
	{schema: "summary", args: "projection set card --lookup who=default:owner --jq {$who}"},
	{schema: "summary", args: "projection show card", spoil: []string{`"links"`, `"link"`}},
	{schema: "summary", args: "constraint add --unique value", spoil: []string{`"unique"`, `"other"`}},
	{schema: "rows", args: "constraint list"},
	{schema: "summary", args: "constraint drop --unique value"},

	{schema: "rows", args: "query --receipts DIR"},
	{schema: "rows", args: "replay --check DIR --meta"},

	{schema: "summary", args: "export DIR/all.parquet"},
	{schema: "row", args: "export - --valid-at 2019", spoil: []string{`"_recorded_until":null`, `"_recorded_until":""`}},
	{schema: "summary", args: "extract DIR/copy.db"},
	{schema: "info", args: "info", spoil: []string{`"present"`, `"there"`, `"head":"`, `"head":"0`}},
	{schema: "info", args: "info --projected-at 2000"},
	{schema: "verify", args: "verify", spoil: []string{`"ok":true`, `"ok":false`}},

	{schema: "error", args: "query --no-such-flag", spoil: []string{`"invalid"`, `"usage"`, `"message"`, `"text"`}},
	{schema: "error", args: "query nobody"},
	{schema: "error", args: "amend nobody v=1"},
	{schema: "error", args: "page --cursor x"},
	{schema: "error", args: "verify --head " + strings.Repeat("0", 64)},
}

func TestOutputMeetsItsSchema(t *testing.T) {
	t.Parallel()
	r, folder := demoRegister(t), t.TempDir()
	for _, s := range samples {
		t.Run(s.args, func(t *testing.T) {
			args := strings.Fields(s.args + " -o json")
			for i := range args {
				args[i] = strings.Replace(args[i], "DIR", folder, 1)
			}
			s.check(t, s.printed(r.Pipe(s.stdin, args...)))
		})
	}
}

// printed returns the part of a command's output that the schema describes.
func (s *sample) printed(result asoftest.Result) string {
	text := result.Stdout
	if s.schema == "error" || s.schema == "stats" {
		text = result.Stderr
	}
	if s.schema == "row" || s.schema == "stats" {
		text, _, _ = strings.Cut(text, "\n")
	}
	return text
}

func (s *sample) check(t *testing.T, output string) {
	schema := outputSchema(t, s.schema)
	if err := schema.Validate(decode[any](t, output)); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for pair := range slices.Chunk(s.spoil, 2) {
		if schema.Validate(decode[any](t, strings.Replace(output, pair[0], pair[1], 1))) == nil {
			t.Errorf("the schema accepts %s in place of %s in\n%s", pair[1], pair[0], output)
		}
	}
}

func TestEveryCommandHasASample(t *testing.T) {
	t.Parallel()
	// These print a story, a picture, nothing, and the user's own schema.
	withoutJSON := []string{"demo", "timeline", "plot", "index rebuild", "schema show"}
	for _, c := range commands(cmd.NewRoot()) {
		name := strings.TrimPrefix(c.CommandPath(), "asof ")
		hasSample := slices.ContainsFunc(samples, func(s sample) bool { return strings.HasPrefix(s.args, name) })
		if !hasSample && !c.HasSubCommands() && !slices.Contains(withoutJSON, name) {
			t.Errorf("no schema is checked against the output of %s", name)
		}
	}
}
