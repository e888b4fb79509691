package xlsx

import "testing"

func TestClockSpellsTheEndOfADay(t *testing.T) {
	for days, want := range map[float64]string{0: `"00:00:00"`, 0.75: `"18:00:00"`, 1: `"24:00:00"`, 45352.5: `"2024-03-01T12:00:00"`} {
		if got, _ := new(Workbook).appendTime(nil, days, showsClock); string(got) != want {
			t.Errorf("%v is spelled %s, want %s", days, got, want)
		}
	}
}
