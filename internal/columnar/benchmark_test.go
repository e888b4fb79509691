package columnar_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"asof/internal/columnar"
	"asof/internal/doc"
	"asof/internal/instant"
)

// BenchmarkExport writes 1.8 million spans of a property register, on one core.
func BenchmarkExport(b *testing.B) {
	const batches, batchSize = 90, 20_000
	columns := []columnar.Column{
		column("owner", doc.ColumnText), column("value", doc.ColumnInt), column("status", doc.ColumnText),
		column("street", doc.ColumnText), column("postcode", doc.ColumnText), column("city", doc.ColumnText),
		column("area", doc.ColumnInt),
	}
	spans := properties(b, batchSize)
	var out counter
	for b.Loop() {
		out = 0
		w, err := columnar.NewWriter(&out, columns)
		for i := 0; i < batches && err == nil; i++ {
			var batch *columnar.Batch
			if batch, err = w.Encode(spans); err == nil {
				err = w.Write(batch)
			}
		}
		if err != nil || w.Close() != nil {
			b.Fatal("the export failed: ", err)
		}
	}
	b.ReportMetric(float64(out)/(batches*batchSize), "bytes/span")
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// properties returns spans in pairs: a state while it was the latest, and after.
func properties(b *testing.B, n int) []columnar.Span {
	random := rand.New(rand.NewPCG(1, 2))
	var spans []columnar.Span
	for len(spans) < n {
		id := fmt.Sprintf("P%07d", len(spans))
		address := fmt.Sprintf(`"area":%d,"city":%q,"postcode":"%dSJ","street":"Street %d %d"`, random.IntN(300),
			[]string{"Utrecht", "Delft", "Zwolle"}[random.IntN(3)], random.IntN(9999), random.IntN(500), random.IntN(200))
		at := instant.Of(time.Date(2015, 1, 1, 0, 0, 0, 0, time.UTC))
		for range 5 {
			open := span(b, id, fmt.Sprintf(`{%s,"owner":"owner-%d","status":%q,"value":%d}`, address,
				random.IntN(100_000), []string{"appealed", "final"}[random.IntN(2)], 1000*random.IntN(900)))
			next := at + instant.Time(random.IntN(30_000_000))*instant.Second
			open.Valid, open.Recorded, open.RecordedUntil = at, at+instant.Day, next+instant.Day
			closed := open
			closed.ValidUntil, closed.Recorded, closed.RecordedUntil = next, open.RecordedUntil, instant.Forever
			spans, at = append(spans, open, closed), next
		}
	}
	return spans
}
