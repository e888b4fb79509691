package picture

import (
	"fmt"
	"math"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/timeline"
)

// MaxLines is the most lines that a plot can tell apart.
const MaxLines = 8

// PlotRequest says what to plot.
type PlotRequest struct {
	Title, Field string
	Snapshots    []timeline.Entry // as in a [Picture]
	// KnownAt are the recorded times that get a line. If there are none, up to Lines are chosen.
	KnownAt []instant.Time
	Lines   int
	// First and Last are the valid times to draw. Each may be None.
	First, Last instant.Time
	Zone        instant.Zone
}

// Plot is a number over valid time, as it was known at some recorded times.
type Plot struct {
	title, summary string
	legend         []string // for each line
	panels         []panel
	times          timeScale
	notes          []string
}

// panel is lines over one scale of values. The first has them all, and the second all but the last.
type panel struct {
	name  string // empty in the first
	lines []line
}

// NewPlot returns the plot for a request, or an error if it would have no number.
func NewPlot(r PlotRequest) (*Plot, error) {
	s := newSeries(&r)
	p := &Plot{title: printable.Escape(r.Title + ": " + r.Field)}
	chosen, total := s.choose(r.Lines), fmt.Sprintf(" of %d", len(s.versions))
	if len(r.KnownAt) > 0 {
		chosen, p.notes = s.knownAt(r.KnownAt, r.Zone)
		total = "" // later versions are no part of this picture
	}
	if len(chosen) == 0 {
		return nil, noNumber(&r, nil)
	}
	lines, others := p.addLines(&r, s, chosen)
	if len(lines) == 0 {
		return nil, noNumber(&r, others)
	}
	if len(others) > 0 {
		p.notes = append(p.notes, "There are gaps for values that cannot be drawn, such as "+excerpt(string(others[0]), 40)+".")
	}
	if slices.ContainsFunc(lines, func(l line) bool { return l.heldFrom() < len(l) }) {
		p.notes = append(p.notes, "A broken line is a version's last value, which still held.")
	}
	p.summary = fmt.Sprintf("%s%s, times in %s", fault.Count(len(lines), "version"), total, r.Zone)
	p.addDifferences(lines)
	return p, nil
}

// addLines adds the first panel and the legend. A version with nothing to draw gets a note in their place.
func (p *Plot) addLines(r *PlotRequest, s *series, chosen []version) (lines []line, others []doc.Value) {
	latest := s.pointsAt(chosen[len(chosen)-1]) // no point is ever taken away
	p.times = timeScaleOf(r, latest)
	var recorded []instant.Time
	for _, v := range chosen {
		recorded = append(recorded, v.recorded)
	}
	for i, label := range labelsOf(recorded, r.Zone) {
		l, skipped := lineOf(chosen[i], s.pointsAt(chosen[i]), latest, p.times)
		others = append(others, skipped...)
		if len(l) == 0 {
			p.notes = append(p.notes, "As recorded at "+label.oneLine()+", there is no number at these valid times.")
			continue
		}
		lines, p.legend = append(lines, l), append(p.legend, label.oneLine())
	}
	p.panels = []panel{{lines: lines}}
	return lines, others
}

// notesWith returns the notes, and one for each line that a drawing hides.
func (p *Plot) notesWith(isHidden func(line int) bool) []string {
	notes := slices.Clone(p.notes)
	for i, label := range p.legend {
		if isHidden(i) {
			notes = append(notes, "The line of "+label+" is hidden behind a later one.")
		}
	}
	return notes
}

func noNumber(r *PlotRequest, others []doc.Value) error {
	if len(others) == 0 {
		return fault.New(fault.NotFound, "%s has no value in %s at these times", fault.Quote(r.Title), fault.Quote(r.Field))
	}
	return fault.New(fault.Invalid, "%s has no number to draw in %s, only values such as %s", fault.Quote(r.Title), fault.Quote(r.Field), fault.Shorten(string(others[0]))).
		Hint("asof timeline draws any field")
}

// addDifferences adds the panel in which revisions show that are small beside the number itself.
func (p *Plot) addDifferences(lines []line) {
	last := len(lines) - 1
	differences := panel{name: "each line minus that of " + p.legend[last]}
	for _, l := range lines[:last] {
		differences.lines = append(differences.lines, l.minus(lines[last]))
	}
	if least, greatest := differences.extent(); least < 0 || greatest > 0 {
		p.panels = append(p.panels, differences)
	}
}

// extent returns the least and the greatest value, which are infinite if there is none.
func (p panel) extent() (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, l := range p.lines {
		for _, s := range l {
			least, greatest = min(least, s.value), max(greatest, s.value)
		}
	}
	return least, greatest
}

// hue returns the place in a palette of a line. That of the last is 0, which stands out.
func (p *Plot) hue(line int) int { return (line + 1) % len(p.legend) }
