package source

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func encoded(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	raw, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id,valid_at,name,area\na,2024-03-01,Zoë,12.5\nb,2024-01-13,5\" disk,7\n"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	cases := []importCase{
		{name: "clean", file: clean},
		{name: "BOM", file: "\ufeff" + clean},
		{name: "UTF-16LE", file: encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean)},
		{name: "UTF-16BE", file: encoded(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean)},
		{name: "Latin-1", file: encoded(t, charmap.Windows1252, clean), dialect: Dialect{Encoding: "latin-1"}},
		{name: "gzip", file: gzipped(t, clean)},
		{name: "CRLF", file: swap("\n", "\r\n")},
		{name: "CR", file: swap("\n", "\r")},
		{name: "no last line end", file: strings.TrimSpace(clean)},
		{name: "tabs", file: swap(",", "\t")},
		{name: "bars", file: swap(",", "|")},
		{name: "another separator", file: swap(",", "^"), dialect: Dialect{Separator: "^"}},
		{name: "decimal comma", file: swap(",", ";", ".", ",")},
		{name: "sep line", file: "sep=;\r\n" + swap(",", ";")},
		{name: "titles", file: "Report, final\nID,17\n,,,\n" + clean},
		{name: "padded titles", file: "[Report];;;\n" + swap(",", ";")},
		{name: "empty rows", file: swap("\n", "\n\n,,,\n  \n")},
		{name: "unnamed columns", file: swap("\n", ",,\n")},
		{name: "an unnamed column in the header alone", file: swap("area", "area,")},
		{name: "spaces after separators", file: swap(",Zoë", `, "Zoë"`, ",", ", ")},
		{name: "quotes", file: swap("id,", `"id",`, "12.5", `"12.5"`, `5" disk`, `"5"" disk" `)},
		{name: "written dates", file: swap("2024-03-01", "1.3.2024", "2024-01-13", "13-1-2024")},
	}
	for i := range cases {
		cases[i].want = list(`a 2024-03-01 {"area":12.5,"name":"Zoë"}`, `b 2024-01-13 {"area":7,"name":"5\" disk"}`)
	}
	runCases(t, cases)
}

func TestTables(t *testing.T) {
	cases := []importCase{
		{name: "empty", file: ""},
		{name: "blank", file: "\ufeff \n,,\n"},
		{name: "header only", file: "id,x\n"},
		{name: "one column", file: "id\na;b\n", want: list(`a;b 2024-01-01 {}`)},
		{name: "quoted CRLF", file: "id,x\r\na,\"1\r\n2\"\r\n", want: list(`a 2024-01-01 {"x":"1\r\n2"}`)},
		{name: "text under no name", file: "id,,x\na,,1\nb,note,2\n", want: list(`a 2024-01-01 {"x":1}`, `b 2024-01-01 {"column_2":"note","x":2}`)},
		{name: "column_N is taken", file: "id,,column_2\na,1,2\n", want: list(`a 2024-01-01 {"column_2":2,"column_2_":1}`)},
		{name: "ragged", file: "id,x\na\nb,1,,2\nc,3\n", dialect: Dialect{Ragged: true}, want: list(`a 2024-01-01 {"x":null}`, `b 2024-01-01 {"column_4":2,"x":1}`, `c 2024-01-01 {"x":3}`)},
		{name: "short and long", file: "id,x\na\nb,1,2\n", refusal: list("2 bad rows", "line 2", "line 3", "--ragged")},
		{name: "data that looks like a header", file: "code,name\nnl,Netherlands\nid,Indonesia\nno,Norway\n", refusal: list("line 1", `"code", "name"`)},
		{name: "duplicate names", file: "id,x, x\n", refusal: list(`two columns are named "x"`)},
		{name: "header repeated", file: "id,x\na,1\nid,x\n", refusal: list("line 3", "repeats the header")},
		{name: "open quote", file: "id,x\na,1\nb,\"2\nc,3\n", refusal: list("line 3", "never closed")},
		{name: "open quote in the header", file: "id,\"x\na,1\n", refusal: list("line 1", "never closed")},
		{name: "text after a quote", file: "id,x\na,\"1\"2\n", refusal: list("line 2", "closing quote of cell 2")},
		{name: "two separators", file: "id,x;id\n", refusal: list("--separator")},
		{name: "unknown separator", file: "id^x\na^1\n", refusal: list("--separator")},
		{name: "not UTF-8", file: "id,x\na,\"\n\"\nb,Zo\xeb\n", refusal: list("line 4", "0xEB", "--encoding")},
		{name: "not UTF-8, though named", file: "id,x\nb,Zo\xeb\n", dialect: Dialect{Encoding: "UTF8"}, refusal: list("line 2", "--encoding")},
		{name: "not UTF-8 after a BOM", file: "\ufeffid,\xeb\n", refusal: list("line 1", "--encoding")},
		{name: "not in the named encoding", file: "id,x\na,\x81\n", dialect: Dialect{Encoding: "shift_jis"}, refusal: list("line 2", "--encoding")},
		{name: "UTF-8 with a stray byte", file: "id,x\na,Zoë\nb,Zo\xeb\n", refusal: list("line 3", "the rest is UTF-8")},
		{name: "UTF-16 cut off", file: "\xff\xfei\x00d\x00\n\x00a\x00b", refusal: list("line 2", "damaged")},
		{name: "UTF-16 with half a pair", file: "\xfe\xff\x00i\x00d\x00\n\xd8\x00\x00a\x00b", refusal: list("line 2", "damaged")},
		{name: "lines in a cell between tabs", file: "id\tx\na\t\"1\nb\"\n", want: list(`a 2024-01-01 {"x":"1\nb"}`)},
		{name: "bad quote", dialect: Dialect{Quote: "'"}, refusal: list("--quote")},
		{name: "UTF-16 without a BOM", file: "i\x00d\x00\n\x00", refusal: list("--encoding utf-16le")},
		{name: "bad encoding", dialect: Dialect{Encoding: "morse"}, refusal: list("--encoding")},
		{name: "bad separator", dialect: Dialect{Separator: `"`}, refusal: list("--separator")},
		{name: "bad decimal", dialect: Dialect{Decimal: ";"}, refusal: list("--decimal")},
		{name: "bad date order", dialect: Dialect{DateOrder: "ydm"}, refusal: list("--date-order")},
	}
	for i := range cases {
		cases[i].mapping = in2024
	}
	runCases(t, cases)
}

