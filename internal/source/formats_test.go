package source

import (
	"archive/zip"
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"asof/internal/fault"
	"asof/internal/source/internal/grid"
)

// fixture returns a file that testdata/generate.py had another program write.
func fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return string(content)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// zipped takes names and contents in turn.
func zipped(t testing.TB, members ...string) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		w, err := archive.Create(members[i])
		must(t, err)
		_, err = io.WriteString(w, members[i+1])
		must(t, err)
	}
	must(t, archive.Close())
	return packed.String()
}

// workbookWith returns the least workbook that has a sheet with this XML.
func workbookWith(t testing.TB, sheet string) string { return workbookWithStyle(t, "General", sheet) }

// workbookWithStyle gives the style 1 a number format.
func workbookWithStyle(t testing.TB, code, sheet string) string {
	return zipped(t,
		"xl/workbook.xml", `<workbook><sheets><sheet name="only" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="1" Type="x/worksheet" Target="/xl/s.xml"/>`+
			`<Relationship Id="2" Type="x/styles" Target="/xl/styles.xml"/></Relationships>`,
		"xl/styles.xml", `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="`+code+`"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/s.xml", "<worksheet>"+sheet+"</worksheet>")
}

// sheetData writes rows of cells between commas. A cell that starts with # is a number.
func sheetData(rows ...string) string {
	text := "<sheetData>"
	for _, row := range rows {
		text += "<row>"
		for cell := range strings.SplitSeq(row, ",") {
			if number, ok := strings.CutPrefix(cell, "#"); ok {
				text += "<c><v>" + number + "</v></c>"
			} else {
				text += `<c t="inlineStr"><is><t>` + cell + "</t></is></c>"
			}
		}
		text += "</row>"
	}
	return text + "</sheetData>"
}

func TestWorkbooksOfOtherPrograms(t *testing.T) {
	var want []string
	for _, cell := range []string{
		`bool true`, `clock "09:30:00"`, `code "007"`, `date "1999-12-31"`, `digits "12"`, `duration "36:05:00"`, `error "#DIV/0!"`,
		`float 1.1`, `formula 42`, `formula-empty null`, `formula-text "ab"`, `integer -3`, `missing null`, `moment "2024-03-01T09:30:15.25"`,
		`percent 0.125`, `rich "plain"`, `text " Zoë\n<&> "`, `units 5`, `merged-1 "both"`, `merged-2 "both"`,
	} {
		id, value, _ := strings.Cut(cell, " ")
		want = append(want, id+` 2024-03-01 {"value":`+value+"}")
	}
	runCases(t, []importCase{
		{name: "LibreOffice", file: fixture(t, "libreoffice.xlsx"), want: want},
		{name: "from 1904", file: fixture(t, "libreoffice-1904.xlsx"), want: want},
		{name: "a hidden sheet", file: fixture(t, "openpyxl.xlsx"), dialect: Dialect{Table: "Lists"}, want: list("hidden 2024-01-01 {}")},
		{name: "an empty sheet", file: fixture(t, "openpyxl.xlsx"), dialect: Dialect{Table: "empty"}, refusal: list("the sheet is empty")},
		{name: "no such sheet", file: fixture(t, "openpyxl.xlsx"), dialect: Dialect{Table: "x"}, refusal: list("it has Sheet, empty, lists")},
		{name: "formulas without values", file: fixture(t, "openpyxl.xlsx"), refusal: list("3 bad rows", `line 12: column "value": the formula has not been computed`)},
		{name: "formulas with zeros", file: fixture(t, "xlsxwriter.xlsx"), refusal: list("has not been computed")},
		{name: "those ignored", file: fixture(t, "xlsxwriter.xlsx"), mapping: Mapping{Ignore: list("sum")}, want: list(`a 2024-01-01 {"text":"a\rb _x0041_"}`)},
	})
}

func TestSheets(t *testing.T) {
	sheet := func(rows ...string) string { return workbookWith(t, sheetData(rows...)) }
	runCases(t, []importCase{
		{name: "titles, and rows of any width", file: sheet("Report", ",2024-01-05,2024-04-05", "ID,x,y", "a", "b,,#1.1000000000000001,note"), mapping: in2024,
			want: list(`a 2024-01-01 {"x":null,"y":null}`, `b 2024-01-01 {"column_4":"note","x":null,"y":1.1}`)},
		{name: "asof's CSV, saved as a workbook", file: sheet("_id,'-x,y", "'@a,'+31 6,''=1"), mapping: in2024, want: list(`@a 2024-01-01 {"-x":"+31 6","y":"'=1"}`)},
		{name: "any other apostrophe", file: sheet("id,x", "a,'+31 6"), mapping: in2024, want: list(`a 2024-01-01 {"x":"'+31 6"}`)},
		{name: "a long integer", file: sheet("id", "#12345678901234567890"), mapping: in2024, want: list("12345678901234567890 2024-01-01 {}")},
		{name: "--text and --null", file: sheet("id,x,y", "a,#7,-"), mapping: in2024, dialect: Dialect{Text: list("x"), Null: list("-")},
			want: list(`a 2024-01-01 {"x":"7","y":null}`)},
		{name: "a total", file: sheet("id,x", "a,#1", "Total,#1"), mapping: in2024, refusal: list(`line 3: "Total" looks like a footer`)},
		{name: "a total left out", file: sheet("id,x", "a,#1", "Total,#1"), mapping: in2024, dialect: Dialect{SkipFooter: "1"}, want: list(`a 2024-01-01 {"x":1}`)},
		{name: "two tables", file: sheet("id,x", "a,#1", "id,x"), mapping: in2024, refusal: list("line 3: the row repeats the header")},
		{name: "a header of two rows", file: workbookWith(t, sheetData("id,x", ",low,high", "a,#1,#2")+`<mergeCells><mergeCell ref="A1:A2"/></mergeCells>`),
			mapping: in2024, refusal: list("line 1: the header is merged")},
		{name: "a formula of text without a value", file: workbookWith(t, `<sheetData><row><c t="str"><f>B1</f></c></row></sheetData>`), refusal: list("has not been computed")},
		{name: "a boolean as LibreOffice computes it", mapping: in2024, want: list(`a 2024-01-01 {"x":true}`), file: workbookWithStyle(t, `&quot;TRUE&quot;;&quot;TRUE&quot;;&quot;FALSE&quot;`,
			strings.Replace(sheetData("id,x", "a,#1"), "<c><v>", `<c s="1"><f>TRUE()</f><v>`, 1))},
		{name: "XML that stops", file: workbookWith(t, strings.TrimSuffix(sheetData("id", "a"), "</sheetData>")), mapping: in2024, refusal: list("cut off or damaged")},
		{name: "text that is not there", file: workbookWith(t, `<sheetData><row><c t="s"><v>5</v></c></row></sheetData>`), refusal: list("cut off or damaged")},
	})
	_, report := mustImport(t, piped(sheet("id,amount,zip,name", "a,12.50,01234,Ann", "b,3,12345,7"), Dialect{}), in2024)
	wantEqual(t, report.NumbersAsText, list("amount", "name"))
}

func TestPartsOfAWorkbookLieAnywhere(t *testing.T) {
	leadingTo := func(kind, target string) string {
		return `<Relationships><Relationship Id="1" Type="x/` + kind + `" Target="` + target + `"/></Relationships>`
	}
	within := func(folder string) string {
		return zipped(t, "_rels/.rels", leadingTo("officeDocument", folder+"book.xml"),
			folder+"book.xml", `<workbook><sheets><sheet name="only" r:id="1"/></sheets></workbook>`,
			folder+"_rels/book.xml.rels", leadingTo("worksheet", "s.xml"),
			folder+"s.xml", "<worksheet>"+sheetData("id", "a")+"</worksheet>")
	}
	runCases(t, []importCase{
		{name: "at the top", file: within(""), mapping: in2024, want: list("a 2024-01-01 {}")},
		{name: "in another folder", file: within("x/y/"), mapping: in2024, want: list("a 2024-01-01 {}")},
		{name: "binary", file: zipped(t, "_rels/.rels", leadingTo("officeDocument", "xl/workbook.bin"), "xl/workbook.bin", "?"), refusal: list("xlsb")},
	})
}

func TestParquetOfDuckDB(t *testing.T) {
	rows, report := mustImport(t, saved(t, fixture(t, "duckdb.parquet")), Mapping{Replace: true})
	wantRows(t, rows, `a 2024-03-01 ={"blank":"","bool":true,"bytes":"00ff","choice":"b","clock":"09:30:00.5","code":"007","double":1e+300,`+
		`"huge":18446744073709551615,"instant":"2024-03-01T08:30:00+00:00","json":{"a":[],"b":1.10},"least":"-Infinity","lists":[[1,null],[],null],`+
		`"long":-12345678901234567890123456.789,"map":{"1":null,"2":"two"},"nanos":"2024-03-01T09:30:00.123456789","never":"infinity",`+
		`"price":12.50,"single":0.1,"small":-0.001,"span":"P14M2DT1.5S","struct":{"a":null,"z":[{"k":1},null]},"tiny":-5,`+
		`"uuid":"123e4567-e89b-12d3-a456-426614174000","wall":"1969-12-31T23:59:59.25","wide":4294967295}`,
		"b 2024-03-02 ={}")
	wantEqual(t, report.MissingFields, list("nan"))

	runCases(t, []importCase{{name: "deltas of 33 bits", file: fixture(t, "duckdb-v2.parquet"), refusal: list(`line 1: column "wide"`, "PARQUET_VERSION")}})
}

func TestParquetOfPyArrow(t *testing.T) {
	var cases []importCase
	for _, kind := range list("none", "snappy", "gzip", "brotli", "lz4", "zstd", "v2", "spark") {
		cases = append(cases, importCase{name: kind, file: fixture(t, "pyarrow-"+kind+".parquet"), mapping: Mapping{Replace: true}, want: list(
			`1 2024-03-01T09:30:00Z ={"city":"Breda","place":{"at":"2020-01-01","lat":51.5},"price":-1.50,"tags":["x","y"]}`,
			`2 2024-03-02T09:30:00Z ={"tags":[]}`,
			`3 2024-03-03T09:30:00Z ={"city":"Breda","place":{"at":null,"lat":null},"price":0.05}`)})
	}
	runCases(t, cases)
}

// Parquet has no checksum by default, so a changed byte may also give other values.
func TestDamageIsBadInput(t *testing.T) {
	for _, name := range list("libreoffice.xlsx", "duckdb.parquet", "pyarrow-v2.parquet") {
		whole := fixture(t, name)
		for at := 16; at < len(whole); at += 23 {
			_, _, err := importRows(t, piped(whole[:at], Dialect{}), Mapping{})
			wantRefusal(t, err, "cut off or damaged")
			changed := []byte(whole)
			changed[at] ^= 0x15
			if _, _, err = importRows(t, piped(string(changed), Dialect{}), Mapping{}); err != nil && fault.KindOf(err) != fault.Invalid {
				t.Errorf("%s with byte %d changed: %v", name, at, err)
			}
		}
	}
}

func TestZipArchives(t *testing.T) {
	const table = "id,valid_at\na,2024\n"
	several, a := zipped(t, "a.csv", table, "more/b.xlsx", fixture(t, "openpyxl.xlsx")), list("a 2024-01-01 {}")
	claiming := func(header zip.FileHeader) string {
		var packed strings.Builder
		archive := zip.NewWriter(&packed)
		header.Name, header.CompressedSize64 = "a.csv", uint64(len(table))
		w, err := archive.CreateRaw(&header)
		must(t, err)
		_, err = io.WriteString(w, table)
		must(t, err)
		must(t, archive.Close())
		return packed.String()
	}
	runCases(t, []importCase{
		{name: "one file", file: zipped(t, "x/", "", "x/a.csv.gz", gzipped(t, table), "__MACOSX/x/._a.csv", "?"), want: a},
		{name: "several", file: several, refusal: list("has 2 files; pick one with --table: a.csv, more/b.xlsx")},
		{name: "one of them", file: several, dialect: Dialect{Table: "a.csv"}, want: a},
		{name: "a sheet of one", file: several, dialect: Dialect{Table: "more/b.xlsx/lists"}, want: list("hidden 2024-01-01 {}")},
		{name: "without its folder", file: several, dialect: Dialect{Table: "B.xlsx/lists"}, want: list("hidden 2024-01-01 {}")},
		{name: "a name in two folders", file: zipped(t, "x/a.csv", table, "y/a.csv", table), dialect: Dialect{Table: "a.csv"}, refusal: list("it has x/a.csv, y/a.csv")},
		{name: "no such sheet of one", file: several, dialect: Dialect{Table: "b.xlsx/list"}, refusal: list("it has more/b.xlsx/Sheet,", `did you mean "more/b.xlsx/lists"`)},
		{name: "several lists of one", file: zipped(t, "a.csv", table, "b.json", `{"x": [{}], "y": [{}]}`), dialect: Dialect{Table: "b.json"},
			refusal: list("--table: b.json/x, b.json/y")},
		{name: "none", file: zipped(t), refusal: list("has no file")},
		{name: "nested", file: zipped(t, "in.zip", zipped(t, "a.csv", table)), refusal: list("inside another")},
		{name: "too large", file: claiming(zip.FileHeader{UncompressedSize64: grid.MaxUnpacked + 1}), refusal: list("past the limit of 4 GiB")},
		{name: "larger than it says", file: claiming(zip.FileHeader{UncompressedSize64: 12}), refusal: list("damaged")},
		{name: "another checksum", file: claiming(zip.FileHeader{UncompressedSize64: uint64(len(table)), CRC32: 1}), refusal: list("damaged")},
		{name: "encrypted", file: claiming(zip.FileHeader{Flags: 1}), refusal: list("encrypted")},
		{name: "--table without a choice", file: table, dialect: Dialect{Table: "x"}, refusal: list("is one table")},
	})
}

func TestSQLite(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "what?.db")
	open := func(statements string) *sql.DB {
		db, err := sql.Open("sqlite", "file:"+filepath.ToSlash(folder)+"/what%3F.db")
		must(t, err)
		db.SetMaxOpenConns(1)
		_, err = db.Exec(statements)
		must(t, err)
		return db
	}
	in := Input{Files: list(path), Dialect: Dialect{Table: `the "t"`}}
	must(t, open(`CREATE TABLE "the ""t""" (id, valid_at, seen DATETIME, value); CREATE VIEW bad AS SELECT 1 AS id, 2024 AS valid_at, CAST(x'ff' AS TEXT) AS x;
		INSERT INTO "the ""t""" VALUES (1, '2024', '2024-03-01 09:30:00', '12'), (2, '2024', NULL, 0.5), (3, '2024', NULL, x'00ff')`).Close())
	want := list(`1 2024-01-01 {"seen":"2024-03-01 09:30:00","value":"12"}`, `2 2024-01-01 {"seen":null,"value":0.5}`, `3 2024-01-01 {"seen":null,"value":"00ff"}`)
	content, err := os.ReadFile(path)
	must(t, err)
	runCases(t, []importCase{
		{name: "piped", file: string(content), dialect: in.Dialect, want: want},
		{name: "several", file: string(content), refusal: list("has 2 tables")},
		{name: "not UTF-8", file: string(content), dialect: Dialect{Table: "bad"}, refusal: list(`line 1: column "x": the text is not UTF-8`)},
		{name: "cut off", file: string(content[:len(content)/2]), dialect: in.Dialect, refusal: list("cut off or damaged")},
		{name: "cut inside a page", file: string(content[:len(content)-2]), dialect: in.Dialect, refusal: list("cut off or damaged")},
	})

	must(t, open("PRAGMA page_size = 65536; VACUUM").Close())
	locker := open("BEGIN EXCLUSIVE")
	_, _, err = importRows(t, in, Mapping{})
	wantRefusal(t, err, "is in use")
	must(t, locker.Close())

	writer := open(`PRAGMA journal_mode = WAL; DELETE FROM "the ""t""" WHERE id = 3; BEGIN; DELETE FROM "the ""t"""`)
	rows, _ := mustImport(t, in, Mapping{})
	wantRows(t, rows, want[:2]...)
	must(t, writer.Close())

	mustImport(t, in, Mapping{})
	if files, err := os.ReadDir(folder); err != nil || len(files) != 1 {
		t.Errorf("reading left %v beside the file, with the error %v", files, err)
	}
}
