package picture

import (
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"
)

// plotStyles are like the definitions of a picture.
//
//go:embed plot.xml
var plotStyles string

// panelSize is how high a panel is, in pixels or rows, and into how many steps its scale may be cut.
type panelSize struct {
	height   int
	maxSteps int64
}

func (p *Plot) scales(sizes [2]panelSize) (scales []valueScale) {
	for i, panel := range p.panels {
		scales = append(scales, valueScaleOf(panel, sizes[i].maxSteps))
	}
	return scales
}

// WriteSVG draws the plot as [Picture.WriteSVG] does a picture.
func (p *Plot) WriteSVG(w io.Writer) error {
	const titleChars, belowPanel = 72, 64
	sizes := [2]panelSize{{340, 8}, {160, 5}}
	scales := p.scales(sizes)
	s := &svgPlot{Plot: p, left: svgMargin + pixels(labelWidth(scales)) + 8}
	s.text("title", svgMargin, 38, clip(p.title, titleChars))
	s.text("soft", svgMargin, 57, p.summary)
	top := s.drawLegend(57) + 24
	for i, panel := range p.panels {
		s.top, s.height, s.values = top, sizes[i].height, scales[i]
		s.drawAxes(panel, i == len(p.panels)-1)
		for i, l := range panel.lines {
			held := l.heldFrom()
			s.drawSteps(l[:held], i, "")
			s.drawSteps(l[held:], i, " held")
			s.drawEnds(l, i)
		}
		top += s.height + belowPanel
	}
	bottom := top - belowPanel + 40
	for _, line := range wrap(words(p.notesWith(p.isCovered)...), chars(svgWidth-2*svgMargin)) {
		bottom += lineHeight
		s.text("mono soft", svgMargin, bottom, line)
	}
	return s.write(w, bottom+svgMargin, p.title, "A number over valid time, with a line for each of some recorded times.", plotStyles)
}

// isCovered reports whether a later line runs over all of a line.
func (p *Plot) isCovered(line int) bool {
	lines := p.panels[0].lines
	return slices.ContainsFunc(lines[line+1:], lines[line].liesUnder)
}

type svgPlot struct {
	*Plot
	svgDocument
	left int

	// The panel that is being drawn.
	top, height int
	values      valueScale
}

func (s *svgPlot) x(place float64) int { return s.left + along(place, plotRight-s.left) }

func (s *svgPlot) y(place float64) int { return s.top + s.height - along(place, s.height) }

// drawLegend draws below top, and returns its lowest baseline.
func (s *svgPlot) drawLegend(top int) int {
	const start, sample = svgMargin + 116, 22
	x, y := start, top+28
	s.text("name", svgMargin, y, "as recorded at")
	for i, label := range s.legend {
		width := sample + 6 + pixels(len(label))
		if x+width > plotRight {
			x, y = start, y+lineHeight+4
		}
		s.printf(`<path class="line hue%d" style="stroke-width:3" d="M%d %dh%d"/>`, s.hue(i), x, y-4, sample)
		s.text("mono", x+sample+6, y, label)
		x += width + 20
	}
	return y
}

func (s *svgPlot) drawAxes(p panel, isLowest bool) {
	bottom := s.y(0)
	for _, t := range s.times.ticks(chars(plotRight - s.left)) {
		x, half := s.x(t.place), pixels(len(t.label))/2
		s.printf(`<path class="grid" d="M%d.5 %dV%d"/>`, x, s.top, bottom+5)
		s.text("mono soft middle", min(max(x, half), svgWidth-half), bottom+20, t.label)
	}
	for _, t := range s.values.ticks() {
		class := "grid"
		if t.label == "0" {
			class = "axis"
		}
		s.printf(`<path class="%s" d="M%d %d.5H%d"/>`, class, s.left, s.y(t.place), plotRight)
		s.text("mono soft right", s.left-8, s.y(t.place)+4, t.label)
	}
	if p.name != "" {
		s.text("name", s.left, s.top-12, p.name)
	}
	if isLowest {
		s.text("name right", plotRight, bottom+40, s.times.name())
	}
}

func (s *svgPlot) drawSteps(l line, number int, class string) {
	var path strings.Builder
	var x, low, high int // a column of pixels, and what the path covers of it
	for i, step := range l {
		from, until, y := s.x(s.times.place(step.from)), s.x(s.times.place(step.until)), s.y(s.values.place(step.value))
		switch {
		case i == 0 || l[i-1].until != step.from:
			fmt.Fprintf(&path, "M%d %d", from, y)
			x, low, high = from, y, y
		case until > x || y < low || y > high: // of many steps in one column, most add nothing
			fmt.Fprintf(&path, "V%d", y)
			low, high = min(low, y), max(high, y)
		}
		if until > x {
			fmt.Fprintf(&path, "H%d", until)
			x, low, high = until, y, y
		}
	}
	if len(l) > 0 {
		s.printf(`<path class="line%s hue%d" d="%s"><title>as recorded at %s</title></path>`, class, s.hue(number), &path, s.legend[number])
	}
}

// drawEnds puts a dot wherever a line stops, so that a short one shows too.
func (s *svgPlot) drawEnds(l line, number int) {
	var ends strings.Builder
	for i, step := range l {
		if i == len(l)-1 || l[i+1].from != step.until {
			fmt.Fprintf(&ends, "M%d %dh.1", s.x(s.times.place(step.until)), s.y(s.values.place(step.value)))
		}
	}
	if len(l) > 0 {
		s.printf(`<path class="line end hue%d" d="%s"/>`, s.hue(number), &ends)
	}
}
