package source

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"asof/internal/doc"
)

// published finds files of public data sets, which are kept outside the project.
func published(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("../../../shared/data", pattern))
	if err != nil || len(paths) == 0 {
		t.Skipf("no data at %s", pattern)
	}
	return paths
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func allText(string) doc.Forms { return doc.FormText }

func TestCSVSpectrum(t *testing.T) {
	for _, path := range published(t, "csv-spectrum/csvs/*.csv") {
		var want []map[string]string
		answer := filepath.Join(filepath.Dir(path), "../json", strings.TrimSuffix(filepath.Base(path), "csv")+"json")
		if err := json.Unmarshal(contentOf(t, answer), &want); err != nil {
			t.Fatal(err)
		}
		key := slices.Sorted(maps.Keys(want[0]))
		rows, _ := mustImport(t, Input{Files: list(path)}, Mapping{ID: key, ValidAt: in2024.ValidAt, Known: Known{Accepts: allText}})
		var got []map[string]string
		for _, row := range rows {
			cells := map[string]string{}
			for name, value := range row.Data.Members() {
				cells[name] = value.Plain()
			}
			got = append(got, cells)
		}
		if !slices.EqualFunc(got, want, maps.Equal) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestJSONTestSuite(t *testing.T) {
	for _, path := range published(t, "jsontestsuite/test_parsing/*.json") {
		name, value := filepath.Base(path), string(contentOf(t, path))
		want := strings.HasPrefix(name, "y_") && !strings.Contains(name, "duplicated_key")
		row := `{"id":1,"valid_at":"2024","x":` + value + `,"y":2}`
		files := list("["+row+"]", "{\n"+row[1:])
		if !strings.ContainsAny(value, "\r\n") {
			files = append(files, row)
		}
		for _, file := range files {
			if rows, _, err := importRows(t, piped(file, Dialect{}), in2024); (err == nil) != want || want && len(rows) != 1 {
				t.Errorf("%s: %q gave %d rows and the error %v", name, file, len(rows), err)
			}
		}
	}
}

// wantSameAsLibrary compares every cell that is not a time with what encoding/csv reads.
func wantSameAsLibrary(t *testing.T, path string, separator rune, d Dialect, m Mapping) {
	t.Helper()
	r := csv.NewReader(bytes.NewReader(contentOf(t, path)))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes = separator, -1, true
	table, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := mustImport(t, Input{Files: list(path), Dialect: d}, m)
	if len(rows) != len(table)-1 {
		t.Fatalf("%s: got %d rows, want %d", path, len(rows), len(table)-1)
	}
	for i, cells := range table[1:] {
		for column, cell := range cells {
			name := "column_" + string(doc.Int(column+1))
			if column < len(table[0]) && table[0][column] != "" {
				name = table[0][column]
			}
			if got := rows[i].Data.Get(name); got.Plain() != cell && got != doc.Infer(cell) && name != m.ValidCol && name != m.RecordedCol {
				t.Fatalf("%s line %d: %s is %s, want %q", path, rows[i].Origin.Line, name, got, cell)
			}
		}
	}
}

func TestSP500(t *testing.T) {
	for _, path := range published(t, "sp500-git-scrape/[0-9]*.csv") {
		wantSameAsLibrary(t, path, ',', Dialect{}, Mapping{ID: list("Symbol"), Sync: true, ValidAt: in2024.ValidAt})
	}
}

func TestFluMetrocast(t *testing.T) {
	path := published(t, "flu-metrocast/time-series.csv")[0]
	wantSameAsLibrary(t, path, ',', Dialect{}, Mapping{ID: list("location", "target"), ValidCol: "target_end_date", RecordedCol: "as_of"})
}

func TestVERA(t *testing.T) {
	paths := published(t, "vera-referentiedata/Ref*.csv")
	m := Mapping{ID: list("Soort", "Code"), ValidAt: mustTime("1900")}
	for _, path := range paths {
		wantSameAsLibrary(t, path, ';', Dialect{Ragged: strings.Contains(path, "230512")}, m)
	}
	_, _, err := importRows(t, Input{Files: paths[2:3]}, m)
	wantRefusal(t, err, "15 bad rows", "--ragged")
	m.ValidCol = "Begindatum"
	_, _, err = importRows(t, Input{Files: paths[len(paths)-1:]}, m)
	wantRefusal(t, err, `"22-11-24"`, `"24-01-25"`, `"14-02-205"`)
}
