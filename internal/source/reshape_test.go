package source

import (
	"strings"
	"testing"

	"asof/internal/jq"
)

func TestMain(m *testing.M) {
	jq.ServeIfChild()
	m.Run()
}

func TestWrappers(t *testing.T) {
	const row = `{"id": "a", "valid_at": "2024"}`
	const request, paged = `{"id": "r", "data": [{"id": "a"}]}`, `[{"page": 1}, [` + row + `]]`
	a := list("a 2024-01-01 {}")
	runCases(t, []importCase{
		{name: "one list of rows", file: `{"box": [1, 2], "result": {"items": [` + row + `]}}`, want: a},
		{name: "two", file: `{"old": [{}], "new": [` + row + `]}`, refusal: list("has 2 lists; pick one with --table: old, new")},
		{name: "an empty one beside errors", file: `{"data": [], "errors": [` + row + `]}`, refusal: list("has 2 lists; pick one with --table: data, errors")},
		{name: "errors alone", file: `{"data": null, "errors": [` + row + `]}`, refusal: list("a request that failed", "--table errors")},
		{name: "errors by name", file: `{"errors": [` + row + `]}`, dialect: Dialect{Table: "errors"}, want: a},
		{name: "an object or its list", file: request, mapping: in2024, refusal: list("could be a row", "--table data for those, or --table . for")},
		{name: "the list", file: request, mapping: in2024, dialect: Dialect{Table: "data"}, want: a},
		{name: "the object", file: request, mapping: in2024, dialect: Dialect{Table: "."}, want: list(`r 2024-01-01 {"data":[{"id":"a"}]}`)},
		{name: "an object that fits better", file: `{"id": "b", "valid_at": "2023", "x": [{"id": 1}]}`, mapping: in2024, want: list(`b 2023-01-01 {"x":[{"id":1}]}`)},
		{name: "a list in an array", file: paged, refusal: list("give --table 1")},
		{name: "by its index", file: paged, dialect: Dialect{Table: "1"}, want: a},
		{name: "by another index", file: paged, dialect: Dialect{Table: "0"}, refusal: list(`has no list "0"; it has 1`)},
		{name: "a name that jq needs in quotes", file: "{}\n{}", dialect: Dialect{Table: "a.1"}, refusal: list(`--jq '.a."1"[]'`)},
		{name: "one of them", file: `{"old": [{}], "x": {"new": [` + row + `]}}`, dialect: Dialect{Table: "x.new"}, want: a},
		{name: "an id of its own", file: `{"id": "request", "data": [` + row + `]}`, want: a},
		{name: "a row with a list", file: `{"id": "b", "valid_at": "2024", "x": [{"id": 1}]}`, want: list(`b 2024-01-01 {"x":[{"id":1}]}`)},
		{name: "a row without an id", file: `{"sku": "b", "tags": []}`, refusal: list("--id", "--table: tags")},
		{name: "an empty list", file: `{"data": []}`, dialect: Dialect{Table: "data"}},
		{name: "lines count from the top", file: "{\n\"data\": [\n" + row + ",\n{}]}", refusal: list("line 4")},
		{name: "cut off", file: `{"data": [` + row + `,`, dialect: Dialect{Table: "data"}, refusal: list("bad JSON")},
		{name: "a wrapper on each line", file: "{\"data\": []}\n{\"data\": []}", dialect: Dialect{Table: "data"}, refusal: list("--jq '.data[]'")},
	})
	const answer = `{"rows": [` + "\n" + row + ",\n" + `{"id": "é", "n": -1.5, "b": true}` + "\n]}"
	for end := 1; end < len(answer); end++ {
		_, _, err := importRows(t, piped(answer[:end], Dialect{}), Mapping{})
		wantRefusal(t, err, "cut off")
	}
	const many = 600_000 // past the limit of one row
	rows, _ := mustImport(t, piped(`{"data": [`+strings.Repeat(row+",", many-1)+row+"]}", Dialect{}), Mapping{})
	if len(rows) != many {
		t.Errorf("got %d of %d rows", len(rows), many)
	}
}

