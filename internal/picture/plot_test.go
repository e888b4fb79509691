package picture

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

func year(t *testing.T, text string) instant.Time {
	t.Helper()
	at, err := instant.UTC.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func valueAt(valid, recorded instant.Time, value doc.Value) timeline.Entry {
	return timeline.Entry{Valid: valid, Recorded: recorded, State: doc.NewObject([]doc.Member{{Name: "v", Value: value}})}
}

// releases returns a request for lines such as "2021: 2019=1 2020=2", each of what was recorded at one time.
func releases(t *testing.T, lines ...string) PlotRequest {
	t.Helper()
	r := PlotRequest{Title: "a", Field: "v", Lines: 5}
	for _, line := range lines {
		recorded, points, _ := strings.Cut(line, ":")
		for point := range strings.FieldsSeq(points) {
			valid, value, _ := strings.Cut(point, "=")
			r.Snapshots = append(r.Snapshots, valueAt(year(t, valid), year(t, recorded), doc.Value(value)))
		}
	}
	return r
}

// describe spells each line of a panel as its label and its steps, in years.
func describe(t *testing.T, r PlotRequest, panel int) (lines []string) {
	t.Helper()
	p, err := NewPlot(r)
	if err != nil {
		t.Fatal(err)
	}
	if panel >= len(p.panels) {
		return nil
	}
	for i, l := range p.panels[panel].lines {
		text := p.legend[i][:4] + ":"
		for _, s := range l {
			text += fmt.Sprintf(" %d-%d=%v", s.from.Std().Year(), s.until.Std().Year(), s.value)
			if s.isHeld {
				text += "(held)"
			}
		}
		lines = append(lines, text)
	}
	return lines
}

func TestPlotLines(t *testing.T) {
	revised := releases(t, "2011: 2001=1", "2012: 2002=2", "2013: 2002=3 2003=4", "2014: 2001=0", "2015: 2003=4", "2016: 2004=5")
	with := func(change func(*PlotRequest)) PlotRequest {
		r := revised
		change(&r)
		return r
	}
	const latest = "2016: 2001-2002=0 2002-2003=3 2003-2004=4 2004-2004=5" // 365 days do not fill a leap year
	for name, c := range map[string]struct {
		request            PlotRequest
		lines, differences []string
	}{
		"versions that were revised come first": {
			with(func(r *PlotRequest) { r.Lines = 3 }),
			[]string{"2012: 2001-2002=1 2002-2003=2 2003-2004=2(held)", "2013: 2001-2002=1 2002-2003=3 2003-2004=4 2004-2004=4(held)", latest},
			[]string{"2012: 2001-2002=1 2002-2003=-1 2003-2004=-2(held) 2004-2004=-3(held)", "2013: 2001-2002=1 2002-2003=0 2003-2004=0 2004-2004=-1(held)"},
		},
		"one line is the latest": {with(func(r *PlotRequest) { r.Lines = 1 }), []string{latest}, nil},
		"times that were asked for": {
			with(func(r *PlotRequest) {
				r.KnownAt = []instant.Time{year(t, "2015-06"), year(t, "2011-06"), year(t, "2014"), year(t, "1999")}
			}),
			[]string{"2011: 2001-2002=1 2002-2004=1(held)", "2014: 2001-2002=0 2002-2003=3 2003-2004=4"},
			[]string{"2011: 2001-2002=1 2002-2003=-2(held) 2003-2004=-3(held)"},
		},
		"only changes in the period count, but the last line is the latest version": {
			with(func(r *PlotRequest) { r.First, r.Last = year(t, "2002-06"), year(t, "end of 2003") }),
			[]string{"2011: 2002-2004=1(held)", "2012: 2002-2003=2 2003-2004=2(held)", "2016: 2002-2003=3 2003-2004=4"},
			[]string{"2011: 2002-2003=-2(held) 2003-2004=-3(held)", "2012: 2002-2003=-1 2003-2004=-2(held)"},
		},
		"gaps, and text that spells a number": {
			releases(t, `2011: 2001=-1.5 2002=null 2003="n/a" 2005="07" 2006=1e400`), []string{"2011: 2001-2002=-1.5 2005-2006=7"}, nil,
		},
	} {
		if got := describe(t, c.request, 0); !slices.Equal(got, c.lines) {
			t.Errorf("%s: got the lines %q, want %q", name, got, c.lines)
		}
		if got := describe(t, c.request, 1); !slices.Equal(got, c.differences) {
			t.Errorf("%s: got the differences %q, want %q", name, got, c.differences)
		}
	}
}

func TestLateBookingShows(t *testing.T) {
	late := releases(t, "2019: 2019=90", "2020: 2020=100", "2025: 2022=50 2024=60")
	asked := func(known string) PlotRequest {
		r := late
		r.KnownAt, r.First, r.Last = []instant.Time{year(t, known), year(t, "2026")}, year(t, "2022"), year(t, "end of 2024")
		return r
	}
	for _, c := range []struct {
		request PlotRequest
		want    string
	}{
		{late, "2020: 2019-2020=90 2020-2022=100 2022-2025=100(held)"},
		{asked("2024"), "2020: 2022-2024=100(held)"},
		{asked("2021"), "2020: 2022-2025=100(held)"},
	} {
		if got := describe(t, c.request, 0); len(got) != 2 || got[0] != c.want {
			t.Errorf("got the lines %q, want %q and the latest", got, c.want)
		}
	}
}

func TestPlotAccountsForEachTimeAskedFor(t *testing.T) {
	r := releases(t, "2011: 2005=1", "2012: 2001=2", "2013: 2006=3")
	r.Last = year(t, "2003")
	for _, known := range []string{"1990", "2011", "2012", "2013", "2014"} {
		r.KnownAt = append(r.KnownAt, year(t, known))
	}
	p, err := NewPlot(r)
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"2012-01-01", "2013-01-01"}; !slices.Equal(p.legend, want) {
		t.Errorf("got the legend %q, want %q", p.legend, want)
	}
	_, inSVG := asSVG(t, p)
	for _, text := range []string{inSVG, asText(t, p, 200, false)} {
		expectAll(t, strings.Join(strings.Fields(text), " "), "Nothing was recorded yet at 1990", "As recorded at 2011-01-01, there is no number",
			"both 2013-01-01 and 2014-01-01", "2012-01-01 is hidden")
	}
}

