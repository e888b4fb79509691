package source

import (
	"testing"

	"asof/internal/doc"
)

func TestWhatASpreadsheetMakesOfACell(t *testing.T) {
	const same, inDoubt, edited = "the same", "in doubt", "edited"
	for _, c := range []struct {
		exported, given doc.Value
		want            string
	}{
		{`1.50`, `1.5`, same},
		{`760.9624449125756`, `760.962444912576`, same},
		{`-0.30000000000000004`, `-0.3`, same},
		{`0.12345678901234567891`, `0.12345678901234568`, same},
		{`1234567890123456789`, `1.23456789012346E+018`, same},
		{`1234567890123456789`, `1234567890123450000`, same},
		{`"a\r\nb"`, `"a\nb"`, same},
		{`760.9624449125756`, `760.9624449`, inDoubt},
		{`123456789012`, `1.23457E+11`, inDoubt},
		{`"1234567890123456789"`, `"1.23457E+18"`, inDoubt},
		{`"01234"`, `"1234"`, inDoubt},
		{`"+31600000001"`, `31600000001`, inDoubt},
		{`"1e5"`, `"1.00E+05"`, inDoubt},
		{`"2024-03-01"`, `"3/1/2024"`, inDoubt},
		{`"2024-03-01 09:30:15"`, `"01-03-2024 09:30"`, inDoubt},
		{`760.9624449125756`, `760.96`, edited},
		{`760.962444912575`, `760.962444912576`, edited},
		{`1234567890123456789`, `1234567890123456788`, edited},
		{`1000000001`, `1000000002`, edited},
		{`1e-400`, `0`, edited},
		{`"1234"`, `"01234"`, edited},
		{`"01234"`, `"01235"`, edited},
		{`1234`, `"1234"`, edited},
		{`"2024-03-01"`, `"2024-01-03"`, edited},
		{`"2024-03-01"`, `"3/2/2024"`, edited},
		{`"a b"`, `"a\nb"`, edited},
		{`1`, doc.Missing, edited},
	} {
		got := edited
		if Survives(c.exported, c.given) {
			got = same
		} else if MayBeMangled(c.exported, c.given) {
			got = inDoubt
		}
		if got != c.want {
			t.Errorf("%s for %s is %s, want %s", c.given, c.exported, got, c.want)
		}
	}
}

func TestFragileText(t *testing.T) {
	for text, want := range map[string]bool{
		"007": true, "+31": true, "1.50": true, "1e5": true, "123456789012": true, "2024-03-01": true,
		"7": false, "-7": false, "a007": false, "2024-03-01T09:30:00Z": false,
	} {
		if IsFragile(text) != want {
			t.Errorf("IsFragile(%q) is %t", text, !want)
		}
	}
}
