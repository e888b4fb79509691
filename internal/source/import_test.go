package source

import (
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"asof/internal/doc"
	"asof/internal/field"
	"asof/internal/instant"
	"asof/internal/timeline"
)

func TestColumns(t *testing.T) {
	runCases(t, []importCase{
		{name: "defaults", file: "id,valid_from,valid_to,recorded_at,n\n007,2020,2021,2022,\n", want: list(`007 2020-01-01..2021-01-01 @2022-01-01 {"n":null}`)},
		{name: "any letter case", file: " ID ,Valid At,N\na,2020,1\n", want: list(`a 2020-01-01 {"N":1}`)},
		{name: "_id before id", file: "id,_id\n1,a\n", mapping: in2024, want: list(`a 2024-01-01 {"id":1}`)},
		{
			name: "named", file: "Code,day,seen,noise\n7,2020,2021,x\n",
			mapping: Mapping{ID: list("code"), ValidCol: "day", RecordedCol: "seen", Ignore: list("noise")},
			want:    list(`7 2020-01-01 @2021-01-01 {"Code":7}`),
		},
		{
			name: "composite id", file: "a,b\nx/y,5%\n,z\n", mapping: Mapping{ID: list("a", "b"), ValidAt: in2024.ValidAt},
			want: list(`x%2Fy/5%25 2024-01-01 {"a":"x/y","b":"5%"}`, `/z 2024-01-01 {"a":null,"b":"z"}`),
		},
		{
			name: "a time in the key", file: "a,day\nx,13/1/2020\nx,2020-01-14\n", mapping: Mapping{ID: list("a", "day"), ValidCol: "day"},
			want: list(`x/2020-01-13 2020-01-13 {"a":"x","day":"2020-01-13"}`, `x/2020-01-14 2020-01-14 {"a":"x","day":"2020-01-14"}`),
		},
		{
			name: "flags fill empty times", file: "id,valid_at,recorded_at\na,,\nb,2020,2021\n", mapping: Mapping{ValidAt: mustTime("2010"), RecordedAt: mustTime("2011")},
			want: list(`a 2010-01-01 @2011-01-01 {}`, `b 2020-01-01 @2021-01-01 {}`),
		},
		{name: "an ignored default", file: "id,valid_at,recorded_at\na,2020,soon\n", mapping: Mapping{Ignore: list("recorded_at")}, want: list(`a 2020-01-01 {}`)},
		{name: "replace", file: "id,valid_at,x,y\na,2020,,1\nb,2020,2,\nc,2020,,\n", mapping: Mapping{Replace: true}, want: list(`a 2020-01-01 ={"y":1}`, `b 2020-01-01 ={"x":2}`, `c 2020-01-01 ={}`)},
		{name: "a dump's times are data", file: "id,valid_at,recorded_at\na,2020,x\n", mapping: Mapping{Sync: true, ValidAt: in2024.ValidAt}, want: list(`a 2024-01-01 ={"recorded_at":"x","valid_at":2020}`)},
		{
			name: "end when", file: "id,valid_at,op,gone\na,2020,D,\nb,2020,U,TRUE\nc,2020,d,false\nd,2020,U,false\n", mapping: Mapping{EndWhen: list("op=D", "gone=true")},
			want: list(`a 2020-01-01 end`, `b 2020-01-01 end`, `c 2020-01-01 end`, `d 2020-01-01 {"gone":false,"op":"U"}`),
		},
		{name: "no id", file: "code,valid_at\na,2020\n", refusal: list("stdin line 1", "--id", `"code", "valid_at"`)},
		{name: "no valid time", file: "id,day\na,2020\n", refusal: list("--valid-col", `"id", "day"`)},
		{name: "mistyped column", file: "id,day\na,2020\n", mapping: Mapping{ValidCol: "dya"}, refusal: list("--valid-col", `did you mean "day"`)},
		{name: "mistyped ignore", file: "id,valid_at,noise\na,2020,1\n", mapping: Mapping{Ignore: list("nose")}, refusal: list("--ignore", `did you mean "noise"`)},
		{name: "malformed end when", file: "id\n", mapping: Mapping{EndWhen: list("op")}, refusal: list("COL=VALUE")},
		{name: "reserved name", file: "id,valid_at,_seq\na,2020,1\n", refusal: list("--ignore _seq")},
		{name: "empty id", file: "id,valid_at\n,2020\n", refusal: list(`line 2: column "id"`, "empty")},
		{name: "all parts empty", file: "a,b,valid_at\n,,2020\n", mapping: Mapping{ID: list("a", "b")}, refusal: list("id is empty")},
		{name: "empty valid time", file: "id,valid_at\na,\n", refusal: list("line 2", "--valid-at")},
		{name: "recorded in the future", file: "id,valid_at,recorded_at\na,2030,2025\n", mapping: Mapping{Clock: stoppedAt("2024")}, refusal: list(`column "recorded_at"`, "future")},
	})
}

