package instant

import "testing"

func TestSortableTextsRise(t *testing.T) {
	for zone, texts := range map[string][]string{
		"UTC": {
			"", "10", "2023-13", "2024", "2024-03", "2024-03-01", "2024-03-01T09:00:00Z", "2024-03-01T09:00:00.0000001Z",
			"2024-03-01T10:00:00.00000015+01:00", "2024-03-01T09:00:00.5Z", "2024-03-01 09:00:00.55", "2024-03-01-b", "2024-03-02T00:30Z",
			"2024-03-01T23:30-05:00", "2024-03-02T25:00", "2024-13", "9", "unknown",
		},
		"Europe/Amsterdam": {
			"0001-01-01 00:00:00", "0001-01-01 12:00:00", "2024-03-01", "2024-02-29T23:30Z", "2024-03-01 00:31",
			"2024-03-31 01:59", "2024-03-31 02:10", "2024-03-31 02:50", "2024-03-31 03:00", // the clock skips two of these
			"2024-10-27 01:59", "2024-10-27 02:30", "2024-10-27T02:40+02:00", "2024-10-27T02:10+01:00", "2024-10-27 03:00",
			"9999-12-31", "9999-12-31T23:59:59Z",
		},
		"America/New_York": {"0001-01-01T00:00:00Z", "2024-03-02T01:00Z", "2024-03-02", "9999-12-31 12:00", "9999-12-31 23:59:59"},
	} {
		z := mustZone(t, zone)
		for i, text := range texts[1:] {
			if z.Sortable(texts[i]) >= z.Sortable(text) {
				t.Errorf("in %s, %q does not sort before %q", zone, texts[i], text)
			}
		}
	}
}

func TestDatesKeepEveryDecimal(t *testing.T) {
	const second = "2024-03-01T09:30:00"
	for _, c := range []struct {
		a, b string
		want int
	}{
		{".123456001", ".123456789", -1},
		{".123456001Z", ".123456Z", +1},
		{",1234567", ".123456700+00:00", 0},
		{".5+00:00", ".500000000", 0},
	} {
		a, okA := UTC.ParseDate(second + c.a)
		b, okB := UTC.ParseDate(second + c.b)
		if got := a.Compare(b); !okA || !okB || got != c.want {
			t.Errorf("%s against %s is %d, want %d", c.a, c.b, got, c.want)
		}
	}
}
