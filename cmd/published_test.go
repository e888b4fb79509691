package cmd_test

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"asof/internal/asoftest"
	"asof/internal/fault"
)

var exhaustive = flag.Bool("exhaustive", false, "try every case of the published data, and not a sample")

// published finds files of public data sets, which are kept outside the project.
func published(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("../../shared/data", pattern))
	if err != nil || len(paths) == 0 {
		t.Skipf("no data at %s", pattern)
	}
	return paths
}

// record holds the cells of a row that are not empty, by column.
type record map[string]string

// readTable reads CSV with the standard library, as a second opinion on asof's own reader.
func readTable(t *testing.T, text string, separator rune) []record {
	t.Helper()
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	lines, err := reader.ReadAll()
	if err != nil || len(lines) == 0 {
		t.Fatalf("%d lines of CSV, and the error %v", len(lines), err)
	}
	var records []record
	for _, cells := range lines[1:] {
		row := record{}
		for i, cell := range cells {
			name := "column_" + strconv.Itoa(i+1)
			if i < len(lines[0]) && lines[0][i] != "" {
				name = lines[0][i]
			}
			if cell != "" {
				row[name] = cell
			}
		}
		records = append(records, row)
	}
	return records
}

// ask returns the rows that a reading command prints.
func ask(t *testing.T, r *asoftest.Register, args ...string) []record {
	t.Helper()
	return readTable(t, r.Must(append(args, "-o", "csv", "--raw")...), ',')
}

// wantSameRows compares two tables, in whatever order their rows are.
func wantSameRows(t *testing.T, what string, got, want []record) {
	t.Helper()
	surplus := map[string]int{}
	for _, row := range got {
		surplus[fmt.Sprintf("%q", row)]++
	}
	for _, row := range want {
		surplus[fmt.Sprintf("%q", row)]--
	}
	maps.DeleteFunc(surplus, func(_ string, n int) bool { return n == 0 })
	rows := slices.Sorted(maps.Keys(surplus))
	for _, row := range rows[:min(len(rows), 4)] {
		t.Errorf("%s: %+d times the row %s", what, surplus[row], row)
	}
}

func wantRefusal(t *testing.T, result asoftest.Result, kind fault.Kind, mention string) {
	t.Helper()
	if result.Status != int(kind) || !strings.Contains(result.Stderr, mention) {
		t.Errorf("got status %d, want %d and a mention of %s:\n%s", result.Status, kind, mention, result.Stderr)
	}
}

func TestFluMetrocastGivesTheHubsOwnValues(t *testing.T) {
	t.Parallel()
	r := asoftest.NewRegister(t)
	load := []string{"import", published(t, "flu-metrocast/time-series.csv")[0], "--id=location,target", "--valid-col=target_end_date", "--recorded-col=as_of"}
	wantRefusal(t, r.Run(load...), fault.Invalid, "--on-duplicate")
	r.Must(append(load, "--on-duplicate=last")...)

	for day, keys := range map[string]int{"2025-12-10": 1349, "2025-12-29": 1491} {
		answers := map[[3]string]string{}
		for _, row := range readTable(t, readFile(t, published(t, "flu-metrocast/answers/*"+day+".csv")[0]), ',') {
			answers[[3]string{row["location"], row["target"], row["target_end_date"] + midnight}] = row["observation"]
		}
		rows := ask(t, r, "history", "--recorded-at", day)
		if len(rows) != keys {
			t.Errorf("%s: got %d keys, want %d", day, len(rows), keys)
		}
		for _, row := range rows {
			if want := answers[[3]string{row["location"], row["target"], row["_valid_at"]}]; want == "" || row["observation"] != want {
				t.Errorf("%s: got %v, want the observation %q", day, row, want)
			}
		}
	}
}

