package source

import (
	"strings"
	"testing"
)

func TestFooters(t *testing.T) {
	a := list(`a 2024-01-01 {"x":1}`)
	runCases(t, []importCase{
		{name: "total", file: "id,x\na,1\n TOTAL: ,1\n\n", mapping: in2024, refusal: list("line 3", "--skip-footer 1 ")},
		{name: "total without an id or a time", file: "name,id,valid_at\nA,a,2020\nTotal,,\n", refusal: list("line 3", "--skip-footer 1 ")},
		{name: "notes", file: "id,x\na,1\nb,\n* estimate,\nPrinted on Monday,\n", mapping: in2024, refusal: list("line 4", "--skip-footer 2 ")},
		{name: "an entity", file: "id,x\nTotal,1\nurn:a,\n", mapping: having("Total", "urn:a"), want: list(`Total 2024-01-01 {"x":1}`, `urn:a 2024-01-01 {"x":null}`)},
		{name: "not last", file: "id,x\nTotal,1\na,1\n", mapping: in2024, want: list(`Total 2024-01-01 {"x":1}`, a[0])},
		{name: "one column", file: "id\nurn:a\n", mapping: in2024, want: list(`urn:a 2024-01-01 {}`)},
		{name: "a footer is no evidence", file: "id;x\na;1\nb;01\nc;1.234;\"\n", dialect: Dialect{SkipFooter: "2"}, mapping: in2024, want: a},
		{name: "all rows", file: "id,x\na,1\n", dialect: Dialect{SkipFooter: "5"}, mapping: in2024},
		{name: "JSON", file: `[{"id":1},{"id":2}]`, dialect: Dialect{SkipFooter: "1"}, mapping: in2024, refusal: list("no footer")},
		{name: "no number", dialect: Dialect{SkipFooter: "-1"}, refusal: list("--skip-footer")},
	})
}

func TestFooterOverSeveralBatches(t *testing.T) {
	file := "id,x\n" + strings.Repeat("a,1\n", chunkSize) + strings.Repeat("\n", 3*chunkSize)
	rows, report := mustImport(t, piped(file, Dialect{SkipFooter: "100000"}), in2024)
	if want := chunkSize - 100_000; len(rows) != want || report.Rows != int64(want) {
		t.Errorf("got %d rows and a report of %d, want %d", len(rows), report.Rows, want)
	}
	_, _, err := importRows(t, piped("id,x\nTotal,1"+strings.Repeat("\n", 3*chunkSize), Dialect{}), in2024)
	wantRefusal(t, err, "line 2", "--skip-footer 1 ")
}
