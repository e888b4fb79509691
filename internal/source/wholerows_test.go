package source

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheEndOfAChunkShowsWhereItsRowsEnd(t *testing.T) {
	pieces := []string{`"`, `""`, `,"`, `",`, ",", "\n", "\r\n", " ", "a", strings.Repeat("b", 300)}
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		some := make([]string, 4)
		for i := range some {
			some[i] = pieces[rng.IntN(len(pieces))]
		}
		var text strings.Builder
		for text.Len() < 3000 {
			if rng.IntN(20) == 0 {
				text.WriteString(pieces[rng.IntN(len(pieces))])
			}
			text.WriteString(some[rng.IntN(len(some))])
		}
		s, lines := csvSyntax{separator: ',', padded: seed%2 == 0}, text.String()+"\n"
		want := 0
		for rows, r := s.newSplitter(lines, 1), new(record); rows.at < len(lines); rows.at = want {
			if _ = rows.split(r); rows.at == len(lines) { // in a quote that is never closed
				break
			}
			want = rows.after(rows.at)
		}
		if got := s.wholeRows(lines, false); got != want {
			t.Fatalf("seed %d: the rows end at %d, want %d", seed, got, want)
		}
	}
}