func TestDelphiArchive(t *testing.T) {
	t.Parallel()
	r, archive := asoftest.NewRegister(t), published(t, "delphi-archive/*.csv.gz")[0]
	summary := decode[struct{ Rows, Entities int }](t,
		r.Must("import", archive, "--id=geo_value", "--valid-col=time_value", "--recorded-col=version", "--null=NA", "-o=json"))
	if summary.Rows != 129_638 || summary.Entities != 4 {
		t.Fatalf("got %+v, want 129638 rows of 4 entities", summary)
	}

	t.Run("DuckDB gives the same answers from the export", func(t *testing.T) {
		requireProgram(t, "duckdb")
		export := filepath.Join(t.TempDir(), "delphi.parquet")
		r.Must("export", export)
		for _, pin := range [][2]string{
			{"2020-06-01", "2020-06-02"}, {"2020-06-01", "2020-06-06"}, {"2020-12-25", "2021-01-15"},
			{"2021-08-01", "2021-03-01"}, {"2021-11-30", "2021-12-01"}, {"2020-09-09", "2024-01-01"},
		} {
			want := r.Must("query", "--valid-at", pin[0], "--recorded-at", pin[1], "--fields=_id,percent_cli,case_rate_7d_av", "-o=json")
			got, err := exec.CommandContext(t.Context(), "duckdb", "-json", "-c", fmt.Sprintf(`
				SELECT _id, percent_cli, case_rate_7d_av FROM '%s'
				WHERE _valid_at <= '%[2]s 00:00:00+00' AND (_valid_until IS NULL OR _valid_until > '%[2]s 00:00:00+00')
				AND _recorded_at <= '%[3]s 00:00:00+00' AND (_recorded_until IS NULL OR _recorded_until > '%[3]s 00:00:00+00')
				AND _projected_until IS NULL ORDER BY _id`, export, pin[0], pin[1])).CombinedOutput()
			if err != nil {
				t.Fatalf("duckdb: %v\n%s", err, got)
			}
			type figures struct {
				ID      string   `json:"_id"`
				Percent *float64 `json:"percent_cli"`
				Rate    *float64 `json:"case_rate_7d_av"`
			}
			if !reflect.DeepEqual(decode[[]figures](t, string(got)), decode[struct{ Items []figures }](t, want).Items) {
				t.Errorf("at %v DuckDB gives\n%s\nand asof gives\n%s", pin, got, want)
			}
		}
	})
}

// dump is a file that holds everything that was true at a time.
type dump struct{ path, at string }

func publishedDumps(t *testing.T, dataSet string) (dumps []dump) {
	t.Helper()
	index := published(t, dataSet+"/versions.csv")[0]
	for _, row := range readTable(t, readFile(t, index), ',') {
		dumps = append(dumps, dump{filepath.Join(filepath.Dir(index), row["file"]), row["commit_time"]})
	}
	return dumps
}

func (d dump) load(flags ...string) []string {
	return append([]string{"import", d.path, "--sync", "--valid-at", d.at}, flags...)
}

func wantDumpsBack(t *testing.T, r *asoftest.Register, dumps []dump, separator rune) {
	t.Helper()
	for _, d := range dumps {
		wantSameRows(t, filepath.Base(d.path), ask(t, r, "query", "--valid-at", d.at, "--fields=*"), readTable(t, readFile(t, d.path), separator))
	}
}

func TestSP500DumpsComeBackExactly(t *testing.T) {
	t.Parallel()
	dumps := publishedDumps(t, "sp500-git-scrape")
	shuffled := slices.Clone(dumps)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), reflect.Swapper(shuffled))
	for name, order := range map[string][]dump{"in order": dumps, "shuffled": shuffled} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := asoftest.NewRegister(t)
			for _, d := range order {
				r.Must(d.load("--id=Symbol")...)
			}
			wantDumpsBack(t, r, dumps, ',')
		})
	}
}

