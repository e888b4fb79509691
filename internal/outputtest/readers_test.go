//go:build readers

package outputtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"asof/internal/asoftest"
)

func TestMain(m *testing.M) { asoftest.Main(m) }

const rows = `
{"id": "007", "valid_at": "2024-03-01T09:30:00Z", "text": "=1+1", "int": 123456789012345, "float": 0.30000000000000004, "long": 12345678901234567890.5, "mixed": 1.50, "flag": true, "list": [1, "a"]}
{"id": "b", "valid_at": "1969-07-20T20:17:40.250Z", "text": " <Zoë_x1_ & \"😀\"> ", "int": -1, "float": 2, "long": -0.25, "mixed": "n/a", "flag": false}
{"id": "c", "valid_at": "1850", "text": ""}
`

const dates = `SELECT _valid_at, date(_valid_at) AS day, datetime(_valid_at) AS clock FROM "default" WHERE _id <> 'c'`

// answers returns a folder with the files rows and dates, in a format.
func answers(t *testing.T, format string) (folder string) {
	t.Helper()
	register := asoftest.NewRegister(t)
	if result := register.Pipe(rows, "import", "-"); result.Status != 0 {
		t.Fatal(result.Stderr)
	}
	folder = filepath.Dir(register.Path)
	for name, args := range map[string][]string{
		"rows":  {"query", "--fields", "_id,_valid_at,text,int,float,long,mixed,flag,list"},
		"dates": {"sql", dates, "--tz", "Asia/Tokyo"},
	} {
		answer := register.Must(append(args, "-o", format)...)
		if err := os.WriteFile(filepath.Join(folder, name+"."+format), []byte(answer), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func run(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	process := exec.CommandContext(t.Context(), program, args...)
	process.Dir, process.Stderr = folder, &stderr
	output, err := process.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return string(output)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("\n%s", diff.Diff("want", []byte(want), "got", []byte(got)))
	}
}

func TestDuckDB(t *testing.T) {
	t.Parallel()
	const script = `SET TimeZone = 'UTC';
		SELECT column_type FROM (DESCRIBE FROM 'rows.parquet'); FROM 'rows.parquet';
		SELECT column_type FROM (DESCRIBE FROM 'dates.parquet'); FROM 'dates.parquet';
		SELECT _id FROM 'rows.parquet' WHERE long < 0 AND text > ' ';`
	expect(t, run(t, answers(t, "parquet"), "duckdb", "-init", os.DevNull, "-list", "-noheader", "-c", script), `
VARCHAR
TIMESTAMP WITH TIME ZONE
VARCHAR
BIGINT
DOUBLE
DECIMAL(38,2)
VARCHAR
BOOLEAN
JSON
007|2024-03-01 09:30:00+00|=1+1|123456789012345|0.30000000000000004|12345678901234567890.50|1.50|true|[1,"a"]
b|1969-07-20 20:17:40.25+00| <Zoë_x1_ & "😀"> |-1|2.0|-0.25|n/a|false|NULL
c|1850-01-01 00:00:00+00||NULL|NULL|NULL|NULL|NULL|NULL
TIMESTAMP WITH TIME ZONE
DATE
TIMESTAMP
2024-03-01 09:30:00+00|2024-03-01|2024-03-01 18:30:00
1969-07-20 20:17:40.25+00|1969-07-21|1969-07-21 05:17:40
b
`)
}

func TestPyArrow(t *testing.T) {
	t.Parallel()
	const script = `
import pyarrow.parquet
for name in "rows.parquet", "dates.parquet":
    for row in pyarrow.parquet.read_table(name).to_pylist():
        print("|".join(f"{type(v).__name__} {v}" for v in row.values() if v is not None))`
	expect(t, run(t, answers(t, "parquet"), "python3", "-X", "utf8", "-c", script), `
str 007|datetime 2024-03-01 09:30:00+00:00|str =1+1|int 123456789012345|float 0.30000000000000004|Decimal 12345678901234567890.50|str 1.50|bool True|str [1,"a"]
str b|datetime 1969-07-20 20:17:40.250000+00:00|str  <Zoë_x1_ & "😀"> |int -1|float 2.0|Decimal -0.25|str n/a|bool False
str c|datetime 1850-01-01 00:00:00+00:00|str `+`
datetime 2024-03-01 09:30:00+00:00|date 2024-03-01|datetime 2024-03-01 18:30:00
datetime 1969-07-20 20:17:40.250000+00:00|date 1969-07-21|datetime 1969-07-21 05:17:40
`)
}

// readWorkbooks prints the type of each cell, which would be f for a formula, and its value.
const readWorkbooks = `
import openpyxl, warnings
warnings.simplefilter("error")
for name in "rows.xlsx", "dates.xlsx":
    for row in openpyxl.load_workbook(name).active.iter_rows(min_row=2):
        print("|".join(f"{c.data_type} {c.value}" for c in row if c.value not in (None, "")))`

func TestOpenpyxl(t *testing.T) {
	t.Parallel()
	expect(t, run(t, answers(t, "xlsx"), "python3", "-X", "utf8", "-c", readWorkbooks), `
s 007|d 2024-03-01 09:30:00|s =1+1|n 123456789012345|n 0.30000000000000004|s 12345678901234567890.5|n 1.5|b True|s [1,"a"]
s b|d 1969-07-20 20:17:40.250000|s  <Zoë_x1_ & "😀"> |n -1|n 2|n -0.25|s n/a|b False
s c|s 1850-01-01T00:00:00Z
d 2024-03-01 18:30:00|d 2024-03-01 00:00:00|d 2024-03-01 18:30:00
d 1969-07-21 05:17:40.250000|d 1969-07-21 00:00:00|d 1969-07-21 05:17:40
`)
}

// TestLibreOffice looks at the cells as they show, with quotes around those that are text.
func TestLibreOffice(t *testing.T) {
	t.Parallel()
	const filter = "csv:Text - txt - csv (StarCalc):124,34,76,1,,1033,true"
	folder := answers(t, "xlsx")
	run(t, folder, "soffice", "--headless", "-env:UserInstallation=file://"+t.TempDir(), "--convert-to", filter, "rows.xlsx", "dates.xlsx")
	expect(t, run(t, folder, "cat", "rows.csv", "dates.csv"), `
"_id"|"_valid_at"|"text"|"int"|"float"|"long"|"mixed"|"flag"|"list"
"007"|2024-03-01 09:30:00.000|"=1+1"|123456789012345|0.3|"12345678901234567890.5"|1.5|TRUE|"[1,""a""]"
"b"|1969-07-20 20:17:40.250|" <Zoë_x1_ & ""😀""> "|-1|2|-0.25|"n/a"|FALSE|
"c"|"1850-01-01T00:00:00Z"|||||||
"_valid_at"|"day"|"clock"
2024-03-01 18:30:00.000|2024-03-01|2024-03-01 18:30:00
1969-07-21 05:17:40.250|1969-07-21|1969-07-21 05:17:40
`)
}
