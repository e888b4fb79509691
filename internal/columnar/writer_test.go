package columnar_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"asof/internal/columnar"
	"asof/internal/doc"
	"asof/internal/instant"
)

// cell has a value, or else a time.
type cell struct {
	Column int
	Value  doc.Value
	Time   instant.Time
}

// row returns the cells for JSON values, of which those that are "" are left out.
func row(values ...doc.Value) []cell {
	var cells []cell
	for i, value := range values {
		if value != doc.Missing {
			cells = append(cells, cell{Column: i, Value: value})
		}
	}
	return cells
}

type batch = [][]cell

func write(out io.Writer, columns []columnar.Column, batches ...batch) error {
	w := columnar.NewWriter(out, columns)
	for _, rows := range batches {
		b := w.NewBatch()
		for _, cells := range rows {
			for _, c := range cells {
				b.SetTime(c.Column, c.Time)
				if err := b.Set(c.Column, c.Value); err != nil {
					return err
				}
			}
			b.EndRow()
		}
		if err := w.Write(b); err != nil {
			return err
		}
	}
	return w.Close()
}

// export writes a file and opens it with parquet-go's reader.
func export(t *testing.T, columns []columnar.Column, batches ...batch) *parquet.File {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, columns, batches...); err != nil {
		t.Fatal(err)
	}
	return open(t, out.Bytes())
}

