//go:build duckdb

package duckdbtest

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"asof/internal/asoftest"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the rows and the queries")
	queries = flag.Int("queries", 400, "how many queries to compare in each zone")
)

func TestMain(m *testing.M) { asoftest.Main(m) }

// schema makes asof's tables from the same files. Times are in the zone of the session.
// With its optimizer, DuckDB 1.5.1 gets some correlated subqueries wrong where a column is NULL.
const schema = `
PRAGMA disable_optimizer;
CREATE TABLE log AS FROM read_csv('price.csv', types = {id: 'VARCHAR', valid_at: 'TIMESTAMPTZ', recorded_at: 'TIMESTAMPTZ', amount: 'VARCHAR'});
CREATE TABLE sale AS SELECT id AS _id, * EXCLUDE (id) FROM read_csv('sale.csv', types = {sku: 'VARCHAR', due: 'VARCHAR'});
CREATE TABLE price_history AS
  SELECT *, lead(_valid_at) OVER (PARTITION BY _id ORDER BY _valid_at) AS _valid_until
  FROM (SELECT id AS _id, valid_at AS _valid_at, qty, cost, kind, amount FROM log
        QUALIFY row_number() OVER (PARTITION BY id, valid_at ORDER BY recorded_at DESC) = 1);
CREATE MACRO price_at(v, r) AS TABLE
  SELECT id AS _id, valid_at AS _valid_at, qty, cost, kind, amount FROM log a
  WHERE a.valid_at <= v AND a.recorded_at <= r AND NOT EXISTS (
    FROM log b WHERE b.id = a.id AND b.valid_at <= v AND b.recorded_at <= r AND (b.valid_at, b.recorded_at) > (a.valid_at, a.recorded_at));
`

func TestGeneratedQueries(t *testing.T) {
	for i, zone := range []string{"UTC", "Europe/Amsterdam", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"} {
		t.Run(zone, func(t *testing.T) {
			t.Parallel()
			g := &generator{Rand: rand.New(rand.NewPCG(*seed, uint64(i)))}
			register := asoftest.NewRegister(t)
			folder := filepath.Dir(register.Path)
			register.Must("import", save(t, folder, "price.csv", g.prices()), "--type", "price")
			register.Must("import", save(t, folder, "sale.csv", g.sales()), "--type", "sale", "--valid-at", "2020")

			all, script := make([]query, *queries), fmt.Sprintf("SET TimeZone = '%s';\n%s", zone, schema)
			for i := range all {
				all[i] = g.query()
				script += ".print #\n" + all[i].duckDB + ";\n"
			}
			answers := strings.Split(duckDB(t, folder, script), "#\n")[1:]
			var withRows, refused int
			for i, q := range all {
				result := register.Run("sql", q.asof, "--tz", zone, "-o", "csv", "--raw", "-q")
				if result.Status == 2 && q.mayBeRefused && strings.Contains(result.Stderr, strconv.Quote(word)) {
					refused++
					continue
				}
				_, body, _ := strings.Cut(result.Stdout, "\n")
				got, want := rows(t, body), rows(t, answers[i])
				if result.Status != 0 || !slices.Equal(got, want) {
					t.Errorf("%s\n%s\n%sasof:   %.600s\nDuckDB: %.600s", q.asof, q.duckDB, result.Stderr, fmt.Sprint(got), fmt.Sprint(want))
				}
				if len(want) > 0 {
					withRows++
				}
			}
			t.Logf("of %d queries, %d gave rows and %d were refused", len(all), withRows, refused)
			if withRows < len(all)/2 {
				t.Error("too few queries gave rows to prove anything")
			}
		})
	}
}

// The file is the data set gdp of the R package reviser: 89 vintages, with the columns time, pub_date, value and id.
func TestReleasesAreRowNumbers(t *testing.T) {
	path, err := filepath.Abs("../../../shared/data/gdp-vintages/gdp.csv")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); err != nil {
		t.Skip("the published vintages are not here")
	}
	register := asoftest.NewRegister(t)
	register.Must("import", path, "--type", "gdp", "--sync", "--valid-col", "time", "--recorded-col", "pub_date")
	_, got, _ := strings.Cut(register.Must("sql", "-o", "csv", "SELECT _id, date(_valid_at), date(_recorded_at), _release, value FROM gdp_releases"), "\n")
	want := duckDB(t, t.TempDir(), fmt.Sprintf("SELECT id, time, pub_date, row_number() OVER (PARTITION BY id, time ORDER BY pub_date), value FROM '%s';", path))
	if got, want := rows(t, got), rows(t, want); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("asof's %d releases are not DuckDB's %d", len(got), len(want))
	}
}

func save(t *testing.T, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func duckDB(t *testing.T, folder, script string) string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "duckdb", "-batch", "-bail", "-init", os.DevNull, "-csv", "-noheader", "-nullvalue", "")
	shell.Dir, shell.Stdin = folder, strings.NewReader(script)
	output, err := shell.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		t.Fatalf("duckdb: %s", exit.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

// rows returns sorted rows, in which numbers and booleans have one spelling.
func rows(t *testing.T, text string) (all []string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		for i, cell := range record {
			cell = strings.NewReplacer("true", "1", "false", "0").Replace(cell)
			if n, err := strconv.ParseFloat(cell, 64); err == nil {
				record[i] = strconv.FormatFloat(n+0, 'g', 12, 64) // adding 0 turns -0 into 0
			}
		}
		all = append(all, strings.Join(record, ","))
	}
	slices.Sort(all)
	return all
}
