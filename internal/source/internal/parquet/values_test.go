package parquet

import (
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
