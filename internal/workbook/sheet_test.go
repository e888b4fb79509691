package workbook_test

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/workbook"
)

func newSheet(t *testing.T, zone instant.Zone, headings ...doc.Heading) *workbook.Sheet {
	t.Helper()
	sheet, err := workbook.NewSheet(headings, zone)
	if err != nil {
		t.Fatal(err)
	}
	return sheet
}

// cells writes a column of values, and returns the type, number format and content of each cell below the header.
func cells(t *testing.T, sheet *workbook.Sheet, values ...doc.Value) (described []string) {
	t.Helper()
	for _, v := range values {
		if err := sheet.Add([]doc.Cell{{Value: v}}); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	err := sheet.Write(&file, func(w io.Writer) error {
		var text []byte
		for i, v := range values {
			text = sheet.AppendRow(text, i, []doc.Cell{{Value: v}})
		}
		_, err := w.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var styles struct {
		Formats []struct {
			ID string `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	var content struct {
		Cells []struct {
			Style  int      `xml:"s,attr"`
			Type   string   `xml:"t,attr"`
			Number string   `xml:"v"`
			Text   string   `xml:"is>t"`
			Runs   []string `xml:"is>r>t"`
		} `xml:"sheetData>row>c"`
	}
	readPart(t, file.Bytes(), "xl/styles.xml", &styles)
	readPart(t, file.Bytes(), "xl/worksheets/sheet1.xml", &content)
	formats := map[string]string{"0": "general", "1": "integer", "49": "text", "164": "day", "165": "second", "166": "millisecond"}
	for _, c := range content.Cells[1:] {
		described = append(described, strings.TrimSpace(c.Type+" "+formats[styles.Formats[c.Style].ID])+" "+c.Number+c.Text+strings.Join(c.Runs, "|"))
	}
	return described
}

func readPart[T any](t *testing.T, file []byte, name string, into *T) {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	text, err := fs.ReadFile(archive, name)
	if err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(text, into); err != nil {
		t.Fatal(err)
	}
}

func TestCells(t *testing.T) {
	amsterdam, err := instant.LoadZone("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	const asText = "inlineStr text "
	for _, c := range []struct {
		times      doc.TimeUse
		value      doc.Value
		want, note string
	}{
		{value: `"=1+1"`, want: asText + "=1+1"},
		{value: `"007"`, want: asText + "007"},
		{value: `""`, want: asText},
		{value: `"true"`, want: asText + "true"},
		{value: `" <a&b>\r\n\t"`, want: asText + " <a&b>\r\n\t"},
		{value: `"\u001b[0m\u0000\uffff"`, want: asText + "_x001B_[0m_x0000__xFFFF_"},
		{value: `"a_x0041_x0042_ b_xyz"`, want: asText + "a_x005F_x0041_x005F_x0042_ b_xyz"},
		{value: `"a_x1_b_xF"`, want: asText + "a_|x1_b_|xF"},
		{value: `{"a":[1]}`, want: asText + `{"a":[1]}`},
		{value: `"2024-03-01T00:00:00Z"`, want: asText + "2024-03-01T00:00:00Z"},
		{value: `true`, want: "b general 1"},
		{value: `false`, want: "b general 0"},
		{value: `-999999999999999`, want: "integer -999999999999999"},
		{value: `0.30000000000000004`, want: "general 0.30000000000000004"},
		{value: `1e-300`, want: "general 1e-300"},
		{value: `1000000000000001`, want: asText + "1000000000000001", note: "would round"},
		{value: `0.10000000000000001`, want: asText + "0.10000000000000001", note: "would round"},
		{value: `5e-324`, want: asText + "5e-324", note: "would round"},
		{value: `1e400`, want: asText + "1e400", note: "would round"},
		{doc.OnlyTimes, `"2024-03-01T00:00:00+01:00"`, "day 45352", ""},
		{doc.OnlyTimes, `"2024-03-01T05:00:00Z"`, "second 45352.25", ""},
		{doc.OnlyTimes, `"2024-03-01T23:59:59.999999+01:00"`, "millisecond 45352.999999988424", "cut to the millisecond"},
		{doc.OnlyTimes, `"1900-02-28T12:00:00Z"`, asText + "1900-02-28T12:00:00Z", "no date for"},
		{doc.OnlyTimes, `"9999-12-31T23:30:00Z"`, asText + "9999-12-31T23:30:00Z", "no date for"},
		{doc.SomeTimes, `"1900-03-01"`, "day 61", ""},
		{doc.SomeTimes, `"2024-03-01 06:00:00"`, "second 45352.25", ""},
		{doc.SomeTimes, `"9999"`, asText + "9999", ""},
	} {
		sheet := newSheet(t, amsterdam, doc.Heading{Name: "c", Times: c.times})
		if got := cells(t, sheet, c.value, doc.Null); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, want %q", c.value, got, c.want)
		}
		if notes := strings.Join(sheet.Notes(), "\n"); (notes == "") != (c.note == "") || !strings.Contains(notes, c.note) {
			t.Errorf("%s: got the notes %q, want %q", c.value, notes, c.note)
		}
	}
}

func TestDatesOfAColumnLookAlike(t *testing.T) {
	sheet := newSheet(t, instant.UTC, doc.Heading{Name: "at", Times: doc.OnlyTimes})
	got := cells(t, sheet, `"2024-03-01T00:00:00Z"`, `"2024-03-01T12:00:00Z"`)
	if want := []string{"second 45352", "second 45352.5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimitsAreExcels(t *testing.T) {
	expect := func(what string, fits bool, err error) {
		t.Helper()
		if fits && err != nil || !fits && fault.KindOf(err) != fault.Invalid {
			t.Fatalf("%s: got %v", what, err)
		}
	}
	for columns, fits := range map[int]bool{16384: true, 16385: false} {
		_, err := workbook.NewSheet(make([]doc.Heading, columns), instant.UTC)
		expect("columns", fits, err)
	}
	for text, fits := range map[string]bool{
		strings.Repeat("é", 32767): true, strings.Repeat("x", 32768): false, strings.Repeat("😀", 16384): false,
	} {
		expect("a cell", fits, newSheet(t, instant.UTC, doc.Heading{}).Add([]doc.Cell{{Value: doc.Text(text)}}))
		_, err := workbook.NewSheet([]doc.Heading{{Name: text}}, instant.UTC)
		expect("a name", fits, err)
	}
	sheet := newSheet(t, instant.UTC, doc.Heading{})
	for row := 2; row <= 1_048_577; row++ {
		expect("rows", row <= 1_048_576, sheet.Add(nil))
	}
}

func TestColumnsHaveExcelsLetters(t *testing.T) {
	sheet := newSheet(t, instant.UTC, make([]doc.Heading, 16384)...)
	for column, want := range map[int]string{0: "A", 25: "Z", 26: "AA", 701: "ZZ", 702: "AAA", 16383: "XFD"} {
		if got := string(sheet.AppendRow(nil, 7, []doc.Cell{{Column: column, Value: `1`}})); !strings.Contains(got, `<c r="`+want+`9"`) {
			t.Errorf("column %d is not %s: %s", column, want, got)
		}
	}
}
