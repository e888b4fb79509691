package pack

import (
	"fmt"
	"testing"
)

func TestEightDigitsAreThoseOfTheLibrary(t *testing.T) {
	for half := range uint64(10_000) { // the two halves do not affect each other
		n := half*10_000 + (9_999 - half)
		text := string(appendEightDigits(nil, n))
		if back, ok := eightDigits(text); text != fmt.Sprintf("%08d", n) || !ok || uint64(back) != n {
			t.Fatalf("%d is written as %q, and read back as %d", n, text, back)
		}
	}
}
