package instant

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"asof/internal/fault"
)

func mustZone(t testing.TB, name string) Zone {
	t.Helper()
	z, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ zone, text, want string }{
		{"UTC", "2024-03-01T09:30:15.25+01:00", "2024-03-01T08:30:15.250000Z"},
		{"UTC", " 2024-03-01 09:30 ", "2024-03-01T09:30:00Z"},
		{"UTC", "2024-03-01 09:30:00+02", "2024-03-01T07:30:00Z"},
		{"UTC", "2024-03-01 09:30:00 -0130", "2024-03-01T11:00:00Z"},
		{"UTC", "2024-03-01 09:30:00 UTC", "2024-03-01T09:30:00Z"},
		{"UTC", "2024-02-29", "2024-02-29T00:00:00Z"},
		{"UTC", "2024-03", "2024-03-01T00:00:00Z"},
		{"UTC", "2024", "2024-01-01T00:00:00Z"},
		{"UTC", "@1709251200", "2024-03-01T00:00:00Z"},
		{"UTC", "@-1.5", "1969-12-31T23:59:58.500000Z"},
		{"UTC", "2024-03-01T00:00:00.1234569999Z", "2024-03-01T00:00:00.123456Z"},
		{"UTC", "0001-01-01", "0001-01-01T00:00:00Z"},
		{"UTC", "9999-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z"},
		{"Europe/Amsterdam", "2024-07-01", "2024-06-30T22:00:00Z"},
		{"Europe/Amsterdam", "2024-03-31 03:00", "2024-03-31T01:00:00Z"},
		{"Europe/Amsterdam", "2024-10-27 02:30+01:00", "2024-10-27T01:30:00Z"},
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04T03:00:00Z"}, // midnight was skipped
		{"America/Havana", "2023-11-05", "2023-11-05T04:00:00Z"},    // midnight came twice
		{"+05:30", "2024-03-01", "2024-02-29T18:30:00Z"},
	} {
		got, err := mustZone(t, c.zone).Parse(c.text)
		if err != nil || got.String() != c.want {
			t.Errorf("%q in %s: got %s, %v; want %s", c.text, c.zone, got, err, c.want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	amsterdam := mustZone(t, "Europe/Amsterdam")
	for text, cause := range map[string]string{
		"": "not a time", "24-03-01": "not a time", "2024-3-1": "not a time", "2024-03-01T24:00": "not a time",
		"2024-03-01T23:59:60Z": "not a time", "2024-03-01+01:00": "not a time", "2024-03-01T09": "not a time", "@1e9": "not a time",
		"2023-02-29": "not a day", "2024-13": "not a day",
		"0000-12-31": "outside", "9999-12-31T23:30:00-01:00": "outside", "@99999999999999999": "outside",
		"2024-03-31 02:30": "skipped by a clock change in Europe/Amsterdam; add an offset: 2024-03-31T02:30:00+01:00 or 2024-03-31T02:30:00+02:00",
		"2024-10-27 02:30": "came twice",
	} {
		if got, err := amsterdam.Parse(text); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %s, %v; want an error with %q", text, got, err, cause)
		}
	}
}

func TestResolveCountsOnTheCalendar(t *testing.T) {
	zone := mustZone(t, "Europe/Amsterdam")
	now, _ := zone.Parse("2024-03-31 12:00")
	for text, want := range map[string]string{
		"NOW":             "2024-03-31T12:00:00+02:00",
		"90  minutes ago": "2024-03-31T10:30:00+02:00",
		"24 hours ago":    "2024-03-30T11:00:00+01:00",
		"1 day ago":       "2024-03-30T12:00:00+01:00",
		"2 weeks ago":     "2024-03-17T12:00:00+01:00",
		"1 month ago":     "2024-02-29T12:00:00+01:00",
		"3 years ago":     "2021-03-31T12:00:00+02:00",
	} {
		given, parseErr := zone.ParseExpr(text)
		got, err := zone.Resolve(given, now)
		if parseErr != nil || err != nil || zone.Format(got) != want {
			t.Errorf("%q: got %s, %v, %v; want %s", text, zone.Format(got), parseErr, err, want)
		}
	}
	if got, err := zone.Resolve(Expr{Relative: "3000 years ago"}, now); err == nil {
		t.Errorf("got %s for a time before year 1", got)
	}
}

func TestZoneRulesKnowOfRecentChanges(t *testing.T) {
	noon := Of(time.Date(2026, 12, 15, 12, 0, 0, 0, time.UTC))
	for name, want := range map[string]string{
		"America/Vancouver": "2026-12-15T05:00:00-07:00",
		"Canada/Mountain":   "2026-12-15T06:00:00-06:00",
		"America/Winnipeg":  "2026-12-15T07:00:00-05:00",
		"America/Havana":    "2026-12-15T08:00:00-04:00",
		"Africa/Casablanca": "2026-12-15T12:00:00Z",
	} {
		if got := mustZone(t, name).Format(noon); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestUnknownZoneSuggestsOne(t *testing.T) {
	_, err := LoadZone("europe/amsterdan")
	if hints := fault.Hints(err); len(hints) != 1 || !strings.Contains(hints[0], "Europe/Amsterdam") {
		t.Errorf("got %v with hints %q", err, hints)
	}
}

// Pins depend on this: whatever is printed reads back as the same time, in any zone.
func FuzzTimes(f *testing.F) {
	for _, seed := range []string{"2024-03-01T09:30:15.25+01:00", "1850", "0001-01-01T00:00Z", "9999-12-31T23:59:59Z", "@0.5", "3 days ago"} {
		f.Add(seed)
	}
	zones := []Zone{UTC, mustZone(f, "Europe/Amsterdam"), mustZone(f, "America/St_Johns"), mustZone(f, "Pacific/Apia")}
	f.Fuzz(func(t *testing.T, text string) {
		for _, zone := range zones {
			given, err := zone.ParseExpr(text)
			if err != nil {
				continue
			}
			at, err := zone.Resolve(given, FromUnixMicro(1e15))
			if err != nil {
				continue
			}
			if back, err := UTC.Parse(zone.Format(at)); err != nil || back != at || !at.IsReal() {
				t.Errorf("%q in %s prints as %s, which reads as %s, %v", text, zone, zone.Format(at), back, err)
			}
		}
	})
}

func TestFormatAgreesWithPackageTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, name := range []string{"UTC", "-03:30", "+14:00"} {
		zone, err := LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		for range 10_000 {
			at, layout := First+Day+Time(rng.Int64N(int64(Last-2*Day))), "2006-01-02T15:04:05.000000Z07:00"
			if rng.IntN(2) == 0 {
				at, layout = Of(at.Std().Truncate(time.Second)), time.RFC3339
			}
			if got, want := zone.Format(at), zone.In(at).Format(layout); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}
