package source

import "testing"

func TestHeaderRows(t *testing.T) {
	const titled = "Prices,\nUpdated,March\nsku,price\na,1\n"
	a, sku := list(`a 2024-01-01 {"price":1}`), in2024
	sku.ID = list("sku")
	sheet := workbookWith(t, sheetData("Prices", "Updated,March", "sku,price", "a,#1"))
	runCases(t, []importCase{
		{name: "by what the program reads", file: titled, dialect: Dialect{JQ: "select(.sku) | {id: .sku, price}"}, mapping: in2024, want: a},
		{name: "also in a sheet", file: sheet, dialect: Dialect{JQ: `{id: .["sku"], price: ."price"}`}, mapping: in2024, want: a},
		{name: "one name settles nothing", file: "Updated,March\nsku,price\na,1\n", dialect: Dialect{JQ: "select(.sku) | {id: .sku}"}, refusal: list("line 1", "--header-row")},
		{name: "nor does none", file: titled, dialect: Dialect{JQ: "{id: first(.[])}"}, refusal: list("line 2", "--header-row")},
		{name: "a first row needs none", file: "sku,x\na,a\n", dialect: Dialect{JQ: "{id: first(.[])}"}, mapping: in2024, want: list("a 2024-01-01 {}")},
		{name: "a wrong guess names the flag", file: titled, mapping: sku, refusal: list(`"Updated", "March"`, "--header-row")},
		{name: "given", file: titled, dialect: Dialect{HeaderRow: 3}, mapping: sku, want: list(`a 2024-01-01 {"price":1,"sku":"a"}`)},
		{name: "given for a sheet", file: sheet, dialect: Dialect{HeaderRow: 3}, mapping: sku, want: list(`a 2024-01-01 {"price":1,"sku":"a"}`)},
		{name: "no such line", file: titled, dialect: Dialect{HeaderRow: 9}, refusal: list("line 9", "--header-row")},
		{name: "JSON has none", file: `{"id": "a"}`, dialect: Dialect{HeaderRow: 1}, mapping: in2024, refusal: list("--header-row")},
	})
}

func TestRepeatedHeadings(t *testing.T) {
	ignoring := func(column string) Mapping { return Mapping{ValidAt: in2024.ValidAt, Ignore: list(column)} }
	const file = "id,x,x\na,1,2\n"
	runCases(t, []importCase{
		{name: "refused", file: file, mapping: in2024, refusal: list("--ignore column_2", "--ignore column_3")},
		{name: "the first goes", file: file, mapping: ignoring("column_2"), want: list(`a 2024-01-01 {"x":2}`)},
		{name: "the second goes", file: workbookWith(t, sheetData("id,x,x", "a,#1,#2")), mapping: ignoring("column_3"), want: list(`a 2024-01-01 {"x":1}`)},
	})
}

func TestHintsForEmptyCells(t *testing.T) {
	runCases(t, []importCase{
		{name: "notes below", file: "id,x\na,1\n,see page 2\n", mapping: in2024, refusal: list("line 3", "--skip-footer N")},
		{name: "a mistyped path", file: `{"k": {"code": 1}}`, mapping: Mapping{ID: list("k.cod"), ValidAt: in2024.ValidAt}, refusal: list("no such path", `"code"`)},
		{name: "also of a time", file: `{"id": 1, "k": {"at": "2024"}}`, mapping: Mapping{ValidCol: "k.t"}, refusal: list("no such path")},
		{name: "from a program", file: "sku,x\na,1\n", dialect: Dialect{JQ: "{id: .skuu}"}, mapping: in2024, refusal: list("spells the columns")},
	})
}