func TestPlotNeedsANumber(t *testing.T) {
	for points, want := range map[string]fault.Kind{`2011: 2001="x" 2002=[1] 2003=true`: fault.Invalid, `2011: 2001=null`: fault.NotFound} {
		if _, err := NewPlot(releases(t, points)); err == nil || fault.KindOf(err) != want {
			t.Errorf("%s: got %v", points, err)
		}
	}
}

func TestValueTicksAreRound(t *testing.T) {
	for values, want := range map[[2]float64]string{
		{1234567, 5900000}: "0 2,000,000 4,000,000 6,000,000",
		{-0.012, 0.007}:    "-0.02 -0.01 0 0.01",
		{42, 42}:           "35 40 45 50",
		{0, 0}:             "-1.0 -0.5 0 0.5 1.0",
		{5e15, 1.9e16}:     "5e15 1e16 1.5e16 2e16",
		{1e20, 3.9e20}:     "1e20 2e20 3e20 4e20",
	} {
		var labels []string
		for _, tick := range valueScaleOf(panel{lines: []line{{{value: values[0]}, {value: values[1]}}}}, 4).ticks() {
			labels = append(labels, tick.label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v: got %s, want %s", values, got, want)
		}
	}
}

// TestAnyPlotFitsAndIsSafe draws numbers and times of every size, under names that could do harm.
func TestAnyPlotFitsAndIsSafe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zone, err := instant.LoadZone("America/Sao_Paulo")
	if err != nil {
		t.Fatal(err)
	}
	for range 400 {
		r := PlotRequest{Title: "</title><script>\x1b[2J&\u202e", Field: "v", Lines: 1 + random.IntN(MaxLines), Zone: zone}
		start, span := instant.First+instant.Time(random.Int64N(int64(instant.Last))), int64(1)<<random.IntN(60)
		base, exponent := random.Int64N(1<<random.IntN(62)), random.IntN(600)-320
		for recorded := range instant.Time(1 + random.IntN(30)) {
			value := doc.Value(fmt.Sprintf("%de%d", base+random.Int64N(9)-4, exponent))
			if recorded%7 == 6 {
				value = doc.Text("]]><script>\x1b[2J")
			}
			r.Snapshots = append(r.Snapshots, valueAt(min(start+instant.Time(random.Int64N(span)), instant.Last), instant.First+recorded, value))
		}
		r.Snapshots = append(r.Snapshots, valueAt(start, instant.Last, r.Snapshots[0].State.Get("v")))
		p, err := NewPlot(r)
		if err != nil {
			t.Fatal(err)
		}
		width := minWidth + random.IntN(100)
		for line := range strings.Lines(asText(t, p, width, false)) {
			if ruler.StringWidth(strings.TrimSuffix(line, "\n")) > width || strings.ContainsAny(line, "\x1b\u202e") {
				t.Fatalf("in %d columns: %q", width, line)
			}
		}
		svg, text := asSVG(t, p)
		if strings.Contains(svg, "<script") || strings.Contains(svg, "V-") || strings.Contains(svg, "H-") {
			t.Fatal(svg)
		}
		expectAll(t, text, `</title><script>\x1b[2J&\u202e`)
	}
}
