package source

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

const benchmarkCells = 2_000_000

// benchmarkTable returns a change log, header first, with extra columns of numbers.
func benchmarkTable(extra int, dateLayout, street, decimal string) [][]string {
	random := rand.New(rand.NewPCG(1, 2))
	date := func() string { return time.Unix(1.4e9+random.Int64N(3e8), 0).UTC().Format(dateLayout) }
	table := [][]string{{"id", "valid_at", "recorded_at", "owner", "street", "city", "postcode", "area", "value", "status"}}
	for i := range extra {
		table[0] = append(table[0], fmt.Sprint("measure", i))
	}
	for range benchmarkCells / len(table[0]) {
		row := []string{
			fmt.Sprintf("W%08d", random.IntN(200_000)), date(), date(), fmt.Sprint("owner-", random.IntN(120_000)),
			fmt.Sprint(street, " ", random.IntN(5000)), []string{"Utrecht", "Rotterdam", "Den Haag"}[random.IntN(3)],
			fmt.Sprintf("%dSJ", 1000+random.IntN(9000)), fmt.Sprint(random.IntN(200), decimal, random.IntN(10)),
			fmt.Sprint(1000 * random.IntN(1500)), "in use",
		}
		for range extra {
			row = append(row, fmt.Sprint(random.IntN(100_000)))
		}
		table = append(table, row)
	}
	return table
}

func joinTable(table [][]string, before, between, after string) string {
	var text strings.Builder
	for _, row := range table {
		text.WriteString(before + strings.Join(row, between) + after)
	}
	return text.String()
}

func jsonRows(table [][]string) (rows []string) {
	for _, row := range table[1:] {
		members := make([]string, len(row))
		for i, cell := range row {
			members[i] = fmt.Sprintf("%q:%q", table[0][i], cell)
		}
		rows = append(rows, "{"+strings.Join(members, ",")+"}")
	}
	return rows
}

func BenchmarkImport(b *testing.B) {
	clean := benchmarkTable(0, time.RFC3339, "Street", ".")
	for _, file := range []struct{ name, text string }{
		{"clean", joinTable(clean, "", ",", "\n")},
		{"quoted", joinTable(clean, `"`, `","`, "\"\n")},
		{"crlf", joinTable(clean, "", ",", "\r\n")},
		{"accents", joinTable(benchmarkTable(0, time.RFC3339, "Île-Aimée", "."), "", ",", "\n")},
		{"semicolons", joinTable(benchmarkTable(0, time.RFC3339, "Street", ","), "", ";", "\n")},
		{"spreadsheet", "\ufeffReport\r\n" + joinTable(benchmarkTable(0, "2-1-2006 15:04:05", "Straße", ","), "", ";", ";\r\n")},
		{"wide", joinTable(benchmarkTable(490, time.RFC3339, "Street", "."), "", ",", "\n")},
		{"jsonl", strings.Join(jsonRows(clean), "\n")},
		{"array", "[" + strings.Join(jsonRows(clean), ",\n") + "]"},
	} {
		b.Run(file.name, func(b *testing.B) {
			in := saved(b, file.text)
			b.SetBytes(int64(len(file.text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Import(b.Context(), in, Mapping{}, calling(func([]Row) error { return nil })); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
