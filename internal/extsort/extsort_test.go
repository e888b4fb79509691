package extsort

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestSortsStablyInMemoryAndOnDisk(t *testing.T) {
	type record struct{ key, value string }
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	for _, budget := range []int{DefaultBudget, 300 << 10, 1 << 10} {
		rng := rand.New(rand.NewPCG(uint64(budget), 0))
		sorter := Sorter{Budget: budget}
		var want []record
		for i := range 20_000 {
			key := []byte(strings.Repeat("shared ", rng.IntN(4)))
			for range rng.IntN(10) {
				key = append(key, "\x00\x01a\xff"[rng.IntN(4)])
			}
			want = append(want, record{string(key), fmt.Sprint(i)})
			if err := sorter.Add(key, []byte(want[i].value)); err != nil {
				t.Fatal(err)
			}
		}
		slices.SortStableFunc(want, func(a, b record) int { return strings.Compare(a.key, b.key) })
		for pass := range 2 {
			var got []record
			err := sorter.Each(func(key, value string) error {
				got = append(got, record{key, value})
				return nil
			})
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("budget %d, pass %d: the records are out of order (%v)", budget, pass, err)
			}
		}
		if spilled := len(sorter.runs.list) > 1; spilled != (budget < DefaultBudget) {
			t.Errorf("budget %d: %d runs", budget, len(sorter.runs.list))
		}
		sorter.Close()
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

// Only blocks of full size are used again, which takes runs of many megabytes.
func TestLaterRunsReuseMemoryWithoutHarm(t *testing.T) {
	const records, valueSize = 2000, 64 << 10
	sorter := Sorter{Budget: 5 * blockSize}
	defer sorter.Close()
	for i := range records {
		key := fmt.Appendf(nil, "%08d", i*7%records)
		if err := sorter.Add(key, bytes.Repeat(key, valueSize/len(key))); err != nil {
			t.Fatal(err)
		}
	}
	next := 0
	err := sorter.Each(func(key, value string) error {
		if want := fmt.Sprintf("%08d", next); key != want || value != strings.Repeat(want, valueSize/len(want)) {
			return fmt.Errorf("record %d has the key %s and the value %.16s", next, key, value)
		}
		next++
		return nil
	})
	if err != nil || next != records {
		t.Errorf("after %d of %d records: %v", next, records, err)
	}
}
