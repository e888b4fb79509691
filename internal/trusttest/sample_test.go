package trusttest

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

// table returns CSV with a row for each number up to n.
func table(header string, n int, row func(i int) string) string {
	var text strings.Builder
	fmt.Fprintln(&text, header)
	for i := range n {
		fmt.Fprintln(&text, row(i))
	}
	return text.String()
}

func plots(n int, validAt, note string) string {
	return table("id,valid_at,owner,value,note", n, func(i int) string {
		return fmt.Sprintf("plot-%d,%s,owner %d,%d,%s", i, validAt, i%7, i*37%1000, note)
	})
}

func stock(n, level int) string {
	return table("id,level", n, func(i int) string { return fmt.Sprintf("item-%d,%d", i, level+i%3) })
}

// invocation is a command line without spaces in its arguments, and its stdin.
type invocation struct{ line, stdin string }

func (i invocation) args() []string { return strings.Fields(i.line) }

func (i invocation) on(r *register) *process { return r.command(i.args()...).reading(i.stdin) }

// sampleHistory uses every feature, and fills several packs and leaves. Each line is one commit.
var sampleHistory = []invocation{
	{"import - --recorded-at 2021 --event-id first-load --reason migration", plots(400, "2020-01-01", "surveyed")},
	{`register mill owner=Claes value=1.10 tags:=["é",{"a":null}] --valid-at 1600 --recorded-at 2021-02`, ""},
	{"register mill value=12345678901234567890 --valid-at 2021 --recorded-at 2021-03 --event-type sale", ""},
	{"amend mill owner=Dekker --recorded-at 2021-04", ""},
	{"recreate mill owner=Aal value=7 --valid-at 1500 --recorded-at 2021-05", ""},
	{"recreate mill note=vacant --valid-at 1900 --until 2022 --recorded-at 2021-06", ""},
	{"projection set bill --jq {owner,tax:.value}", ""},
	{"schema set -", `{"required": ["owner"]}`},
	{"index add owner,-value", ""},
	{"index add note", ""},
	{"index drop note", ""},
	{"recreate --steps -", `{"id": "mill", "valid_at": "1600", "move_to": "1700"}` + "\n" + `{"id": "plot-1", "valid_at": "2020", "retract": true}`},
	{"register plot-2 --end --valid-at 2023", ""},
	{"import - --type stock --sync --valid-at 2024-02", stock(20, 5)},
	{"import - --type stock --sync --valid-at 2024-01", stock(19, 4)},
	{"import - --type gdp --sync --valid-col quarter", "id,quarter,recorded_at,growth\nnl,2020-01-01,2020-05-01,1.5\nnl,2020-01-01,2020-08-01,1.7\n"},
	{"import - --type lease", "id,valid_from,valid_to,rent\nbarn,2020-01-01,2021-01-01,90\n"},
	{"register plot-3 value=-1 --valid-at 2024", ""},
	{"revert 18", ""},
	{"projection set bill --jq {owner,tax:((.value//0)*2)}", ""},
	{"register plot-4 value=5 --valid-at 2024", ""},
	{"import - --type lease", "id,valid_from,valid_to,rent\nbarn,2020-01-01,2021-01-01,90\nshed,2020-01-01,,20\n"},
	{"import - --type gdp --sync --valid-col quarter --late", "id,quarter,recorded_at,growth\nnl,2019-10-01,2020-02-01,0.4\n"},
	{"apply -", "register shed rent=25 --type lease --valid-at 2022 --event-id rise\nregister hut rent=5 --type lease --valid-at 2022\n"},
}

var sample struct {
	sync.Mutex
	content []byte
	outputs []string // of the readings
}

// sampleContent returns the file that sampleHistory makes, which the caller must not change.
func sampleContent(t *testing.T) []byte {
	t.Helper()
	sample.Lock()
	defer sample.Unlock()
	if sample.content == nil {
		r := newRegister(t)
		for _, step := range sampleHistory {
			p := step.on(r)
			if step.args()[0] == "revert" {
				p = p.with(slowClock) // which the commit then has to note
			}
			if outcome := p.run(); outcome.Status != 0 {
				t.Fatal(outcome)
			}
		}
		sample.content = r.read(registerName)
		for _, reading := range readings {
			sample.outputs = append(sample.outputs, r.Pipe(reading.stdin, reading.args()...).Stdout)
		}
	}
	return sample.content
}

func newSample(t *testing.T) *register {
	t.Helper()
	r := newRegister(t)
	r.reset(sampleContent(t))
	return r
}

// readings are the commands that only print, by each of their ways through the sample.
var readings = []invocation{
	{line: "query --meta -o jsonl"},
	{line: "query mill --valid-at 1950"},
	{line: "query --projection bill --sort -tax -o csv"},
	{"query --batch - -o csv", "id,valid_at\nmill,2000-01-01\nplot-300,2022-01-01\n"},
	{line: "page --sort owner,-value -o json"},
	{line: "page --snapshots -o json"},
	{line: "history --type stock -o csv"},
	{line: "history --revisions -o jsonl"},
	{line: "snapshots --after 0 -o jsonl"},
	{line: "diff --from-valid-at 1800 -o csv"},
	{line: "blame mill"},
	{line: "timeline mill"},
	{"sql -", "SELECT count(*), sum(value) FROM default_history"},
	{line: "export -"},
	{line: "log"},
	{line: "info"},
	{line: "index list"},
	{line: "projection history bill"},
	{line: "schema show"},
	{line: "verify"},
}

// wantSampleReadings checks that the register answers as the untouched sample does.
func (r *register) wantSampleReadings() {
	r.t.Helper()
	for i, reading := range readings {
		if got := reading.on(r).run().want(0).Stdout; got != sample.outputs[i] {
			r.t.Errorf("asof %s prints\n%.500s\nwant\n%.500s", reading.line, got, sample.outputs[i])
		}
	}
}
