package render

import (
	"strings"
	"testing"

	"asof/internal/doc"
)

func TestCSVGuardsFormulasInsideACell(t *testing.T) {
	for text, want := range map[string]string{
		"a;=1+1;": `"a;'=1+1;"`, "a\n -cmd|x": "\"a\n' -cmd|x\"", "=1;@f(2)": `"'=1;'@f(2)"`, "1;-2": `"1;-2"`, "a;b=c": `"a;b=c"`,
	} {
		var got strings.Builder
		if err := Rows(&got, Options{Format: CSV}, []string{"x"}, [][]doc.Value{{doc.Text(text)}}); err != nil || got.String() != "x\n"+want+"\n" {
			t.Errorf("%q: got %q, %v; want %s", text, &got, err, want)
		}
	}
}

func TestFormats(t *testing.T) {
	columns := []string{"name", "n", "more"}
	rows := [][]doc.Value{{`"=1+1"`, "-1.10", `{"a":"x"}`}, {`"日本\u001b"`, doc.Missing, `""`}}
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Format: JSONL}, `{"name":"=1+1","n":-1.10,"more":{"a":"x"}}` + "\n" + `{"name":"日本\u001b","more":""}` + "\n"},
		{Options{Format: CSV}, "name,n,more\n'=1+1,-1.10,\"{\"\"a\"\":\"\"x\"\"}\"\n日本\x1b,,\"\"\n"},
		{Options{Format: CSV, Raw: true, PrintedHeader: columns, TerminalWidth: 80}, "=1+1,-1.10,\"{\"\"a\"\":\"\"x\"\"}\"\n日本\\x1b,,\"\"\n"},
		{Options{Format: Table}, "" +
			" name     │ n     │ more\n" +
			"──────────┼───────┼───────────\n" +
			" =1+1     │ -1.10 │ {\"a\":\"x\"}\n" +
			" 日本\\x1b │       │\n"},
		{Options{Format: Table, TerminalWidth: 20}, " name │ =1+1\n n    │ -1.10\n more │ {\"a\":\"x\"}\n\n name │ 日本\\x1b\n n    │\n more │\n"},
	} {
		var got strings.Builder
		if err := Rows(&got, c.options, columns, rows); err != nil || got.String() != c.want {
			t.Errorf("%+v: %v\ngot:\n%s\nwant:\n%s", c.options, err, &got, c.want)
		}
	}
}

func TestNoRows(t *testing.T) {
	for format, want := range map[Format]string{Table: "", JSONL: "", CSV: "a\n", JSON: `{"head":1,"items":[]}` + "\n"} {
		var got strings.Builder
		if err := Rows(&got, Options{Format: format, Head: []doc.Member{{Name: "head", Value: "1"}}}, []string{"a"}, nil); err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v; want %q", format, &got, err, want)
		}
	}
}

func TestLongValueIsWholeAndPadsNoOtherRow(t *testing.T) {
	long := strings.Repeat("x", 5000)
	var got strings.Builder
	err := Rows(&got, Options{Format: Table}, []string{"a", "b"}, [][]doc.Value{{doc.Text(long), "1"}, {`"y"`, "2"}})
	if err != nil || !strings.Contains(got.String(), long) || got.Len() > len(long)+1000 {
		t.Errorf("got %d bytes, %v", got.Len(), err)
	}
}
