package bulk

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWordsFindWhatALoopFinds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	bytes := []byte{0, 1, 0x1f, ' ', '!', '"', '#', 0x7f, 0x80, 0x9f, 0xa2, 0xff}
	for range 20_000 {
		text := make([]byte, 8+rng.IntN(20))
		for i := range text {
			text[i] = bytes[rng.IntN(len(bytes))]
		}
		c, at := bytes[rng.IntN(len(bytes))], rng.IntN(len(text)+1)
		if got, want := IndexNear(View(text), at, c), at+strings.IndexByte(string(text[at:])+string([]byte{c}), c); got != want {
			t.Fatalf("%q from %d in %q: got %d, want %d", c, at, text, got, want)
		}
		want := slices.IndexFunc(append(text[:8:8], 0), func(b byte) bool { return b < ' ' })
		if got := WordAt(View(text), 0).Below(' ').First(); got != want {
			t.Fatalf("the first control character in %q: got %d, want %d", text[:8], got, want)
		}
	}
}

func TestCountWhileFindsEveryPrefix(t *testing.T) {
	for n := range 100 {
		for want := range n + 1 {
			got := CountWhile(n, func(i int) bool {
				if i < 0 || i >= n {
					t.Fatalf("asked about %d of %d", i, n)
				}
				return i < want
			})
			if got != want {
				t.Fatalf("counted %d of %d, want %d", got, n, want)
			}
		}
	}
}