func TestSP500WithAnyDumpReverted(t *testing.T) {
	t.Parallel()
	dumps := publishedDumps(t, "sp500-git-scrape")
	load := func(dumps []dump) *asoftest.Register {
		r := asoftest.NewRegister(t)
		for _, d := range dumps {
			r.Must(d.load("--id=Symbol", "--recorded-at", d.at, "--max-ends=100%")...)
		}
		return r
	}
	history := func(r *asoftest.Register) []record {
		return ask(t, r, "history", "--revisions", "--fields=_id,_valid_at,_valid_until,_recorded_at,_recorded_until,_operation,*")
	}
	r, every := load(dumps), 20
	if *exhaustive {
		every = 1
	}
	whole := history(r)
	for i := 0; i < len(dumps); i += every {
		revert := decode[struct{ Commit int }](t, r.Must("revert", strconv.Itoa(i+1), "-o=json"))
		wantSameRows(t, fmt.Sprint("without dump ", i+1), history(r), history(load(slices.Delete(slices.Clone(dumps), i, i+1))))
		r.Must("revert", strconv.Itoa(revert.Commit))
		wantSameRows(t, fmt.Sprint("with dump ", i+1, " again"), history(r), whole)
	}
}

func TestGDPReleasesInAnyOrder(t *testing.T) {
	t.Parallel()
	header, rows, _ := strings.Cut(readFile(t, published(t, "gdp-vintages/gdp.csv")[0]), "\n")
	releases := map[string][]string{}
	for row := range strings.Lines(rows) {
		published := strings.Split(row, ",")[1]
		releases[published] = append(releases[published], row)
	}
	order := slices.Sorted(maps.Keys(releases))
	if !*exhaustive {
		order = order[:20]
	}
	all := header + "\n"
	for _, published := range order {
		all += strings.Join(releases[published], "")
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(order), reflect.Swapper(order))
	load := []string{"import", "-", "--valid-col=time", "--recorded-col=pub_date", "--sync"}
	whole, shuffled := asoftest.NewRegister(t), asoftest.NewRegister(t)
	pipe := func(r *asoftest.Register, rows string, flags ...string) {
		if result := r.Pipe(rows, append(load, flags...)...); result.Status != 0 {
			t.Fatal(result.Stderr)
		}
	}
	pipe(whole, all)
	for _, published := range order {
		pipe(shuffled, header+"\n"+strings.Join(releases[published], ""), "--late")
	}
	for _, mode := range []string{"--revisions", "--releases"} {
		if shuffled.Must("history", mode, "-o=csv") != whole.Must("history", mode, "-o=csv") {
			t.Errorf("history %s differs", mode)
		}
	}
}

func TestSP500DumpCutInHalfIsRefused(t *testing.T) {
	t.Parallel()
	r, dumps := asoftest.NewRegister(t), publishedDumps(t, "sp500-git-scrape")
	previous, last := dumps[len(dumps)-2], dumps[len(dumps)-1]
	r.Must(previous.load("--id=Symbol")...)

	whole, load := readFile(t, last.path), dump{"-", last.at}.load("--id=Symbol")
	lineStart := strings.LastIndexByte(whole[:len(whole)/2], '\n') + 1
	wantRefusal(t, r.Pipe(whole[:lineStart], load...), fault.Conflict, "--max-ends")
	wantRefusal(t, r.Pipe(whole[:lineStart+8], load...), fault.Invalid, "cut off")
	wantRefusal(t, r.Pipe(whole[:lineStart+8], append(load, "--ragged")...), fault.Conflict, "--max-ends")
	wantDumpsBack(t, r, []dump{{previous.path, last.at}}, ',')
}

