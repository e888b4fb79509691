package instant

import "testing"

func TestReadTakesTheUsualSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"20240301":             "2024-03-01T00:00:00Z",
		"20240301T093000Z":     "2024-03-01T09:30:00Z",
		"20240301t0930+0100":   "2024-03-01T08:30:00Z",
		"20240301T093000.25z":  "2024-03-01T09:30:00.250000Z",
		"2024Q1":               "2024-01-01T00:00:00Z",
		"2024-q4":              "2024-10-01T00:00:00Z",
		"Q2 2024":              "2024-04-01T00:00:00Z",
		"2024M03":              "2024-03-01T00:00:00Z",
		"2024-m3":              "2024-03-01T00:00:00Z",
		"MAR 2024":             "2024-03-01T00:00:00Z",
		"September 2024":       "2024-09-01T00:00:00Z",
		"2024 MAY":             "2024-05-01T00:00:00Z",
		"2024-W09":             "2024-02-26T00:00:00Z",
		"2020w53":              "2020-12-28T00:00:00Z",
		"2025-W01":             "2024-12-30T00:00:00Z",
		"end of 2024Q1":        "2024-03-31T23:59:59.999999Z",
		"end of 2024-W09":      "2024-03-03T23:59:59.999999Z",
		"end of february 2024": "2024-02-29T23:59:59.999999Z",
		"2024Q0":               "",
		"2024Q5":               "",
		"2024M13":              "",
		"2024-W00":             "",
		"2024-W53":             "",
		"20240230":             "",
		"01032024":             "",
		"20240301T09":          "",
		"Mar 24":               "",
	} {
		got, err := UTC.Read(text)
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("Read(%q) = %s, %v; want %q", text, got, err, want)
		}
		if IsPlainExpr(text) {
			t.Errorf("%q passes for a time beside data", text)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{"%d.%m.%y", "22.02.18", "2018-02-22"},
		{"%d.%m.%y", "1.2.69", "1969-02-01"},
		{"%d.%m.%y", "30.02.24", ""},
		{"%m/%d/%y", "2/30/23", ""},
		{"%d %b %Y", "31 apr 2024", ""},
		{"%m/%Y", "03/2024", "2024-03"},
		{"%Y [YR%Y]", "1960 [YR1960]", "1960"},
		{"%V/%G", "09/2024", "2024-W09"},
		{"%D %I:%M %p", "03/01/24 12:05 AM", "2024-03-01T00:05:00"},
		{"%d/%b/%Y:%T %z", "01/Mar/2024:09:30:00 -0500", "2024-03-01T09:30:00-05:00"},
		{"%Y%m%d %H%M%S.%f", "20240301 093000.5", "2024-03-01T09:30:00.500000"},
		{"unix", "1709251200.5", "2024-03-01T00:00:00.500000Z"},
		{"unix", "1709251200000", ""},
		{"unix-ms", "1709251200100", "2024-03-01T00:00:00.100000Z"},
		{"unix-ms", "-5", "1969-12-31T23:59:59.995000Z"},
		{"unix-ms", "-", ""},
	} {
		p, err := NewPattern(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got, fits := p.Standard(c.text); fits != (c.want != "") || fits && got != c.want {
			t.Errorf("%q as %q = %q, %v; want %q", c.text, c.pattern, got, fits, c.want)
		}
	}
	for _, pattern := range []string{"dd.mm.yyyy", "%d.%m", "%F %Z", "%Y%Q"} {
		if _, err := NewPattern(pattern); err == nil {
			t.Errorf("the pattern %q was accepted", pattern)
		}
	}
}

func TestIsForeignDate(t *testing.T) {
	for text, want := range map[string]bool{
		"31-12-2020": true, "1/3/2024 9:30": true, "2024/03/01": true, "1/3/24": true, "01.03.24": true,
		"1 Mar 2024": true, "1 maart 2024": true, "March 1, 2024, 9:30": true,
		"2024-03-01": false, "1.2.3": false, "1.3.24": false, "10.12.14.1": false, "20240301": false, "Mar 2024": false,
		"Kade 12, 2011 AB": false, "06-12-345678": false,
	} {
		if got := IsForeignDate(text); got != want {
			t.Errorf("IsForeignDate(%q) = %v", text, got)
		}
	}
}
