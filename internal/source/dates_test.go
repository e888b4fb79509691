package source

import (
	"strings"
	"testing"

	"asof/internal/instant"
)

func TestDates(t *testing.T) {
	amsterdam, err := instant.LoadZone("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		cells   string // with | between them
		dialect Dialect
		want    string
		refusal string
	}{
		{cells: "1-3-2024|13-1-2024", want: "2024-03-01|2024-01-13"},
		{cells: "3/1/2024|1/13/2024", want: "2024-03-01|2024-01-13"},
		{cells: "01.03.2024", dialect: Dialect{DateOrder: "dmy"}, want: "2024-03-01"},
		{cells: "01.03.2024", dialect: Dialect{DateOrder: "mdy"}, want: "2024-01-03"},
		{cells: "3/3/2024|2024/3/1|2024-3-1| 2024-03 |@0", want: "2024-03-03|2024-03-01|2024-03-01|2024-03-01|1970-01-01"},
		{cells: "1 Mar 2024|01-MAR-2024|Sept. 2, 2024|2 June 2024", want: "2024-03-01|2024-03-01|2024-09-02|2024-06-02"},
		{cells: "1/13/2024 12:05 AM|1/13/2024 12:05:06.5pm|1/13/2024, 1 PM", want: "2024-01-13T00:05:00Z|2024-01-13T12:05:06.500000Z|2024-01-13T13:00:00Z"},
		{cells: "2024-03-01 9:30|2024-03-01 09:30 PM|13-1-2024 9:30 +02:00", want: "2024-03-01T09:30:00Z|2024-03-01T21:30:00Z|2024-01-13T07:30:00Z"},
		{cells: "13-1-2024 9:30", dialect: Dialect{Zone: amsterdam}, want: "2024-01-13T08:30:00Z"},
		{cells: "31-3-2024 2:30", dialect: Dialect{Zone: amsterdam}, refusal: "clock change"},
		{cells: "3/3/2024|1-3-2024|1 Mar 2024", refusal: `line 3: column "valid_at": "1-3-2024" may have the day or the month first; say which with --date-order`},
		{cells: "13-1-2024|1-13-2024", refusal: `"13-1-2024" on line 2 has the day first`},
		{cells: "1-13-2024", dialect: Dialect{DateOrder: "dmy"}, refusal: "--date-order"},
		{cells: "30-2-2024", refusal: `"30-2-2024"`},
		{cells: "13-13-2024", refusal: "not a day"},
		{cells: "22-11-24", refusal: "--time-format"},
		{cells: "14-02-205", refusal: "not a time"},
		{cells: "31-01-2025.|2019.04.19.|2019. 04. 20. 9:30", want: "2025-01-31|2019-04-19|2019-04-20T09:30:00Z"},
		{cells: "2024q2|2024-M03|Aug 2024|20240901|2024-W09", want: "2024-04-01|2024-03-01|2024-08-01|2024-09-01|2024-02-26"},
		{cells: "22.02.18|2024-03-01", dialect: Dialect{TimeFormat: "%d.%m.%y"}, want: "2018-02-22|2024-03-01"},
		{cells: "22.02.18 9", dialect: Dialect{TimeFormat: "%d.%m.%y %H", Zone: amsterdam}, want: "2018-02-22T08:00:00Z"},
		{cells: "13/1/2024", dialect: Dialect{TimeFormat: "%d.%m.%y"}, refusal: "is no time as --time-format"},
		{cells: "2024-01-13", dialect: Dialect{TimeFormat: "%Y-%d-%m"}, refusal: "is no time as --time-format"},
		{cells: "1709251200", refusal: "--time-format unix"},
		{cells: "1/13/2024 13:00 PM", refusal: "not a time"},
		{cells: "202403", refusal: "if 202403 is 2024-03, give --time-format %Y%m"},
		{cells: "202403010930", refusal: "is 2024-03-01T09:30:00, give --time-format %Y%m%d%H%M"},
		{cells: "1709251200000", refusal: "if 1709251200000 is 2024-03-01T00:00:00Z, give --time-format unix-ms"},
		{cells: "1709251200|0", dialect: Dialect{TimeFormat: "unix-ms"}, refusal: "is 2024-03-01T00:00:00Z, give --time-format unix"},
		{cells: "202403", dialect: Dialect{TimeFormat: "unix"}, refusal: "lies in 1970"},
		{cells: "0|1709251200", dialect: Dialect{TimeFormat: "unix"}, want: "1970-01-01|2024-03-01"},
		{cells: "2009-10|2010-11", refusal: `--jq '.["valid_at"] |= .[:4] + "-04-01"'`},
		{cells: "2009-10|2010-11", dialect: Dialect{JQ: `.["valid_at"] |= .[:4] + "-04-01"`}, want: "2009-04-01|2010-04-01"},
		{cells: "2009-10|2010-11", dialect: Dialect{TimeFormat: "%Y-%m"}, want: "2009-10-01|2010-11-01"},
		{cells: "2009-10|2009-10", want: "2009-10-01|2009-10-01"},
		{cells: "2009-10|2010-11|2010-12", want: "2009-10-01|2010-11-01|2010-12-01"},
		{cells: "2024|Valid At", refusal: "repeats the header"},
		{cells: "45352", refusal: "spreadsheet"},
	} {
		t.Run(c.cells, func(t *testing.T) {
			file := "id\tvalid_at\na\t" + strings.ReplaceAll(c.cells, "|", "\na\t")
			rows, _, err := importRows(t, piped(file, c.dialect), Mapping{})
			if c.refusal != "" {
				wantRefusal(t, err, c.refusal)
				return
			}
			var got []string
			for _, row := range rows {
				got = append(got, shortTime(row.Valid))
			}
			if strings.Join(got, "|") != c.want || err != nil {
				t.Errorf("got %q and the error %v, want %s", got, err, c.want)
			}
		})
	}
}
