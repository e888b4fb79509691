package listing

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestLargeBatchKeepsEachRowWithItsKey(t *testing.T) {
	const rowSize = 100_000
	var rows []Row
	var want []string
	for i := 3 * chunkSize / rowSize; i > 0; i-- {
		id := fmt.Sprintf("%04d", i)
		rows, want = append(rows, Row{ID: id}), append(want, id)
	}
	slices.Reverse(want)
	padding := strings.Repeat(" ", rowSize)
	padded := Encoding{
		Key: func(dst []byte, r *Row) ([]byte, bool) { return append(dst, r.ID...), true },
		NewEncoder: func() func([]byte, *Row) []byte {
			return func(dst []byte, r *Row) []byte { return append(dst, r.ID+padding...) }
		},
	}
	var got []string
	read, err := new(Table).Sorted(t.Context(), Fixed(rows), padded, func(encoded string) error {
		got = append(got, strings.TrimSuffix(encoded, padding))
		return nil
	})
	if err != nil || read != int64(len(rows)) || !slices.Equal(got, want) {
		t.Errorf("read %d of %d rows, with error %v, and got %.4q", read, len(rows), err, got)
	}
}