func TestShortRowsUnderAWideHeader(t *testing.T) {
	const columns, count = 2000, 5000
	names := list("id")
	for i := range columns - 1 {
		names = append(names, fmt.Sprint("f", i))
	}
	in := piped(strings.Join(names, ",")+strings.Repeat("\na,\"1\n\"", count), Dialect{Ragged: true})
	report, err := Import(t.Context(), in, in2024, calling(func(rows []Row) error {
		if len(rows)*columns > maxRaggedCells {
			t.Errorf("a batch holds %d rows of %d cells", len(rows), columns)
		}
		return nil
	}))
	if err != nil || report.Rows != count {
		t.Errorf("got %d rows and the error %v, want %d", report.Rows, err, count)
	}
}

// Chunks end at other places in every file, and must never split a row.
func TestRowsSurviveChunking(t *testing.T) {
	pieces := list("a", "é", `"`, ",", "\n", "\r\n", " ", `\`, "}", "some longer text")
	for name, layout := range map[string]struct {
		start, between, end string
		row                 func(id int, cell string) string
	}{
		"csv": {"id,x,y\r\n", "\r\n", "", func(id int, cell string) string {
			return fmt.Sprintf(`%d,"%s",5"`, id, strings.ReplaceAll(cell, `"`, `""`))
		}},
		"lines":    {"\r\n", "\r\n", "", func(id int, cell string) string { return fmt.Sprintf(`{"id":%d,"x":%q}`, id, cell) }},
		"indented": {"\n", "\n", "\n", func(id int, cell string) string { return fmt.Sprintf("{\n\"id\":%d,\"x\":%q}", id, cell) }},
		"array":    {"[\r\n", ",\r\n", "]", func(id int, cell string) string { return fmt.Sprintf("{\"id\":%d,\r\n\"x\":%q}", id, cell) }},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			var texts, cells []string
			for id := range 40_000 {
				cell := "x"
				for range random.IntN(20) {
					cell += pieces[random.IntN(len(pieces))]
				}
				if id == 20_000 {
					cell = strings.Repeat("long,\n", chunkSize)
				}
				texts, cells = append(texts, layout.row(id, cell)), append(cells, cell)
			}
			rows, _ := mustImport(t, piped(layout.start+strings.Join(texts, layout.between)+layout.end, Dialect{}), in2024)
			if len(rows) != len(cells) {
				t.Fatalf("got %d rows, want %d", len(rows), len(cells))
			}
			line := 2
			for i, row := range rows {
				if got := row.Data.Get("x").Plain(); got != cells[i] || row.ID != fmt.Sprint(i) || row.Origin.Line != line {
					t.Fatalf("row %d is %s on line %d with %q, want line %d with %q", i, row.ID, row.Origin.Line, got, line, cells[i])
				}
				line += strings.Count(texts[i], "\n") + 1
			}
		})
	}
}