func TestVERAReleasesComeBackExactly(t *testing.T) {
	t.Parallel()
	r, releases := asoftest.NewRegister(t), publishedDumps(t, "vera-referentiedata")

	// The messages lead from the obvious command to one that loads every row.
	untidy := releases[2]
	wantRefusal(t, r.Run(untidy.load()...), fault.Invalid, "--id")
	wantRefusal(t, r.Run(untidy.load("--id=Soort,Code")...), fault.Invalid, "--ragged")
	wantRefusal(t, r.Run(untidy.load("--id=Soort,Code", "--ragged")...), fault.Invalid, "Begindatum")
	wantRefusal(t, r.Run(untidy.load("--id=Soort,Code,Begindatum", "--ragged")...), fault.Invalid, "add a column to --id")

	for _, release := range releases {
		r.Must(release.load("--id=Soort,Code,Begindatum,Einddatum,Naam", "--ragged")...)
	}
	wantDumpsBack(t, r, releases, ';')
}

func TestVERAMalformedDatesAreNamed(t *testing.T) {
	t.Parallel()
	releases := publishedDumps(t, "vera-referentiedata")
	result := asoftest.NewRegister(t).Run("import", releases[len(releases)-1].path,
		"--id=Soort,Code", "--valid-col=Begindatum", "--until-col=Einddatum", "--valid-at=1900")
	for _, mention := range []string{"3 bad rows", `"22-11-24"`, `"24-01-25"`, `"14-02-205"`} {
		wantRefusal(t, result, fault.Invalid, mention)
	}
}

// TestRFC7396 nests each example in a field, as a state has to be an object and not all of them are.
func TestRFC7396(t *testing.T) {
	t.Parallel()
	type example struct{ Original, Patch, Result json.RawMessage }
	r := asoftest.NewRegister(t)
	for i, e := range decode[[]example](t, readFile(t, published(t, "rfc7396/appendix-a.json")[0])) {
		id := strconv.Itoa(i + 1)
		r.Must("register", id, "--replace", "x:="+string(e.Original))
		r.Must("amend", id, "x:="+string(e.Patch))
		got := decode[struct{ X any }](t, r.Must("query", id, "-o=jsonl")).X
		if want := decode[any](t, string(e.Result)); !reflect.DeepEqual(got, want) {
			t.Errorf("example %s: got %v, want %v", id, got, want)
		}
	}
}

func TestCSVSpectrum(t *testing.T) {
	t.Parallel()
	for _, path := range published(t, "csv-spectrum/csvs/*.csv") {
		name := strings.TrimSuffix(filepath.Base(path), ".csv")
		want := decode[[]record](t, readFile(t, published(t, "csv-spectrum/json/"+name+".json")[0]))
		columns := strings.Join(slices.Sorted(maps.Keys(want[0])), ",")
		for _, row := range want {
			maps.DeleteFunc(row, func(_, cell string) bool { return cell == "" }) // an empty cell is no field
		}
		r := asoftest.NewRegister(t)
		r.Must("import", path, "--id", columns, "--text", columns, "--valid-at=2020")
		wantSameRows(t, name, decode[struct{ Items []record }](t, r.Must("query", "--fields=*", "-o=json")).Items, want)
	}
}

func TestJSONTestSuite(t *testing.T) {
	t.Parallel()
	r := asoftest.NewRegister(t)
	for _, path := range published(t, "jsontestsuite/test_parsing/*.json") {
		name, value := filepath.Base(path), readFile(t, path)
		result := r.Pipe(`{"x":`+value+`,"y":0}`, "register", "a", "--replace", "--data=-", "--dry-run", "-o=jsonl")
		// A key that occurs twice is refused on purpose: one of its values would be lost.
		if strings.HasPrefix(name, "n_") || strings.Contains(name, "duplicated_key") {
			if result.Status != int(fault.Invalid) {
				t.Errorf("%s: got status %d, want a refusal\n%s", name, result.Status, result.Stderr)
			}
		} else if result.Status != 0 {
			t.Errorf("%s: status %d\n%s", name, result.Status, result.Stderr)
		} else if got, want := decode[struct{ X any }](t, result.Stdout).X, decode[any](t, value); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