func TestOwnOutput(t *testing.T) {
	const rows = `{"_id":"a","_valid_at":"2020","_valid_until":"2021","_recorded_at":"2022","_ended":false,"_seq":1,"id":5,"x":null}
{"_id":"a","_valid_at":"2021","_valid_until":null,"_recorded_at":"2022","_ended":true}`
	runCases(t, []importCase{
		{name: "history", file: rows, want: list(`a 2020-01-01..2021-01-01 @2022-01-01 ={"id":5,"x":null}`, `a 2021-01-01..forever @2022-01-01 end`)},
		{name: "as a dump", file: rows, mapping: Mapping{Sync: true, ValidAt: in2024.ValidAt}, want: list(`a 2024-01-01 ={"id":5,"x":null}`, `a 2024-01-01 end`)},
		{name: "fields with default names", file: `{"_id":"a","_valid_at":"2020","valid_to":"x"}`, want: list(`a 2020-01-01 ={"valid_to":"x"}`)},
		{name: "csv", file: "_id,_valid_at,_ended,_seq,x\na,2020,false,1,\na,2021,true,2,\n", want: list(`a 2020-01-01 {"x":null}`, `a 2021-01-01 end`)},
	})
}

func TestPeriods(t *testing.T) {
	for _, open := range list("", "NULL", "infinity", "9999-12-31", "31-12-9999", "9999-12-31T23:59:59-05:00", "10000-01-01 00:59:59+01",
		"2038-01-19 03:14:07.999999", "2038-01-19 08:59:07.999999", "2106-02-07 06:28:15.999999", "2106-02-06 22:28:15.999999") {
		rows, _ := mustImport(t, piped("id,valid_at,valid_to\na,2020,"+open, Dialect{Null: list("NULL")}), Mapping{})
		wantRows(t, rows, "a 2020-01-01..forever {}")
	}
	versioned := Mapping{SystemVersioned: list("from", "to"), Clock: stoppedAt("2024")}
	runCases(t, []importCase{
		{name: "near the greatest timestamp", file: "id,valid_at,valid_to\na,2020,2038-01-19\n", want: list("a 2020-01-01..2038-01-19 {}")},
		{name: "empty period", file: "id,valid_at,valid_to\na,2020,2020\n", want: list("a 2020-01-01..2020-01-01 {}")},
		{name: "no time", file: "id,valid_at,valid_to\na,2020,9999-banana\nb,2020,9999-99-99\n", refusal: list("2 bad rows", "9999-banana", "--null 9999-banana")},
		{name: "backwards", file: "id,valid_at,valid_to\na,2020,2019\n", refusal: list(`column "valid_to"`, "before it starts")},
		{name: "left out of JSON", file: `{"id":1,"valid_at":2020}` + "\n" + `{"id":2,"valid_at":2020,"to":2021}`, mapping: Mapping{UntilCol: "to"}, want: list("1 2020-01-01..forever {}", "2 2020-01-01..2021-01-01 {}")},
		{name: "in no JSON row", file: `{"id":1,"valid_at":2020}`, mapping: Mapping{UntilCol: "to"}, refusal: list("--until-col")},
		{
			name: "system-versioned", file: "id,from,to,valid_to\na,2020,2021,x\na,2021,2021,y\na,2021,,z\n", mapping: versioned,
			want: list(`a 2020-01-01..2021-01-01 @2020-01-01 ={"valid_to":"x"}`, `a 2021-01-01..2021-01-01 @2021-01-01 ={"valid_to":"y"}`, `a 2021-01-01..forever @2021-01-01 ={"valid_to":"z"}`),
		},
		{name: "a version that ends in the future", file: "id,from,to\na,2020,2030\n", mapping: versioned, want: list("a 2020-01-01..forever @2020-01-01 ={}")},
		{name: "one column", mapping: Mapping{SystemVersioned: list("from")}, refusal: list("FROM,TO")},
	})
}

