package columnar_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"

	"asof/internal/columnar"
	"asof/internal/doc"
	"asof/internal/instant"
)

const boxColumns = 7

func column(path string, typ doc.ColumnType) columnar.Column {
	return columnar.Column{Name: path, Path: strings.Split(path, "."), Type: typ}
}

// span returns a span that starts at 1, 2 and 3 microseconds into 1970, and never ends.
func span(t testing.TB, id, state string) columnar.Span {
	t.Helper()
	value, err := doc.Parse(state)
	if err != nil {
		t.Fatal(err)
	}
	return columnar.Span{
		ID: id, State: value.Object(),
		Valid: instant.FromUnixMicro(1), ValidUntil: instant.Forever,
		Recorded: instant.FromUnixMicro(2), RecordedUntil: instant.Forever,
		Projected: instant.FromUnixMicro(3), ProjectedUntil: instant.Forever,
	}
}

// write encodes all the batches at once, and writes them in order.
func write(out io.Writer, columns []columnar.Column, batches ...[]columnar.Span) error {
	w, err := columnar.NewWriter(out, columns)
	if err != nil {
		return err
	}
	encoded, errs := make([]*columnar.Batch, len(batches)), make([]error, len(batches))
	var encoding sync.WaitGroup
	for i, spans := range batches {
		encoding.Go(func() { encoded[i], errs[i] = w.Encode(spans) })
	}
	encoding.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for _, b := range encoded {
		if err := w.Write(b); err != nil {
			return err
		}
	}
	return w.Close()
}

