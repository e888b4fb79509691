package source

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

func FuzzImport(f *testing.F) {
	for _, seed := range list(
		"id,valid_at,x\na,2020,\"1\n\"\"2\"\n",
		"sep=;\r\nTitle\r\nID;valid_from;valid_to;n;\r\na;1-3-2024 9:30 PM;13 Mar 2025;1.234,5;x\r\n",
		"id, x\ra, \"b\", c\r",
		`{"_id":"a","_valid_at":"2020","_ended":true}`+"\n"+`{"id":1,"x":{"b":[1],"a":"\u00e9"}}`,
		"[{\"id\":\"a\",\n\"x\":\"}\"} , {\"id\":2}]",
		"\xff\xfei\x00d\x00\n\x00a\x00",
		gzipped(f, "id\na\n"),
	) {
		f.Add(seed, false, uint8(0))
		f.Add(seed, true, uint8(doc.NumberForms|doc.FormNested))
	}
	f.Fuzz(func(t *testing.T, file string, lenient bool, accepts uint8) {
		m := Mapping{ValidAt: in2024.ValidAt, Replace: lenient, Known: Known{Accepts: func(string) doc.Forms { return doc.Forms(accepts) }}}
		wantSoundOrRefused(t, piped(file, Dialect{Ragged: lenient}), m)
	})
}

func FuzzSheet(f *testing.F) {
	f.Add(sheetData("Report", "id,x,y", "a,#1.5,b", "b,#1e3"))
	f.Add(sheetData("id,x", "a,#1", "b") + `<mergeCells><mergeCell ref="B2:B3"/></mergeCells>`)
	f.Add(`<sheetData><row r="2"><c r="B2" t="str"><f>A1</f><v>id</v></c></row><row r="4"><c r="B4" t="d" s="1"><v>2024-03-01</v></c></row></sheetData>`)
	f.Fuzz(func(t *testing.T, sheet string) {
		wantSoundOrRefused(t, piped(workbookWith(t, sheet), Dialect{}), in2024)
	})
}

func FuzzParquet(f *testing.F) {
	for _, name := range list("duckdb-v2", "duckdb", "pyarrow-none", "pyarrow-spark", "pyarrow-v2") {
		f.Add(fixture(f, name+".parquet"))
	}
	f.Fuzz(func(t *testing.T, file string) { wantSoundOrRefused(t, piped(file, Dialect{}), in2024) })
}

func FuzzWideTable(f *testing.F) {
	f.Add("id,2024Q1,Mar 2024,2025\na,1,,3\n", "")
	f.Add("id,31.12.24,1.1.25\na,1,2\n", "%d.%m.%y")
	f.Add(`{"page":1,"data":[{"id":"a","1700000000":1}]}`, "unix")
	f.Fuzz(func(t *testing.T, file, timeFormat string) {
		wantSoundOrRefused(t, piped(file, Dialect{TimeFormat: timeFormat}), Mapping{ValidCol: Headings})
	})
}

func wantSoundOrRefused(t *testing.T, in Input, m Mapping) {
	t.Helper()
	rows, report, err := importRows(t, in, m)
	if err != nil {
		wantRefusal(t, err)
		return
	}
	if int64(len(rows)) != report.Rows {
		t.Errorf("got %d rows and the report %+v", len(rows), report)
	}
	for _, row := range rows {
		if timeline.CheckID(row.ID) != nil || !row.Valid.IsReal() || row.PeriodEnd != instant.None && row.PeriodEnd < row.Valid {
			t.Errorf("bad row %+v", row)
		}
		if canonical, _ := doc.Parse(string(row.Data.JSON())); canonical.Object() != row.Data {
			t.Errorf("%+v is not canonical", row.Data)
		}
		for name := range row.Data.Members() {
			if doc.IsReserved(name) || !slices.Contains(report.Fields, name) {
				t.Errorf("the field %q is reserved, or not among %q", name, report.Fields)
			}
		}
	}
}

// What encoding/csv writes comes back as it was.
func FuzzCell(f *testing.F) {
	f.Add("a\r\n\"b\",", uint8(0))
	f.Add(" 1,5", uint8(1))
	f.Add("\r\r\r\r\r\t\t", uint8(2))
	f.Fuzz(func(t *testing.T, cell string, separator uint8) {
		if !utf8.ValidString(cell) {
			t.Skip()
		}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rune(",;\t|"[separator%4])
		if err := w.WriteAll([][]string{{"id", "valid_at", "x"}, {"a", "2020", cell}}); err != nil {
			t.Fatal(err)
		}
		dialect := Dialect{Text: list("x")}
		if w.Comma == '\t' { // where a cell that looks like rows is otherwise refused
			dialect.Quote = "double"
		}
		rows, _ := mustImport(t, piped(file.String(), dialect), Mapping{})
		if len(rows) != 1 || rows[0].Data.Get("x").Plain() != cell {
			t.Errorf("%q came back as %+v", cell, rows)
		}
	})
}

func FuzzSteps(f *testing.F) {
	f.Add(`{"id":"a","valid_at":"2020","data":{"b":1,"a":2},"until":"forever"}`)
	f.Add("id,valid_at,move_to,data\na,1/13/2020,2021,{}\n")
	f.Fuzz(func(t *testing.T, file string) {
		steps, err := Steps(t.Context(), piped(file, Dialect{}))
		if err != nil && fault.KindOf(err) != fault.Invalid {
			t.Fatal(err)
		}
		for _, s := range steps {
			if kind := s.Step.Change.Kind; s.Step.Change.Data.Exists() != (kind == timeline.Patch || kind == timeline.Replace) {
				t.Errorf("the data of %+v does not fit its kind", s)
			}
		}
	})
}