func TestTyping(t *testing.T) {
	for _, c := range []struct {
		cell    string
		accepts doc.Forms
		want    doc.Value
	}{
		{"1.10", 0, "1.10"}, {"007", 0, `"007"`}, {"NA", 0, `"NA"`}, {"tRuE", 0, "true"}, {"null", 0, `"null"`}, {" 1", 0, "1"},
		{"123", doc.FormText, `"123"`}, {"true", doc.FormText, `"true"`}, {"true", doc.FormText | doc.FormBool, "true"},
		{"007", doc.NumberForms, "7"}, {"+.50", doc.NumberForms, "0.50"}, {"-00", doc.NumberForms, "-0"}, {"7x", doc.NumberForms, `"7x"`}, {"-", doc.NumberForms, `"-"`},
		{"007", doc.NumberForms | doc.FormText, `"007"`}, {"5", doc.FormBool, "5"},
		{"[ 1 ]", doc.FormNested, "[1]"}, {"[1", doc.FormNested, `"[1"`},
	} {
		m := Mapping{ValidAt: in2024.ValidAt, Known: Known{Accepts: func(string) doc.Forms { return c.accepts }}}
		if rows, _ := mustImport(t, piped("id,x\na,"+c.cell, Dialect{}), m); rows[0].Data.Get("x") != c.want {
			t.Errorf("%q as forms %b is %s, want %s", c.cell, c.accepts, rows[0].Data.Get("x"), c.want)
		}
	}
	runCases(t, []importCase{{
		name: "text and null", file: "code,zip,n\nNA,1234,NA\n", dialect: Dialect{Text: list("ZIP"), Null: list("NA")},
		mapping: Mapping{ID: list("code"), ValidAt: in2024.ValidAt}, want: list(`NA 2024-01-01 {"code":"NA","n":null,"zip":"1234"}`),
	}})
}

func TestSeveralFiles(t *testing.T) {
	in := saved(t,
		"ID,valid_at,OWNER,Zone,city,CITY\na,2020,x,1,c,C\n",
		"",
		"title\n\nid;valid_at;valid_to;zone;area\nb;2020;2020;2;3\nb;2020;;\"2\n\";3\nc;2020;;4;5\n",
		"\n"+`{"id":"d","valid_at":"2020","ZONE":6}`)
	var done, total int64
	in.Progress = func(d, t int64) { done, total = d, t }
	rows, report := mustImport(t, in, Mapping{Known: Known{Fields: []field.Field{{Name: "owner"}, {Name: "City"}}}})
	wantRows(t, rows, `a 2020-01-01 {"CITY":"C","Zone":1,"city":"c","owner":"x"}`,
		`b 2020-01-01..2020-01-01 {"Zone":2,"area":3}`, `b 2020-01-01..forever {"Zone":2,"area":3}`, `c 2020-01-01..forever {"Zone":4,"area":5}`, `d 2020-01-01 {"ZONE":6}`)
	var origins []timeline.Origin
	for _, row := range rows {
		origins = append(origins, row.Origin)
	}
	wantEqual(t, origins, []timeline.Origin{{File: 0, Line: 2}, {File: 2, Line: 4}, {File: 2, Line: 5}, {File: 2, Line: 7}, {File: 3, Line: 2}})
	want := Report{Rows: 5, Fields: list("owner", "Zone", "city", "CITY", "area", "ZONE"), IDColumns: list("ID"), ValidColumn: "valid_at", UntilColumn: "valid_to", HasTextCells: true, MayHaveBeenCSV: true, MayKeepGuards: true}
	if !reflect.DeepEqual(report, want) {
		t.Errorf("got the report %+v, want %+v", report, want)
	}
	if done != total || total <= 0 {
		t.Errorf("progress ended at %d of %d", done, total)
	}
}

