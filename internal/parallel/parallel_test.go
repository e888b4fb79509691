package parallel

import (
	"errors"
	"fmt"
	"runtime"
	"testing"
)

func TestKeepsOrderAndStopsAtTheFirstError(t *testing.T) {
	const firstBad = 700
	consumed := 0
	err := Pipeline[int, int]{
		Produce: func(emit func(int) error) error {
			for n := 0; ; n++ { // only an error ends it
				if err := emit(n); err != nil {
					return err
				}
			}
		},
		NewWorker: func() func(int) (int, error) {
			return func(n int) (int, error) {
				for range n % 5 {
					runtime.Gosched()
				}
				if n >= firstBad {
					return 0, fmt.Errorf("bad %d", n)
				}
				return n * n, nil
			}
		},
		Consume: func(square int) error {
			if square != consumed*consumed {
				t.Fatalf("result %d is %d", consumed, square)
			}
			consumed++
			return nil
		},
	}.Run(t.Context())
	if consumed != firstBad || err == nil || err.Error() != "bad 700" {
		t.Errorf("consumed %d, and got %v", consumed, err)
	}
}

func TestReportsTheProducersErrorAfterItsBatches(t *testing.T) {
	broken, consumed := errors.New("broken"), 0
	err := Pipeline[int, int]{
		Produce:   func(emit func(int) error) error { return errors.Join(emit(1), emit(2), broken) },
		NewWorker: func() func(int) (int, error) { return func(n int) (int, error) { return n, nil } },
		Consume: func(n int) error {
			consumed += n
			return nil
		},
	}.Run(t.Context())
	if consumed != 3 || !errors.Is(err, broken) {
		t.Errorf("consumed %d, and got %v", consumed, err)
	}
}
