package columnar_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"asof/internal/columnar"
	"asof/internal/doc"
	"asof/internal/instant"
)

// BenchmarkWrite writes 1.8 million rows of a property register.
func BenchmarkWrite(b *testing.B) {
	const batches, batchSize = 90, 20_000
	columns := []columnar.Column{
		{Name: "id", Type: columnar.Text}, {Name: "owner", Type: columnar.Text}, {Name: "city", Type: columnar.Text},
		{Name: "value", Type: columnar.Int}, {Name: "valid_at", Type: columnar.Instant},
	}
	all := slices.Repeat([]batch{properties(batchSize)}, batches)
	var out counter
	for b.Loop() {
		out = 0
		if err := write(&out, columns, all...); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(out)/(batches*batchSize), "bytes/row")
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func properties(n int) batch {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make(batch, n)
	for i := range rows {
		cells := row(doc.Text(fmt.Sprintf("P%07d", i/10)), doc.Text(fmt.Sprint("owner-", random.IntN(100_000))),
			doc.Text([]string{"Utrecht", "Delft", "Zwolle"}[random.IntN(3)]), doc.Int(1000*random.IntN(900)))
		rows[i] = append(cells, cell{Column: len(cells), Time: instant.FromUnixMicro(random.Int64N(1e9) * instant.Second)})
	}
	return rows
}
