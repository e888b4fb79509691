package bulk

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortByAgreesWithTheLibrary(t *testing.T) {
	type element struct{ key, tie int64 }
	compare := func(a, b element) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.tie, b.tie)) }
	random := rand.New(rand.NewPCG(1, 2))
	for name, key := range map[string]func(i int) int64{
		"any":      func(int) int64 { return int64(random.Uint64()) },
		"few":      func(int) int64 { return random.Int64N(7) - 3 },
		"equal":    func(int) int64 { return 5 },
		"rising":   func(i int) int64 { return int64(i / 3) },
		"falling":  func(i int) int64 { return int64(-i) << 20 },
		"extremes": func(i int) int64 { return []int64{math.MaxInt64, 0, math.MinInt64}[i%3] },
	} {
		for _, length := range []int{0, 1, 100, 101, 3000} {
			list := make([]element, length)
			for i := range list {
				list[i] = element{key(i), random.Int64()}
			}
			want := slices.SortedFunc(slices.Values(list), compare)
			if SortBy(list, func(e element) int64 { return e.key }, compare); !slices.Equal(list, want) {
				t.Errorf("%d keys that are %s come out in another order", length, name)
			}
		}
	}
}