func TestBadRowsAreReportedTogether(t *testing.T) {
	var file strings.Builder
	file.WriteString("id,valid_at\n")
	for i := range 100_000 {
		if i%4000 == 0 {
			fmt.Fprintf(&file, "%d,someday\n", i)
		} else {
			fmt.Fprintf(&file, "%d,2020\n", i)
		}
	}
	_, _, err := importRows(t, piped(file.String(), Dialect{}), Mapping{})
	wantRefusal(t, err, "25 bad rows", `stdin line 2: column "valid_at": "someday"`, "line 76002:", "and 5 more")
}

func TestRowRecordedWhileThePipeIsOpen(t *testing.T) {
	var hasRead atomic.Bool
	clock := func() instant.Time {
		if hasRead.Load() {
			return mustTime("2025")
		}
		return mustTime("2024")
	}
	pipe, feed := io.Pipe()
	go func() {
		_, _ = io.WriteString(feed, "id,valid_at,recorded_at\n")
		hasRead.Store(true)
		_, err := io.WriteString(feed, "a,2020,2025\n")
		feed.CloseWithError(err)
	}()
	rows, _ := mustImport(t, Input{Files: list("-"), Stdin: pipe}, Mapping{Clock: clock})
	wantRows(t, rows, "a 2020-01-01 @2025-01-01 {}")
}

func TestInclusiveEnds(t *testing.T) {
	amsterdam, err := instant.LoadZone("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		cell, want string
		unit       instant.Unit
	}{
		{"2024-01-01", "2024-01-01T23:00:00Z", instant.InDays},
		{"31-3-2024", "2024-03-31T22:00:00Z", instant.InDays}, // of 23 hours
		{"2024-02", "2024-02-29T23:00:00Z", instant.InMonths},
		{"2024", "2024-12-31T23:00:00Z", instant.InYears},
		{"2024-01-31 23:59:59", "2024-01-31T23:00:00Z", instant.InSeconds},
		{"2024-01-31T23:59:59.997Z", "2024-02-01", instant.InSeconds},
		{"9999-12-31", "forever", instant.NoUnit},
		{"", "forever", instant.NoUnit},
	} {
		rows, _ := mustImport(t, piped("id,valid_at,valid_to\na,2024-01-01,"+c.cell, Dialect{Zone: amsterdam}), Mapping{EndsInclusive: true})
		if got := shortTime(rows[0].PeriodEnd); got != c.want || rows[0].EndUnit != c.unit {
			t.Errorf("%q ends at %s with the unit %d, want %s and %d", c.cell, got, rows[0].EndUnit, c.want, c.unit)
		}
	}
}

func TestEndsInLineBreak(t *testing.T) {
	for last, want := range map[string]bool{"id\na\n": true, "id\ra\r": true, "{\"id\":1}\n": true, gzipped(t, "id\na\n"): true, "id\na": false, `{"id":1}`: false} {
		if _, report := mustImport(t, saved(t, "id\nfirst\n", last), in2024); report.EndsInLineBreak != want {
			t.Errorf("%q: got %v", last, report.EndsInLineBreak)
		}
	}
}
