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
		{`"true"`, `"TRUE"`, same},
		{`"a\r\nb"`, `"a\nb"`, same},
		{`760.9624449125756`, `760.9624449`, inDoubt},
		{`0.0123456789`, `0.012345679`, inDoubt},
		{`-0.000123456789`, `-0.000123457`, inDoubt},
		{`1.23456789e-4`, `0.000123457`, inDoubt},
		{`0.0123456789`, `0.0123`, edited},
		{`0.000123456789`, `0.00012346`, edited},
		{`123456789012`, `1.23457E+11`, inDoubt},
		{`"1234567890123456789"`, `"1.23457E+18"`, inDoubt},
		{`"01234"`, `"1234"`, inDoubt},
		{`"+31600000001"`, `31600000001`, inDoubt},
		{`"1e5"`, `"1.00E+05"`, inDoubt},
		{`"2024-03-01"`, `"3/1/2024"`, inDoubt},
		{`"2024-03-01 09:30:15"`, `"01-03-2024 09:30"`, inDoubt},
		{`1234567890123456789`, `1.23456789012346E+018`, inDoubt},
		{`1234567890123456789`, `1234567890123450000`, inDoubt},
		{`9007199254740993`, `9007199254740992`, inDoubt},
		{`"4111111111111111"`, `4111111111111110`, inDoubt},
		{`"871234567890123456"`, `"8,71234567890124E+017"`, inDoubt},
		{`1.2345678901234567e-7`, `1.23E-07`, inDoubt},
		{`1.125`, `1125`, inDoubt},
		{`-0.250`, `-250`, inDoubt},
		{`"192.168.100.200"`, `192168100200`, inDoubt},
		{`"4.125%"`, `"4.13%"`, inDoubt},
		{`"0.125%"`, `"125,00%"`, inDoubt},
		{`"09:30"`, `"09:30:00 AM"`, inDoubt},
		{`"Mar 2024"`, `"03/01/24"`, inDoubt},
		{`"3/1/1924"`, `"03/01/24"`, inDoubt},
		{`"1.2.3"`, `"01.02.03"`, inDoubt},
		{`"(5)"`, `-5`, inDoubt},
		{`true`, `"WAHR"`, inDoubt},
		{`true`, `1`, inDoubt},
		{`"Zoë"`, `"ZoÃ«"`, inDoubt},
		{`"Zoë"`, `"Zo√´"`, inDoubt},
		{`["Zoë"]`, `["ZoÃ«"]`, inDoubt},
		{`"Álvaro"`, `"Ã\u0081lvaro"`, inDoubt},
		{`"Мир"`, `"РњРёСЂ"`, inDoubt},
		{`"Łódź"`, `"?ód?"`, inDoubt},
		{`"a\tb"`, `"ab"`, inDoubt},
		{`"Álvaro"`, `"Ã\uf181lvaro"`, inDoubt},
		{`"Bob"`, `"BjÃ¶rn"`, inDoubt},
		{`"Zoë Müller"`, `"ZoÃ« Meier"`, inDoubt},
		{`"ＡＢＣ"`, `"ABC"`, inDoubt},
		{`"１２３"`, `123`, inDoubt},
		{`"0001-01-01"`, `-693595`, inDoubt},
		{`"=1+1"`, `2`, inDoubt},
		{`"-0"`, `0`, inDoubt},
		{`"a\u2028b"`, `"a\nb"`, same},
		{`"+31-20-555"`, `-544`, inDoubt},
		{`"-1+3"`, `2`, inDoubt},
		{`"+1/7"`, `"0,142857143"`, inDoubt},
		{`"@SUM(1)"`, `1`, inDoubt},
		{`"- see note"`, `"#NAME?"`, inDoubt},
		{`"+31 6"`, `"Err:509"`, inDoubt},
		{`"=1+1"`, `"=1+2"`, edited},
		{`"=1+1"`, `"=1+10"`, edited},
		{`"- see note"`, `"done"`, edited},
		{`"- see note"`, doc.Null, edited},
		{`"-"`, `5`, edited},
		{`-3`, `2`, edited},
		{`"Bob"`, `"Björn"`, edited},
		{`"Bob"`, `"JOSÉ’S"`, edited},
		{`"Bob"`, `"Анна"`, edited},
		{`"ZoÃ« Smit"`, `"ZoÃ« Smith"`, edited},
		{`"Zoë"`, `"Zoe"`, edited},
		{`"Zoë"`, `"Zoé"`, edited},
		{`"Zoë"`, `"Zo"`, edited},
		{`"Zoë"`, `"Zoë?"`, edited},
		{`"ZoÃ«"`, `"Zoë"`, edited},
		{`"東京"`, `"大阪"`, edited},
		{`"東京"`, doc.Missing, edited},
		{`"a\tb"`, `"a b"`, edited},
		{`true`, doc.Missing, edited},
		{`true`, `false`, edited},
		{`1.5`, `15`, edited},
		{`1234567.891`, `1234567.89`, edited},
		{`1234567891`, `1234567890`, edited},
		{`99999999.99`, `100000000`, edited},
		{`"8712345678901"`, `"8712345678900"`, edited},
		{`"Street 12"`, `"Street 120"`, edited},
		{`"12"`, `"120"`, edited},
		{`"01234"`, `"unknown"`, edited},
		{`"4.125%"`, `"5%"`, edited},
		{`760.9624449125756`, `760.96`, edited},
		{`760.962444912575`, `760.962444912576`, edited},
		{`1234567890123456789`, `1234567890123456788`, edited},
		{`1000000001`, `1000000002`, edited},
		{`1e-400`, `0`, edited},
		{`"Mar 2024"`, `"Apr 2024"`, edited},
		{`"1234"`, `"01234"`, edited},
		{`"01234"`, `"01235"`, edited},
		{`1234`, `"1234"`, edited},
		{`"2024-03-01"`, `"2024-01-03"`, edited},
		{`"a b"`, `"a\nb"`, edited},
		{`1`, doc.Missing, edited},
	} {
		got := edited
		if Survives(c.exported, c.given) {
			got = same
		} else if IsCutToFloat(c.exported, c.given) || MayBeMangled(c.exported, c.given) || IsGarbled(c.exported.Plain(), c.given.Plain()) {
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
