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
			"0001-01-01 00:00:00", "0001-01-01 00:00:01", "2024-03-01", "2024-02-29T23:30Z", "2024-03-01 00:31",
			"2024-03-31 01:59:59.9999999", "2024-03-31 02:10", "2024-03-31 02:50", "2024-03-31 03:00", // the clock skips two of these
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

func TestOneInstantSortsAsOne(t *testing.T) {
	z := mustZone(t, "Europe/Amsterdam")
	for _, pair := range [][2]string{{"2024-03-01", "2024-02-29T23:00Z"}, {"2024-03-01 10:00", "2024-03-01T09:00:00.000+00:00"}} {
		if z.Sortable(pair[0]) != z.Sortable(pair[1]) {
			t.Errorf("%q do not tie", pair)
		}
	}
}

func TestDatesCompare(t *testing.T) {
	const inDoubt = 2
	z := mustZone(t, "Europe/Amsterdam")
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"2024-03-01T09:30:00.123456001", "2024-03-01T09:30:00.123456789", -1},
		{"2024-03-01T09:30:00.123456001Z", "2024-03-01T09:30:00.123456Z", +1},
		{"2024-03-01T09:30:00,1234567", "2024-03-01T08:30:00.123456700+00:00", 0},
		{"2024-10-27 02:30", "2024-10-27T00:00Z", +1},
		{"2024-10-27 02:30", "2024-10-26T23:00-08:00", -1},
		{"2024-10-27 02:30", "2024-10-27T01:00Z", inDoubt},
		{"2024-10-27 02:30", "2024-10-27T02:30:00", 0},
		{"2024-03-31 02:30", "2024-03-31 01:45", +1},
		{"2024-03-31T01:00Z", "2024-03-31 02:30", inDoubt},
		{"9999-12-31T23:00-05:00", "9999-12-31T23:30Z", +1},
	} {
		a, okA := z.ParseDate(c.a)
		b, okB := z.ParseDate(c.b)
		got, err := a.Compare(b)
		if err != nil {
			got = inDoubt
		}
		if !okA || !okB || got != c.want {
			t.Errorf("%s against %s is %d, want %d", c.a, c.b, got, c.want)
		}
	}
}