func TestDottedPaths(t *testing.T) {
	const file = `{"k": {"id": 7}, "p": {"at": "2024", "op": "u", "x": {"y": 1, "z": 2}}, "p.to": "2025"}` + "\n" + `{"k": {"id": 8}, "p": {"at": "2024", "op": "d"}}`
	m := Mapping{ID: list("k.id"), ValidCol: "p.at", UntilCol: "p.to", EndWhen: list("p.op=d"), Ignore: list("k", "p.at", "p.x.y")}
	const plain = `{"id": "a", "valid_at": "2024", "k": {"code": 7, "none": null}, "n": 1.50}`
	mistyped := m
	mistyped.UntilCol = "p.too"
	runCases(t, []importCase{
		{name: "JSON", file: file, mapping: m, want: list(`7 2024-01-01..2025-01-01 {"p":{"op":"u","x":{"z":2}}}`, "8 2024-01-01..forever end")},
		{name: "a path that no row has", file: file, mapping: mistyped, refusal: list(`there is no column "p.too"`)},
		{name: "--ignore of such a path", file: plain, mapping: Mapping{Ignore: list("k.cod")}, refusal: list(`no column "k.cod" for --ignore`)},
		{name: "--ignore of such a field", file: plain, mapping: Mapping{Ignore: list("m")}, refusal: list(`no column "m" for --ignore`)},
		{name: "--text of such a path", file: plain, dialect: Dialect{Text: list("k.cod")}, refusal: list(`no column "k.cod" for --text`)},
		{name: "--text", file: plain, dialect: Dialect{Text: list("k.code", "k.none", "n")}, want: list(`a 2024-01-01 {"k":{"code":"7","none":null},"n":"1.50"}`)},
		{name: "--text of what jq is given", file: plain, dialect: Dialect{Text: list("n"), JQ: "{id, valid_at, m: .n}"}, want: list(`a 2024-01-01 {"m":"1.50"}`)},
		{name: "Parquet", file: fixture(t, "pyarrow-none.parquet"),
			mapping: Mapping{ValidCol: "place.at", ValidAt: mustTime("2024"), Ignore: list("valid_at", "city", "price", "tags", "place", "none")},
			want:    list("1 2020-01-01 {}", "2 2024-01-01 {}", "3 2024-01-01 {}")},
	})
}

func TestJQ(t *testing.T) {
	program := func(text string) Dialect { return Dialect{JQ: text} }
	late := "id,zip\n" + strings.Repeat("a,1234\n", chunkSize/7+1) + "b,0123\n"
	runCases(t, []importCase{
		{name: "any number of rows", file: "null\n" + `{"all": [{"_id": 1, "n": 1.10}, null, {"_id": 2}]}`, dialect: program(".all[]? # each"), mapping: in2024,
			want: list(`1 2024-01-01 {"n":1.10}`, "2 2024-01-01 {}")},
		{name: "cells come typed", file: "id;n\na;9,5\nb;10\n", dialect: program("select(.n < 10)"), mapping: in2024, want: list(`a 2024-01-01 {"n":9.5}`)},
		{name: "by their whole column", file: late, dialect: program(`select(.zip == 1234 or .id == "b")`), mapping: in2024, want: list(`b 2024-01-01 {"zip":"0123"}`)},
		{name: "after --table", file: `{"data": [{"k": "a"}]}`, dialect: Dialect{Table: "data", JQ: "{id: .k}"}, mapping: in2024, want: list("a 2024-01-01 {}")},
		{name: "a failure", file: "id,n\na,1\nb,x\n", dialect: program(".n += 1"), mapping: in2024, refusal: list("line 3: the jq program failed")},
		{name: "no object", file: `{"id": "a"}`, dialect: program("[.]"), refusal: list("line 1", "| .[]")},
		{name: "the clock", file: `{"id": "a"}`, dialect: program(".at = now"), refusal: list("reads the clock")},
	})
	_, report := mustImport(t, piped("id,z,b\na,1,2\n", program(". + {y: 1, a: 2}")), in2024)
	wantEqual(t, report.Fields, list("z", "b", "y", "a"))
}

