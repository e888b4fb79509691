package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

func mustTime(text string) instant.Time {
	t, err := instant.UTC.Parse(text)
	if err != nil {
		panic(err)
	}
	return t
}

func stoppedAt(text string) instant.Clock {
	return func() instant.Time { return mustTime(text) }
}

func shortTime(t instant.Time) string { return strings.TrimSuffix(t.String(), "T00:00:00Z") }

// describeRow writes a row as `id valid[..until] [@recorded] [=]data`, where =
// marks a replace.
func describeRow(r Row) string {
	text := r.ID + " " + shortTime(r.Valid)
	if r.PeriodEnd != instant.None {
		text += ".." + shortTime(r.PeriodEnd)
	}
	if r.Recorded != instant.None {
		text += " @" + shortTime(r.Recorded)
	}
	switch r.Kind {
	case timeline.End:
		return text + " end" + string(r.Data.JSON())
	case timeline.Replace:
		return text + " =" + string(r.Data.JSON())
	}
	return text + " " + string(r.Data.JSON())
}

func piped(text string, d Dialect) Input {
	return Input{Files: []string{"-"}, Stdin: strings.NewReader(text), Dialect: d}
}

func saved(t testing.TB, texts ...string) Input {
	t.Helper()
	var in Input
	folder := t.TempDir()
	for i, text := range texts {
		path := filepath.Join(folder, fmt.Sprintf("file%d", i+1))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		in.Files = append(in.Files, path)
	}
	return in
}

func importRows(t testing.TB, in Input, m Mapping) (rows []Row, report Report, err error) {
	t.Helper()
	add := func(batch []Row) error {
		for _, row := range batch {
			row.ID, row.Data.Values = strings.Clone(row.ID), strings.Clone(row.Data.Values)
			rows = append(rows, row)
		}
		return nil
	}
	report, err = Import(t.Context(), in, m, Sink[Row]{add, func() { rows = nil }})
	return rows, report, err
}

func mustImport(t testing.TB, in Input, m Mapping) ([]Row, Report) {
	t.Helper()
	rows, report, err := importRows(t, in, m)
	if err != nil {
		t.Fatal(err)
	}
	return rows, report
}

func wantRows(t testing.TB, rows []Row, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, describeRow(row))
	}
	wantEqual(t, got, want)
}

func wantEqual[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// wantRefusal checks that err is bad input, and that it or its hints say all the parts.
func wantRefusal(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != fault.Invalid {
		t.Fatalf("got the error %v, want bad input that says %q", err, parts)
	}
	said := strings.Join(append(fault.Hints(err), err.Error()), "\n")
	for _, part := range parts {
		if !strings.Contains(said, part) {
			t.Errorf("the error does not say %q:\n%s", part, said)
		}
	}
}

// importCase is a file, with either its rows or what its refusal says.
type importCase struct {
	name, file    string
	dialect       Dialect
	mapping       Mapping
	want, refusal []string
}

func runCases(t *testing.T, cases []importCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			rows, _, err := importRows(t, piped(c.file, c.dialect), c.mapping)
			if c.refusal != nil {
				wantRefusal(t, err, c.refusal...)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			wantRows(t, rows, c.want...)
		})
	}
}

func list(items ...string) []string { return items }

// in2024 gives rows without a valid time one.
var in2024 = Mapping{ValidAt: mustTime("2024")}

// calling returns a sink that keeps nothing.
func calling[T any](add func([]T) error) Sink[T] { return Sink[T]{add, func() {}} }