func open(t *testing.T, content []byte) *parquet.File {
	t.Helper()
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// rows returns the rows of a file, with | between the values.
func rows(t *testing.T, file *parquet.File) []string {
	t.Helper()
	var lines []string
	_, err := parquet.CopyRows(parquet.RowWriterFunc(func(rows []parquet.Row) (int, error) {
		for _, row := range rows {
			var cells []string
			for _, value := range row {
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
	{Name: "text", Type: columnar.Text}, {Name: "bool", Type: columnar.Bool}, {Name: "int", Type: columnar.Int},
	{Name: "float", Type: columnar.Float}, {Name: "json.x", Type: columnar.JSON}, {Name: "time", Type: columnar.Instant},
}

func at(t instant.Time) []cell { return []cell{{Column: 5, Time: t}} }

func TestEmptyFileHasTheSchema(t *testing.T) {
	file := export(t, allTypes, nil)
	var got []string
	for _, f := range file.Schema().Fields() {
		got = append(got, f.Name()+" "+f.Type().String())
		if !f.Optional() {
			t.Errorf("%s is not optional", f.Name())
		}
	}
	expect(t, got, "text STRING", "bool BOOLEAN", "int INT(64,true)", "float DOUBLE", "json.x JSON", "time TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)")
	expect(t, rows(t, file))
}

func TestValuesComeBack(t *testing.T) {
	full := row(`"Zoë \"Z\"\n"`, `true`, `-9223372036854775808`, `1.10`, `{"x":7}`)
	file := export(t, allTypes,
		batch{full, row(`""`, `false`, `null`, `3`, `"3"`), row("", "", "", "", `null`), nil},
		batch{at(instant.First), at(instant.Last), at(instant.None), at(instant.Forever), full})

	const values = "Zoë \"Z\"\n|true|-9223372036854775808|1.1|{\"x\":7}|-"
	const nulls = "-|-|-|-|-|"
	expect(t, rows(t, file),
		values, `|false|-|3|"3"|-`, nulls+"-", nulls+"-",
		nulls+"-62135596800000000", nulls+"253402300799999999", nulls+"-", nulls+"-", values)
}

func TestRandomRowsSpanPagesAndRowGroups(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var choices batch
	var spelled []string
	for range 100 {
		b := []doc.Value{doc.True, doc.False, doc.Null}[random.IntN(3)]
		n := []doc.Value{doc.Int(random.Int64()), doc.Null}[random.IntN(2)]
		choices = append(choices, row(b, n))
		spelled = append(spelled, strings.ReplaceAll(string(b+"|"+n), "null", "-"))
	}
	var batches []batch
	var want []string
	for _, size := range []int{1, 7, 8, 9, 0, 150_000, 99_975, 1_003} {
		b, choice := make(batch, size), 0
		for i := range b {
			if random.IntN(4) == 0 {
				choice = random.IntN(len(choices))
			}
			b[i], want = choices[choice], append(want, spelled[choice])
		}
		batches = append(batches, b)
	}
	file := export(t, allTypes[1:3], batches...)
	expect(t, rows(t, file), want...)
	if groups := file.RowGroups(); len(groups) != 2 || groups[0].NumRows() != 250_000 {
		t.Errorf("got %d row groups, the first of %d rows", len(groups), groups[0].NumRows())
	}
}

func TestBytesDoNotDependOnTheBatches(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	texts := []doc.Value{doc.Null, `""`, `"a"`, `"b"`, doc.Text(strings.Repeat("x", 300))}
	all := make(batch, 260_000)
	for i := range all {
		all[i] = row(texts[random.IntN(len(texts))], "", doc.Int(random.IntN(3)))
	}
	var whole bytes.Buffer
	if err := write(&whole, allTypes, all); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{97, 60_001} {
		var cut bytes.Buffer
		if err := write(&cut, allTypes, slices.Collect(slices.Chunk(all, size))...); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(cut.Bytes(), whole.Bytes()) {
			t.Errorf("batches of %d rows give other bytes", size)
		}
	}
}

// statistics describes each column of the first row group.
func statistics(file *parquet.File) []string {
	var lines []string
	for _, c := range file.RowGroups()[0].ColumnChunks() {
		chunk := c.(*parquet.FileColumnChunk)
		least, greatest, _ := chunk.Bounds()
		lines = append(lines, fmt.Sprintf("%s..%s, %d null", spell(least), spell(greatest), chunk.NullCount()))
	}
	return lines
}

func TestStatisticsCoverAllBatches(t *testing.T) {
	file := export(t, allTypes,
		batch{row(`"é"`, `true`, `5`, `-1`), row(`""`, `true`, `-7`, `2.5`)},
		batch{row(`"z"`, "", `6`, "", `[]`)})
	expect(t, statistics(file),
		"..é, 0 null", "true..true, 1 null", "-7..6, 0 null", "-1..2.5, 1 null", "[]..[], 2 null", "-..-, 3 null")
}

func TestLongTextsHaveShortBounds(t *testing.T) {
	const last = "\U0010FFFF"
	x := strings.Repeat("x", 255)
	for text, want := range map[string]string{
		x + "y":               x + "y.." + x + "y",
		x + "yz":              x + "y.." + x + "y" + last,
		x + "éz":              x + "é.." + x + "é" + last,
		x + "y" + last + "zz": x + "y" + last + ".." + x + "y" + last + last,
	} {
		expect(t, statistics(export(t, allTypes[:1], batch{row(doc.Text(text))})), want+", 0 null")
	}
}

func TestLargeValuesGetPagesOfTheirOwn(t *testing.T) {
	text := strings.Repeat("x", doc.MaxSize-20)
	file := export(t, allTypes[:1], batch{row(doc.Text(text)), row(doc.Text(text))})
	expect(t, rows(t, file), text, text)

	page, err := file.RowGroups()[0].ColumnChunks()[0].Pages().ReadPage()
	if err != nil || page.NumRows() != 1 {
		t.Errorf("the first page is not one row: %v", err)
	}
}

func TestNamesDifferByMoreThanCase(t *testing.T) {
	var columns []columnar.Column
	for _, name := range []string{"name", "Name", "name_2", "NAME", "é", "É"} {
		columns = append(columns, columnar.Column{Name: name, Type: columnar.Int})
	}
	file := export(t, columns, batch{row(`1`, `2`, `3`, "", "", `4`)})
	expect(t, slices.Concat(file.Schema().Columns()...), "name", "Name_3", "name_2", "NAME_4", "é", "É_2")
	expect(t, rows(t, file), "1|2|3|-|-|4")
}

func TestValuesOfAnotherTypeAreRefused(t *testing.T) {
	for _, c := range []cell{
		{Column: 0, Value: `true`}, {Column: 1, Value: `"true"`}, {Column: 2, Value: `1.5`},
		{Column: 3, Value: `"1"`}, {Column: 3, Value: `1e999`}, {Column: 5, Value: `1`}, {Column: 5, Value: `"2024-03-01"`},
	} {
		if err := write(io.Discard, allTypes, batch{{c}}); err == nil {
			t.Errorf("%s was written as %s", c.Value, allTypes[c.Column].Name)
		}
	}
}

func TestWriteErrorsAreReported(t *testing.T) {
	r, w := io.Pipe()
	full := errors.New("the disk is full")
	r.CloseWithError(full)
	if err := write(w, allTypes, batch{row(`"a"`)}); !errors.Is(err, full) {
		t.Errorf("got %v, want %v", err, full)
	}
}

func TestRepeatGivesWhatAnEarlierRowHad(t *testing.T) {
	var out bytes.Buffer
	w := columnar.NewWriter(&out, []columnar.Column{{Name: "n", Type: columnar.Int}})
	b := w.NewBatch()
	for _, value := range []doc.Value{"1", doc.Null, "2", doc.Null, "3"} {
		if err := b.Set(0, value); err != nil {
			t.Fatal(err)
		}
		b.EndRow()
	}
	for _, earlier := range []int{2, 1, 0, 3, 4, 5} {
		b.Repeat(0, earlier)
		b.EndRow()
	}
	err := b.Set(0, "3") // which was the last to be set, but is not the last entry
	b.EndRow()
	if err := errors.Join(err, w.Write(b), w.Close()); err != nil {
		t.Fatal(err)
	}
	expect(t, rows(t, open(t, out.Bytes())), "1", "-", "2", "-", "3", "2", "-", "1", "-", "3", "2", "3")
}