// export writes a file and opens it with parquet-go's reader.
func export(t *testing.T, columns []columnar.Column, batches ...[]columnar.Span) *parquet.File {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, columns, batches...); err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// rows returns the rows of a file from a column on, with | between the values.
func rows(t *testing.T, file *parquet.File, from int) []string {
	t.Helper()
	var lines []string
	_, err := parquet.CopyRows(parquet.RowWriterFunc(func(rows []parquet.Row) (int, error) {
		for _, row := range rows {
			var cells []string
			for _, value := range row[from:] {
				cells = append(cells, spell(value))
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		return len(rows), nil
	}), parquet.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func spell(v parquet.Value) string {
	switch {
	case v.IsNull():
		return "-"
	case v.Kind() == parquet.Double:
		return fmt.Sprint(v.Double())
	}
	return v.String()
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("line %d: got %.200q, want %.200q", i, got[i], want[i])
		}
	}
}

var allTypes = []columnar.Column{
	column("text", doc.ColumnText), column("bool", doc.ColumnBool), column("int", doc.ColumnInt),
	column("float", doc.ColumnFloat), column("json", doc.ColumnJSON), column("json.x", doc.ColumnInt),
}

func TestEmptyFileHasTheSchema(t *testing.T) {
	file := export(t, allTypes, nil)
	var got []string
	for _, f := range file.Schema().Fields() {
		got = append(got, f.Name()+" "+f.Type().String())
		if !f.Optional() {
			t.Errorf("%s is not optional", f.Name())
		}
	}
	const timestamp = " TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)"
	expect(t, got, "_id STRING",
		"_valid_at"+timestamp, "_valid_until"+timestamp, "_recorded_at"+timestamp, "_recorded_until"+timestamp,
		"_projected_at"+timestamp, "_projected_until"+timestamp,
		"text STRING", "bool BOOLEAN", "int INT64", "float DOUBLE", "json JSON", "json.x INT64")
	expect(t, rows(t, file, 0))
}

func TestValuesComeBack(t *testing.T) {
	full := span(t, "a", `{"text":"Zoë \"Z\"\n","bool":true,"int":-9223372036854775808,"float":1.10,"json":{"x":7},"other":1}`)
	closed := full
	closed.Valid, closed.ValidUntil = instant.First, instant.Last
	closed.RecordedUntil, closed.ProjectedUntil = instant.FromUnixMicro(4), instant.FromUnixMicro(5)
	file := export(t, allTypes, []columnar.Span{
		full, closed,
		span(t, "b", `{"text":"","bool":false,"int":null,"float":3,"json":"3"}`),
		span(t, "c", `{"json":null}`),
		span(t, "d", `null`),
	}, []columnar.Span{full})

	const values = "|Zoë \"Z\"\n|true|-9223372036854775808|1.1|{\"x\":7}|7"
	expect(t, rows(t, file, 0),
		"a|1|-|2|-|3|-"+values,
		"a|-62135596800000000|253402300799999999|2|4|3|5"+values,
		`b|1|-|2|-|3|-||false|-|3|"3"|-`,
		"c|1|-|2|-|3|-|-|-|-|-|-|-",
		"d|1|-|2|-|3|-|-|-|-|-|-|-",
		"a|1|-|2|-|3|-"+values)
}

func TestRandomRowsSpanPagesAndRowGroups(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var choices []columnar.Span
	var spelled []string
	for range 100 {
		b, n := []string{"true", "false", "null"}[random.IntN(3)], random.Int64()
		state, want := fmt.Sprintf(`{"bool":%s}`, b), b+"|null"
		if random.IntN(2) == 0 {
			state, want = fmt.Sprintf(`{"a":0,"bool":%s,"int":%d}`, b, n), fmt.Sprint(b, "|", n)
		}
		choices, spelled = append(choices, span(t, "id", state)), append(spelled, strings.ReplaceAll(want, "null", "-"))
	}
	var batches [][]columnar.Span
	var want []string
	for _, size := range []int{1, 7, 8, 9, 0, 150_000, 99_975, 1_003} {
		batch, choice := make([]columnar.Span, size), 0
		for i := range batch {
			if random.IntN(4) == 0 {
				choice = random.IntN(len(choices))
			}
			batch[i], want = choices[choice], append(want, spelled[choice])
		}
		batches = append(batches, batch)
	}
	file := export(t, allTypes[1:3], batches...)
	expect(t, rows(t, file, boxColumns), want...)
	if groups := file.RowGroups(); len(groups) != 2 || groups[0].NumRows() != 250_000 {
		t.Errorf("got %d row groups, the first of %d rows", len(groups), groups[0].NumRows())
	}
}

func TestStatisticsCoverAllPages(t *testing.T) {
	columns := append(slices.Clone(allTypes), column("long", doc.ColumnText))
	file := export(t, columns,
		[]columnar.Span{
			span(t, "m", `{"text":"é","bool":true,"int":5,"float":0,"long":"a"}`),
			span(t, "z", `{"text":"","bool":true,"int":-7,"float":2.5}`),
		},
		[]columnar.Span{span(t, "b", `{"text":"z","int":6,"json":[],"long":"`+strings.Repeat("z", 300)+`"}`)})

	var got []string
	for _, c := range file.RowGroups()[0].ColumnChunks() {
		chunk := c.(*parquet.FileColumnChunk)
		least, greatest, _ := chunk.Bounds()
		got = append(got, fmt.Sprintf("%s..%s, %d null", spell(least), spell(greatest), chunk.NullCount()))
	}
	expect(t, got[:3], "b..z, 0 null", "1..1, 0 null", "-..-, 3 null")
	expect(t, got[boxColumns:],
		"..é, 0 null", "true..true, 1 null", "-7..6, 0 null", "-0..2.5, 1 null", "[]..[], 2 null",
		"-..-, 3 null", "-..-, 1 null")
}

func TestLargeValuesGetPagesOfTheirOwn(t *testing.T) {
	text := strings.Repeat("x", doc.MaxSize-20)
	large := span(t, strings.Repeat("i", 20), `{"text":"`+text+`"}`)
	file := export(t, allTypes[:1], []columnar.Span{large, large})
	expect(t, rows(t, file, boxColumns), text, text)

	page, err := file.RowGroups()[0].ColumnChunks()[boxColumns].Pages().ReadPage()
	if err != nil || page.NumRows() != 1 {
		t.Errorf("the first page is not one row: %v", err)
	}
}

func TestNamesDifferByMoreThanCase(t *testing.T) {
	var columns []columnar.Column
	for _, name := range []string{"name", "Name", "name_2", "NAME", "_ID", "é", "É"} {
		columns = append(columns, column(name, doc.ColumnInt))
	}
	w, err := columnar.NewWriter(io.Discard, columns)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, w.Names(), "name", "Name_3", "name_2", "NAME_4", "_ID_2", "é", "É_2")

	file := export(t, columns, []columnar.Span{span(t, "a", `{"name":1,"Name":2,"name_2":3,"É":4}`)})
	expect(t, slices.Concat(file.Schema().Columns()[boxColumns:]...), w.Names()...)
	expect(t, rows(t, file, boxColumns), "1|2|3|-|-|-|4")
}

func TestValuesOfAnotherTypeAreRefused(t *testing.T) {
	for _, state := range []string{`{"text":1}`, `{"bool":"true"}`, `{"int":1.5}`, `{"float":"1"}`, `{"float":1e999}`} {
		if err := write(io.Discard, allTypes, []columnar.Span{span(t, "a", state)}); err == nil {
			t.Errorf("%s was written", state)
		}
	}
}

func TestUnusableColumnsAreRefused(t *testing.T) {
	for _, c := range []columnar.Column{{Name: "no path"}, column("no type", math.MaxUint8)} {
		if _, err := columnar.NewWriter(io.Discard, []columnar.Column{c}); err == nil {
			t.Errorf("a column with %s was accepted", c.Name)
		}
	}
}

func TestWriteErrorsAreReported(t *testing.T) {
	r, w := io.Pipe()
	full := errors.New("the disk is full")
	r.CloseWithError(full)
	if err := write(w, allTypes, []columnar.Span{span(t, "a", `{}`)}); !errors.Is(err, full) {
		t.Errorf("got %v, want %v", err, full)
	}
}
