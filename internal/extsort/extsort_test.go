package extsort

import (
	"bytes"
	"errors"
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
		for pass, each := range []func(func(key, value string) error) error{sorter.Each, sorter.Each, sorter.Drain} {
			var got []record
			err := each(func(key, value string) error {
				got = append(got, record{key, value})
				return nil
			})
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("budget %d, pass %d: the records are out of order (%v)", budget, pass, err)
			}
		}
		if spilled := len(sorter.runs) > 1; spilled != (budget < DefaultBudget) {
			t.Errorf("budget %d: %d runs", budget, len(sorter.runs))
		}
		if err := sorter.Each(func(_, _ string) error { return nil }); !errors.Is(err, errDrained) {
			t.Errorf("budget %d: a pass after the last gave %v", budget, err)
		}
		sorter.Close()
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestRunsSpanBlocksAndFrames(t *testing.T) {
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

func TestDrainGivesRoomBackAsItGoes(t *testing.T) {
	const records, valueSize = 4000, 16 << 10
	sorter := Sorter{Budget: 4 * blockSize}
	defer sorter.Close()
	for i := range records {
		if err := sorter.Add(fmt.Appendf(nil, "%08d", i*7%records), make([]byte, valueSize)); err != nil {
			t.Fatal(err)
		}
	}
	unread := int64(records)
	err := sorter.Drain(func(_, _ string) error {
		unread--
		var held int64
		for _, r := range sorter.runs {
			info, err := r.file.Stat()
			if err != nil {
				return err
			}
			held += info.Size()
		}
		slack := int64(len(sorter.runs)) * (freeEvery + 1) * (frameSize + valueSize)
		if held > unread*valueSize+slack || unread == 0 && held > 0 {
			return fmt.Errorf("%d bytes are held for %d records", held, unread)
		}
		return nil
	})
	if err != nil || unread != 0 || len(sorter.runs) < 2 {
		t.Errorf("%d runs, %d records unread: %v", len(sorter.runs), unread, err)
	}
}
