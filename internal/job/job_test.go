package job_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/job"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`register a "note=two words" 'b=it'\''s'`:     `1 ["register" "a" "note=two words" "b=it's"]`,
		`a $HOME "$x.y ${z}" $(id) ~ *.csv {b,c} x#y`: `1 ["a" "$HOME" "$x.y ${z}" "$(id)" "~" "*.csv" "{b,c}" "x#y"]`,
		`a "C:\temp\new" C:\\x "\"\$" ''`:             `1 ["a" "C:\\temp\\new" "C:\\x" "\"$" ""]`,
		"# why\r\n\r\n  a b # so\r\nc\r\n":            `3 ["a" "b"] 4 ["c"]`,
		"a \\\n  b 'c\nd'\ne":                         `1 ["a" "b" "c\nd"] 4 ["e"]`,
		`["amend", "a", "v=$1 'x'"]`:                  `1 ["amend" "a" "v=$1 'x'"]`,
		`assert select count(*) from t where v < 'x'`: `1 ["assert" "select count(*) from t where v < 'x'"]`,
		`assert "select 1"`:                           `1 ["assert" "select 1"]`,
		"a\nb 'c\nd":                                  "line 2: a quote is not closed",
		"amend --where v>1":                           "line 1: cannot split the line into words",
		"a n=O'Brien\nb n=D'Arcy":                     `line 1: the apostrophe after "n=O" would open a quote`,
		`a C:\data`:                                   `line 1: a backslash in "C:\\data" would be dropped`,
		"assert select 1 \\\n  where 0\nb":            `1 ["assert" "select 1 \nwhere 0"] 3 ["b"]`,
		"a; b":                                        "line 1: cannot split the line into words",
		"\n[1]":                                       "line 2: a line that starts with [ has to be a JSON list of texts",
	} {
		lines, err := job.Parse(text)
		var parts []string
		for _, line := range lines {
			parts = append(parts, fmt.Sprintf("%d %q", line.Number, line.Words))
		}
		got := strings.Join(parts, " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\ngives %s\n want %s", text, got, want)
		}
	}
}

// A job is refused as bad input, or means the same as the lists of its words.
func FuzzParse(f *testing.F) {
	f.Add("a \\\n 'b\nc' \"$x\\\"\" # so\r\n[\"d\"]\nassert select 1 \\\n where 0")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) { // which the reader of the file refuses
			t.Skip()
		}
		lines, err := job.Parse(text)
		if err != nil && fault.KindOf(err) != fault.Invalid {
			t.Fatal(err)
		}
		for _, line := range lines {
			again, err := job.Parse(string(doc.TextList(line.Words)))
			if err != nil || len(again) != 1 || !slices.Equal(again[0].Words, line.Words) {
				t.Errorf("%q comes back as %v (%v)", line.Words, again, err)
			}
		}
	})
}
