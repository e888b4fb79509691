package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/field"
)

// holding returns a type whose field x has held the values.
func holding(values ...doc.Value) Known {
	x := field.Field{Name: "x"}
	for _, value := range values {
		x.Forms |= value.Form()
	}
	hasText := func(_ string, matches func(string) bool) (bool, error) {
		return slices.ContainsFunc(values, func(v doc.Value) bool { return v.Kind() == doc.KindText && matches(v.Plain()) }), nil
	}
	return Known{Fields: []field.Field{x}, HasText: hasText}
}

func valuesOfX(rows []Row) string {
	var values []string
	for _, row := range rows {
		values = append(values, string(row.Data.Get("x")))
	}
	return strings.Join(values, " ")
}

func TestColumnsAreTypedAsAWhole(t *testing.T) {
	const asksMark, asksList = `--decimal "," or`, "may be a list"
	for _, c := range []struct {
		cells, beside string // of x, with | between them; and of another column
		separator     string // ; by default
		decimal       string
		known         Known
		want, refusal string
	}{
		// Numbers that fit one mark.
		{cells: "999,50|-0,125|1,5E+03|1,234E-05|12", want: "999.50 -0.125 1.5E+03 1.234E-05 12"},
		{cells: "1,234|999,50", want: "1.234 999.50"},
		{cells: "1.234|999,50", want: "1234 999.50"},
		{cells: "1.234|1.292.000", want: "1234 1292000"},
		{cells: "1,234|12.5", separator: ",", want: "1234 12.5"},
		{cells: "1,200.50|15", separator: ",", want: "1200.50 15"},
		{cells: "-8,78|+5257,28", separator: ",", want: "-8.78 5257.28"},
		{cells: "1.234|2,5", separator: "\t", want: "1234 2.5"},
		{cells: "1.10|999,50", want: "1.10 999.50"},
		{cells: "1\u00a0234,5|341\u202f000|1'234|1 234|−5", want: "1234.5 341000 1234 1234 -5"},
		{cells: "  5768.6|-.5 |     .", want: `5768.6 -0.5 "     ."`},
		{cells: "1.234,5|192.168.100.200|1,|1.234.5|1,5 kg|1.234.567.8", want: `1234.5 "192.168.100.200" "1," "1.234.5" "1,5 kg" "1.234.567.8"`},

		// Signs and phone numbers.
		{cells: "+31600000001|+31 612 345 678|5", want: `"+31600000001" "+31 612 345 678" 5`},
		{cells: "612 345 678|698 765 432", want: `"612 345 678" "698 765 432"`},
		{cells: "900|1 234", want: "900 1234"},
		{cells: "+5|-3", want: "5 -3"},
		{cells: "+5", known: holding("1"), want: "5"},

		// Numbers that fit both.
		{cells: "12.500|900", refusal: asksMark},
		{cells: "12.500", separator: "|", refusal: asksMark},
		{cells: "1,234", separator: ",", refusal: asksMark},
		{cells: "1.234|12.5|999,50", refusal: asksMark},
		{cells: "12.500|900", separator: ",", want: "12.500 900"},
		{cells: "12.500", separator: "\t", known: Known{Decimal: ","}, want: "12.500"},
		{cells: "12.500", separator: "\t", beside: "0,5", refusal: asksMark},
		{cells: "12.500", beside: "0,5", want: "12500"},
		{cells: "12.500", beside: "0.5", known: Known{Decimal: ","}, want: "12.500"},
		{cells: "12.500|1|2", beside: "see|1.5|below", refusal: asksMark},
		{cells: "12.500", known: Known{Decimal: ","}, want: "12500"},
		{cells: "1,234", separator: ",", known: Known{Decimal: "."}, want: "1234"},
		{cells: "1.234|1,234|999,50|0.5", decimal: ",", want: "1234 1.234 999.50 0.5"},
		{cells: "1.234|1,234|999,50", decimal: ".", want: `1.234 1234 "999,50"`},

		// Lists.
		{cells: "2|0|2,2", separator: ",", refusal: asksList},
		{cells: "2|0|2,2", separator: ",", beside: "0,5|1,5|2,5", refusal: asksList},
		{cells: "1,2|3,4|1,2,3", refusal: asksList},
		{cells: "2,5|NA|NA", separator: ",", want: "2.5 null null"},

		// Words for no value.
		{cells: `1|NA|N/A|#N/A|NULL|NaN|\N| NA |x`, want: `1 null null null null null null null "x"`},
		{cells: "NL|NA|BE|5", want: `"NL" "NA" "BE" 5`},
		{cells: "NA", want: `"NA"`},
		{cells: "NA", known: holding("1"), want: "null"},

		// Codes.
		{cells: "12345|NA|true|1,5|01234", want: `"12345" "NA" "true" "1,5" "01234"`},
		{cells: "10.11|01.11", want: `"10.11" "01.11"`},
		{cells: "713752e1|ab12cd34|12345678", want: `"713752e1" "ab12cd34" "12345678"`},
		{cells: "1e5|2e5|3", want: "1e5 2e5 3"},
		{cells: "54321", known: holding(`"01234"`), want: `"54321"`},
		{cells: "54321", known: holding("1", `"01234"`), want: `"54321"`},
		{cells: "713752e1", known: holding(`"ab12cd34"`), want: `"713752e1"`},
		{cells: "1,234", known: holding(`"2,2"`), want: `"1,234"`},
		{cells: "5", known: holding(`"unknown"`, `"NA"`), want: "5"},
		{cells: "5", known: holding("1", `"500"`), want: "5"},

		{cells: "[1, 2]|[1", known: holding("[]"), want: `[1,2] "[1"`},
	} {
		t.Run(c.cells, func(t *testing.T) {
			separator, beside := cmp.Or(c.separator, ";"), strings.Split(c.beside, "|")
			file := strings.ReplaceAll("id,x,y\n", ",", separator)
			for i, cell := range strings.Split(c.cells, "|") {
				file += fmt.Sprintf("a%s\"%s\"%[1]s\"%[3]s\"\n", separator, cell, beside[i%len(beside)])
			}
			rows, _, err := importRows(t, piped(file, Dialect{Decimal: c.decimal}), Mapping{ValidAt: in2024.ValidAt, Known: c.known})
			if c.refusal != "" {
				wantRefusal(t, err, `column "x"`, c.refusal, "--text x")
			} else if got := valuesOfX(rows); got != c.want || err != nil {
				t.Errorf("got %s and the error %v, want %s", got, err, c.want)
			}
		})
	}
}

