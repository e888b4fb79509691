package instant_test

import (
	"testing"

	"asof/internal/instant"
)

func TestAround(t *testing.T) {
	for _, c := range []struct{ zone, at, unit, first, last string }{
		{"UTC", "2024-02-10 12:00", "month", "2024-02-01T00:00:00Z", "2024-02-29T23:59:59.999999Z"},
		{"UTC", "2024-12-31 23:59", "quarter", "2024-10-01T00:00:00Z", "2024-12-31T23:59:59.999999Z"},
		{"UTC", "2023-01-01", "week", "2022-12-26T00:00:00Z", "2023-01-01T23:59:59.999999Z"},
		{"UTC", "9999-06", "year", "9999-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z"},
		{"Europe/Amsterdam", "2024-03-30T23:30Z", "day", "2024-03-31T00:00:00+01:00", "2024-03-31T23:59:59.999999+02:00"},
		// Midnight was skipped on the first of these days, and the last hour came twice on the second.
		{"America/Sao_Paulo", "2018-11-04 12:00", "day", "2018-11-04T01:00:00-02:00", "2018-11-04T23:59:59.999999-02:00"},
		{"America/Sao_Paulo", "2019-02-16 12:00", "day", "2019-02-16T00:00:00-02:00", "2019-02-16T23:59:59.999999-03:00"},
	} {
		zone, err := instant.LoadZone(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		at, err := zone.Parse(c.at)
		if err != nil {
			t.Fatal(err)
		}
		first, last := zone.Around(at, instant.UnitNamed(c.unit))
		if zone.Format(first) != c.first || zone.Format(last) != c.last {
			t.Errorf("%v: got %s to %s", c, zone.Format(first), zone.Format(last))
		}
	}
}

func TestEndOf(t *testing.T) {
	for text, want := range map[string]string{
		"end of 2024":        "2024-12-31T23:59:59.999999Z",
		"End of  2023-02":    "2023-02-28T23:59:59.999999Z",
		"end of 2024-02-29":  "2024-02-29T23:59:59.999999Z",
		"end of 2023-02-29":  "",
		"end of now":         "",
		"end of end of 2024": "",
	} {
		got, err := instant.UTC.Parse(text)
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%s: got %s, %v; want %q", text, got, err, want)
		}
	}
}
