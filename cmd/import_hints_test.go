package cmd_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"
	"time"

	"asof/internal/asoftest"
	"asof/internal/instant"
)

// shellWords splits as a shell does, for words that are plain or wholly in quotes.
func shellWords(line string) (words []string) {
	for _, match := range regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`).FindAllStringSubmatch(line, -1) {
		words = append(words, strings.Join(match[1:], ""))
	}
	return words
}

// Each file is refused, and loads as it was meant once the words of the refusal are added.
func TestHintsAboutFilesGiveWhatTheFileMeant(t *testing.T) {
	t.Parallel()
	const a, b, c = `{"_id":"a","x":`, `{"_id":"b","x":`, `{"_id":"c","x":`
	for _, test := range []struct{ name, earlier, file, flags, hint, fields, want string }{
		{name: "thousands points", file: "id;x\na;12.500\nb;900\n", hint: `--decimal ","`, want: a + `12500} ` + b + `900}`},
		{name: "three decimals", file: "id;x\na;12.500\nb;900\n", hint: `--decimal "."`, want: a + `12.500} ` + b + `900}`},
		{name: "thousands commas", file: "id,x\na,\"1,234\"\n", hint: `--decimal "."`, want: a + `1234}`},
		{name: "no numbers", file: "id;x\na;1.100\nb;2\n", hint: "--text x", want: a + `"1.100"} ` + b + `"2"}`},
		{name: "a list", file: "id,x\na,2\nb,0\nc,\"2,2\"\n", hint: "--text x", want: a + `"2"} ` + b + `"0"} ` + c + `"2,2"}`},
		{name: "a rare decimal comma", file: "id,x\na,2\nb,0\nc,\"2,2\"\n", hint: `--decimal ","`, want: a + `2} ` + b + `0} ` + c + `2.2}`},
		{name: "a name with a comma", file: "id;x, y\na;1.100\n", hint: `--text '"x, y"'`, fields: "*", want: `{"x, y":"1.100"}`},
		{name: "stray quotes", file: "id\tx\na\t\"Big\nb\tplain\nc\t5\"\n", hint: "--quote none", want: a + `"\"Big"} ` + b + `"plain"} ` + c + `"5\""}`},
		{name: "one stray quote", file: "id\tx\na\t\"Big\nb\tplain\n", hint: "--quote none", want: a + `"\"Big"} ` + b + `"plain"}`},
		{name: "a quoted word", file: "id\tx\na\t\"Big\" one\n", hint: "--quote none", want: a + `"\"Big\" one"}`},
		{name: "rows in a cell", file: "id\tx\na\t\"1\nb\t2\"\n", hint: "--quote double", want: a + `"1\nb\t2"}`},
		{name: "a total", file: "id,x\na,1\nTotal,1\n", hint: "--skip-footer 1", want: a + `1}`},
		{name: "a total and notes", file: "id;x\na;1,5\nTotaal;n.a.\n\nNotes\n* estimate\nSource: us\n", hint: "--skip-footer 4", want: a + `1.5}`},
		{name: "an entity named Total", file: "id,x\nTotal,1\n", hint: "--skip-footer 0", want: `{"_id":"Total","x":1}`},
		{name: "7.0 is not 7", earlier: "id,x\n7,1\n", file: "id,x\n7.0,2\n", hint: "--text id", want: `{"_id":"7","x":1} {"_id":"7.0","x":2}`},
		{name: "day first", file: "id,valid_at\na,1-3-2024\n", hint: "--date-order dmy", fields: "_valid_at", want: `{"_valid_at":"2024-03-01T00:00:00Z"}`},
		{name: "month first", file: "id,valid_at\na,1-3-2024\n", hint: "--date-order mdy", fields: "_valid_at", want: `{"_valid_at":"2024-01-03T00:00:00Z"}`},
		{name: "a word for no end", file: "id,valid_to,x\na,open,1\n", hint: "--null open", want: a + `1}`},
		{name: "Windows text", file: "id,x\na,caf\xe9\n", hint: "--encoding windows-1252", want: a + `"café"}`},
		{name: "UTF-16 without a mark", file: "i\x00d\x00,\x00x\x00\n\x00a\x00,\x001\x00", hint: "--encoding utf-16le", want: a + `1}`},
		{name: "short rows", file: "id,x,y\na,1\n", hint: "--ragged", want: a + `1}`},
		{name: "a reserved name", file: "id,x,_seq\na,1,9\n", hint: "--ignore _seq", want: a + `1}`},
		{name: "another separator", file: "id^x\na^1\n", hint: "--separator", flags: "^", want: a + `1}`},
		{name: "another key", file: "code,x\na,1\n", hint: "--id", flags: "code", want: a + `1}`},
		{name: "another zone", file: "id,recorded_at,x\na,2025-01-01 00:30,1\n", hint: "--tz", flags: "Europe/Amsterdam", want: a + `1}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := asoftest.NewRegister(t)
			r.Clock = func() instant.Time { return instant.Of(time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)) }
			load := []string{"import", "-", "--valid-at", "2020"}
			if test.earlier != "" {
				r.Pipe(test.earlier, load...)
			}
			if refused := r.Pipe(test.file, load...); refused.Status != 2 || !strings.Contains(refused.Stderr, test.hint) || !strings.Contains(refused.Stderr, " line ") {
				t.Fatalf("got %+v, want a refusal that names a line and %s", refused, test.hint)
			}
			if loaded := r.Pipe(test.file, append(load, shellWords(test.hint+" "+test.flags)...)...); loaded.Status != 0 {
				t.Fatalf("following the hint gave %+v", loaded)
			}
			got := r.Must("query", "-o", "jsonl", "--fields", cmp.Or(test.fields, "_id,x"))
			if got = strings.ReplaceAll(strings.TrimSpace(got), "\n", " "); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}
