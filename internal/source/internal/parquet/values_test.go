package parquet

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestClockSpellsTheEndOfADay(t *testing.T) {
	for since, want := range map[time.Duration]string{0: `"00:00:00"`, 24*time.Hour - 1: `"23:59:59.999999999"`, 24 * time.Hour: `"24:00:00"`} {
		if got := string(appendClock(nil, time.Unix(0, int64(since)).UTC())); got != want {
			t.Errorf("%v is spelled %s, want %s", since, got, want)
		}
	}
}

func TestTimestampsSortAsText(t *testing.T) {
	for _, isUTC := range []bool{true, false} {
		var texts []string
		for _, since := range []time.Duration{0, 1, 500 * time.Millisecond, 550 * time.Millisecond, time.Second} {
			texts = append(texts, strings.Trim(string(appendInstant(nil, time.Unix(0, int64(since)), isUTC)), `"`))
		}
		if !slices.IsSorted(texts) {
			t.Errorf("%q is not in order", texts)
		}
	}
}