func TestEvidenceFarDownAPipe(t *testing.T) {
	const row = "a;3/1/2024;4/1/2024;1,234;12345;NA;some more text to make the row longer\n"
	count := 2 * spoolInMemory / len(row)
	file := "id;valid_at;valid_to;x;zip;n;y\n" + strings.Repeat(row, count) + "b;1/13/2024;;0,5;01234;7;\n" + strings.Repeat(row, 10_000)
	rows, report := mustImport(t, piped(file, Dialect{}), Mapping{})
	if want := count + 10_001; len(rows) != want || report.Rows != int64(want) || report.MissingCells != int64(want-1) || report.Decimal != "," {
		t.Fatalf("got %d rows and the report %+v, want %d", len(rows), report, want)
	}
	wantRows(t, rows[:1], `a 2024-03-01..2024-04-01 {"n":null,"x":1.234,"y":"some more text to make the row longer","zip":"12345"}`)
	for i, got := range rows {
		want := rows[0]
		want.Origin.Line = i + 2
		if got != want && i != count {
			t.Fatalf("row %d is %+v, want %+v", i, got, want)
		}
	}
}

func TestEvidenceInAnotherFile(t *testing.T) {
	rows, _ := mustImport(t, saved(t, "id;x\na;12345\n", "id;X\nb;01234\n"), in2024)
	wantEqual(t, list(valuesOfX(rows)), list(`"12345" "01234"`))
	rows, _ = mustImport(t, saved(t, "id;x\na;12.500\n", "id;x\nb;0,5\n"), in2024)
	wantEqual(t, list(valuesOfX(rows)), list("12500 0.5"))
}

// A pipe is kept on disk in case it has to be read again, which a file like this never is.
func TestAFileThatKeepsToItsStartIsReadOnce(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	const row = "a;13-1-2024;1.234,5;01234;NA;7;some more text to make the row longer\n"
	file := "id;valid_at;x;zip;country;n;y\n" + strings.Repeat(row, 2*spoolInMemory/len(row)) + "b;1-2-2024;12.500;12345;NL;NA;\n"
	sink := Sink[Row]{func([]Row) error { return nil }, func() { t.Error("the file is read again") }}
	if _, err := Import(t.Context(), piped(file, Dialect{}), Mapping{}, sink); err != nil {
		t.Error(err)
	}
}

func TestRespells(t *testing.T) {
	for _, c := range []struct {
		stored, given doc.Value
		want          bool
	}{
		{`"1,200.50"`, "1200.50", true}, {`"-8,78"`, "-8.78", true}, {`"1,234"`, "1234", true}, {`"  12.5"`, "12.5", true}, {`"+5"`, "5", true},
		{`"NA"`, doc.Null, true}, {`"NULL"`, doc.Missing, true}, {`""`, doc.Null, true}, {doc.Null, doc.Missing, true},
		{"12345", `"12345"`, true}, {"713752e1", `"713752e1"`, true}, {"12.5", `"12,5"`, true}, {doc.True, `"TRUE"`, true}, {`"true"`, doc.True, true},
		{`["x"]`, `"[\"x\"]"`, true},

		{"12.500", "12500", false}, {"1.5", "1.50", false}, {`"1,200.50"`, "1200.5", false}, {`"01234"`, "1234", false}, {"1234", `"01234"`, false},
		{doc.Missing, `"NA"`, false}, {`"x"`, doc.Null, false}, {"5", doc.Null, false}, {"5", `"NA"`, false}, {`"a"`, `"A"`, false}, {`""`, "0", false},
	} {
		if got := Respells(c.stored, c.given); got != c.want {
			t.Errorf("Respells(%s, %s) is %v", c.stored, c.given, got)
		}
	}
}

// Whatever passes for a number comes out as JSON, and what is JSON already as it was.
func FuzzNumber(f *testing.F) {
	for _, seed := range list("1.234,5", "-0,5e-3", "+.5", "00", "1 234", "−1'000.25", "1e5", "0e0") {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, cell string, commaIsDecimal bool) {
		if cell == "" {
			t.Skip()
		}
		traits := traitsOf(cell)
		if isJSON := traits.has(number) && !traits.has(notJSON); isJSON != doc.IsNumber(cell) {
			t.Errorf("%q has the traits %b", cell, traits)
		}
		if traits.has(number) && !doc.IsNumber(string(appendNumber(nil, cell, traits, commaIsDecimal))) {
			t.Errorf("%q is written as %s", cell, appendNumber(nil, cell, traits, commaIsDecimal))
		}
	})
}