func TestUnpivot(t *testing.T) {
	valid := Mapping{ValidCol: Headings}
	runCases(t, []importCase{
		{name: "valid", file: "id;name;2022;2023Q2\na;A;1,5;NA\nb;B;;2.000\n", mapping: valid,
			want: list(`a 2022-01-01 {"name":"A","value":1.5}`, `b 2023-04-01 {"name":"B","value":2000}`)},
		{name: "recorded", file: "valid_at,2020-05,2020-08\n2020,1,2\n", mapping: Mapping{Entity: "gdp", RecordedCol: Headings},
			want: list(`gdp 2020-01-01 @2020-05-01 {"value":1}`, `gdp 2020-01-01 @2020-08-01 {"value":2}`)},
		{name: "JSON", file: `{"id": "a", "2022": 1, "2023": null}` + "\n" + `{"id": "b"}`, mapping: valid, want: list(`a 2022-01-01 {"value":1}`)},
		{name: "a sheet", file: workbookWith(t, sheetData("id,#2022", "a,#1")), mapping: valid, want: list(`a 2022-01-01 {"value":1}`)},
		{name: "the order of dates", file: "id,1/2/2020,1/13/2020\na,1,\n", mapping: valid, want: list(`a 2020-01-02 {"value":1}`)},
		{name: "in doubt", file: "id,1/2/2020\na,1\n", mapping: valid, refusal: list("--date-order")},
		{name: "settled", file: "id,1/2/2020\na,1\n", mapping: valid, dialect: Dialect{DateOrder: "dmy"}, want: list(`a 2020-02-01 {"value":1}`)},
		{name: "nearly a time", file: "id,1959,1960 [YR1960]\na,1,2\n", mapping: valid, refusal: list("--time-format", "--ignore '1960 [YR1960]'")},
		{name: "by a pattern", file: "id,1960 [YR1960]\na,1\n", mapping: valid, dialect: Dialect{TimeFormat: "%Y [YR%Y]"}, want: list(`a 1960-01-01 {"value":1}`)},
		{name: "a marked time", file: "id,Jan 2024,Mar 2024 (p),Apr\na,1,2,3\n", mapping: valid, refusal: list("--keep 'Mar 2024 (p),Apr'")},
		{name: "another spelling comes first", file: "id,Jan-25,Feb 2025\na,1,2\n", mapping: valid, refusal: list("--ignore Jan-25")},
		{name: "another spelling in JSON", file: `{"id": "a", "2023": 1, "FY2024": 2}`, mapping: valid, refusal: list("--ignore FY2024")},
		{name: "kept", file: "id,iso3,2020,2022,unit,\na,A,7,1,kg,\n", mapping: Mapping{ValidCol: Headings, Keep: list("2020", "unit")},
			want: list(`a 2022-01-01 {"2020":7,"iso3":"A","unit":"kg","value":1}`)},
		{name: "a mistyped --keep", file: "id,2022\na,1\n", mapping: Mapping{ValidCol: Headings, Keep: list("x")}, refusal: list(`no column "x" for --keep`)},
		{name: "one time twice", file: "id,2023,Q1 2023\na,1,2\n", mapping: valid, refusal: list(`"2023" and "Q1 2023"`, "--ignore 2023")},
		{name: "fiscal years", file: "id,2010-11,2011-12,2012-13\na,1,2,3\n", mapping: valid, refusal: list("may be months", "--time-format %Y-%m", "with_entries")},
		{name: "that start in April", file: "id,2010-11,2011-12\na,1,2\n", mapping: valid, dialect: Dialect{JQ: `with_entries(.key |= sub("-[0-9]{2}$"; "-04-01"))`},
			want: list(`a 2010-04-01 {"value":1}`, `a 2011-04-01 {"value":2}`)},
		{name: "months", file: "id,2010-11,2010-12\na,1,\n", mapping: valid, want: list(`a 2010-11-01 {"value":1}`)},
		{name: "no times", file: "id,x\na,1\n", mapping: valid, refusal: list("no heading is a time")},
		{name: "none in JSON", file: `{"id": "a"}`, mapping: valid, refusal: list("no heading is a time")},
		{name: "the name is taken", file: "id,Value,2022\na,1,2\n", mapping: valid, refusal: list("--ignore Value")},
	})
}
