package trusttest

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"
)

const mebibyte = 1 << 20

// capped holds the process to 2 GiB, and to 10 s of the processor, which a busy
// machine does not use up. Without prlimit, only hangLimit holds.
func (p *process) capped() *process {
	if _, err := exec.LookPath("prlimit"); err != nil {
		return p
	}
	return p.under("prlimit", fmt.Sprint("--data=", uint64(2<<30)), "--cpu=10")
}

func object(name string, size int) string {
	return `{"` + name + `":"` + strings.Repeat("x", size-len(`{"":""}`)-len(name)) + `"}`
}

func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

func fields(from, to int) string {
	members := map[string]int{}
	for i := from; i < to; i++ {
		members[fmt.Sprint("f", i)] = i
	}
	text, _ := json.Marshal(members) // a map of numbers always can be
	return string(text)
}

func data(text string) invocation { return invocation{"register x --data - -o jsonl", text} }

func csvRow(id, cell string) invocation {
	return invocation{"import - --valid-at 2024", "id,a\n" + id + "," + cell + "\n"}
}

func jsonRow(object string) invocation {
	return invocation{"import - --valid-at 2024", `{"id":"x",` + object[1:]}
}

func jq(program string) invocation { return invocation{"projection set p --jq -", program} }

// branchingSchema checks each level of a state twice.
const branchingSchema = `{"allOf": [{"properties": {"a": {"$ref": "#"}}}, {"properties": {"a": {"$ref": "#"}}}]}`

func TestLimits(t *testing.T) {
	t.Parallel()
	const size, slack = 16 * mebibyte, 64
	small := data(`{"a":1}`)
	for _, c := range []struct {
		name, phrase string
		// at gives the input with a measure. First is what the register holds, if anything.
		at          func(n int) invocation
		under, past int
		first       invocation
	}{
		{name: "state", phrase: "16 MiB", under: size, past: size + 1, at: func(n int) invocation { return data(object("a", n)) }},
		{"state that grows", "16 MiB", func(n int) invocation { return data(object("b", n)) }, size/2 - slack, size/2 + slack, data(object("a", size/2))},
		{name: "CSV row", phrase: "16 MiB", under: size - slack, past: size + 1, at: func(n int) invocation { return csvRow("x", strings.Repeat("x", n)) }},
		{name: "JSON row", phrase: "16 MiB", under: size - slack, past: size + slack, at: func(n int) invocation { return jsonRow(object("a", n)) }},
		{"jq result", "16 MiB", func(n int) invocation { return jq(fmt.Sprintf(`{a: ("x" * %d)}`, n)) }, size - slack, size, small},
		{name: "nesting", phrase: "100 levels", under: 100, past: 101, at: func(n int) invocation { return data(nested(n)) }},
		{name: "nesting in a row", phrase: "100 levels", under: 100, past: 101, at: func(n int) invocation { return jsonRow(nested(n)) }},
		{name: "nesting by far", phrase: "100 levels", under: 100, past: 2_000_000, at: func(n int) invocation { return data(nested(n)) }},
		{"nesting by jq", "100 levels", func(n int) invocation { return jq(fmt.Sprintf(`reduce range(%d) as $i (1; {a: .})`, n)) }, 100, 101, small},
		{name: "id", phrase: "1 KiB", under: 1024, past: 1025, at: func(n int) invocation { return invocation{line: "register " + strings.Repeat("i", n) + " a=1"} }},
		{name: "id in a row", phrase: "1 KiB", under: 1024, past: 1025, at: func(n int) invocation { return csvRow(strings.Repeat("i", n), "1") }},
		{name: "fields", phrase: "10,000", under: 10_000, past: 10_001, at: func(n int) invocation { return data(fields(0, n)) }},
		{name: "fields by far", phrase: "10,000", under: 10_000, past: 500_000, at: func(n int) invocation { return jsonRow(fields(0, n)) }},
		{"fields that add up", "10,000", func(n int) invocation { return data(fields(5000, n)) }, 10_000, 10_001, data(fields(0, 5000))},
		{"fields by jq", "10,000", func(n int) invocation {
			return jq(fmt.Sprintf(`[range(%d) | {key: "f\(.)", value: 1}] | from_entries`, n))
		}, 10_000, 10_001, small},
		{"jq time", "2 s", func(n int) invocation { return jq(fmt.Sprintf(`{a: last(range(%d))}`, n)) }, 1_000_000, 2_000_000_000, small},
		{"schema time", "5s", func(n int) invocation { return data(nested(n)) }, 5, 60, invocation{"schema set -", branchingSchema}},
		{"jq memory", "1 GiB", func(n int) invocation { return jq(fmt.Sprintf(`{a: ("x" * %d | utf8bytelength)}`, n)) }, 200 * mebibyte, 1500 * mebibyte, small},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := newRegister(t)
			if c.first.line != "" {
				c.first.on(r).run().want(0)
			}
			before := r.state()
			r.wantState(before, c.at(c.past).on(r).capped().run().want(invalid, "limit", c.phrase))
			c.at(c.under).on(r).capped().run().want(0)
			r.command("history", "-o", "jsonl").capped().run().want(0)
		})
	}
}

func TestEndlessInputIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []invocation{
		{"import -", "id,valid_at,a\nx,2024-01-01,"},
		{"import -", "id,valid_at,a\nx,2024-01-01,\""},
		{"import -", `{"id": "x", "a": "`},
		{"import -", `[{"id": "x", "a": "`},
		{"import -", "a header that never ends "},
		{"recreate --steps -", `{"id": "`},
		{"query --batch -", "id,valid_at\n"},
		{"register x --data -", `{"a": "`},
		{"schema set -", `{"title": "`},
	} {
		r := newSample(t)
		p := c.on(r)
		p.Stdin = io.MultiReader(p.Stdin, repeated(strings.Repeat("x", mebibyte), 4096))
		r.wantOnly(sampleContent(t), p.capped().run().want(invalid, "16 MiB"))
	}
}

func TestCursorLimit(t *testing.T) {
	needUnix(t) // for the length of a command line
	t.Parallel()
	const limit = 16 << 10
	r, random := newSample(t), newRandom(t)
	pageWithFilter := func(size int) result {
		noise := make([]byte, size)
		for i := range noise {
			noise[i] = byte('a' + random.IntN(26))
		}
		return r.command("page", "-o", "json", "--where", "owner!="+string(noise)).capped().run()
	}
	long := decodeAnswer(t, pageWithFilter(limit*7/10).want(0).Stdout).Next
	if len(long) < limit*9/10 || len(long) > limit {
		t.Errorf("the cursor has %d characters, which is not just under the limit", len(long))
	}
	r.command("page", "--cursor", long).run().want(0)
	pageWithFilter(2*limit).want(invalid, "16 KiB")
	r.command("page", "--cursor", strings.Repeat("A", limit+1)).capped().run().want(badCursor, "16 KiB")
	r.write("out.cursor", []byte(strings.Repeat("A", 16*mebibyte)))
	r.command("page", "--cursor-file", "out.cursor").capped().run().want(badCursor, "16 KiB")
}
