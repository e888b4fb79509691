package picture

import (
	_ "embed"
	"io"
	"math"
	"strings"
)

// Sizes in the SVG, in pixels. Text that has to fit is monospaced, so that its
// width is known without the font.
const (
	svgWidth   = 960
	svgMargin  = 24
	charWidth  = 7.25
	lineHeight = 16
	plotTop    = 92
	plotHeight = 560 // shared by the rows, each between lowestRow and tallestRow
	lowestRow  = 22
	tallestRow = 64
	plotRight  = svgWidth - svgMargin - 12
)

var (
	svgColumns = limit{exact: 32, banded: 24}
	svgRows    = limit{exact: 32, banded: 20}
)

// definitions are the styles, and the shapes that a picture refers to. The styles use
// neither variables nor nesting, which many converters lack. The hues are Okabe and
// Ito's, which stay apart under the common kinds of colour blindness.
//
//go:embed definitions.xml
var definitions string

// WriteSVG draws the picture as an SVG document without scripts or outside
// references, which follows the viewer's choice of light or dark.
func (p Picture) WriteSVG(w io.Writer) error {
	s := &svgPicture{Picture: p}
	const titleChars = 72
	s.text("title", svgMargin, 38, clip(p.title(), titleChars))
	s.text("soft", svgMargin, 57, p.summary())
	bottom := 57
	if len(p.Snapshots) > 0 {
		s.layOut()
		s.drawCells()
		s.drawRecordedAxis()
		bottom = s.drawValidAxis()
		bottom = s.drawLegend(bottom)
		bottom = s.drawNotes(bottom)
	}
	return s.write(w, bottom+svgMargin, p.title(), "The states of one entity, with valid time across and recorded time up.", definitions)
}

type svgPicture struct {
	Picture
	*grid
	svgDocument
	left, columnWidth, rowHeight int
}

func (s *svgPicture) layOut() {
	s.grid = s.newGrid(s.validAxis(svgColumns), s.recordedAxis(svgRows))
	s.left = svgMargin + pixels(len(s.recorded.labels[0].oneLine())) + 10
	s.columnWidth = (plotRight - s.left) / s.valid.bands()
	s.rowHeight = min(max(plotHeight/s.recorded.bands(), lowestRow), tallestRow)
}

func (l label) oneLine() string { return strings.TrimSpace(l.date + " " + l.clock) }

func pixels(chars int) int { return int(math.Ceil(float64(chars) * charWidth)) }

func chars(pixels int) int { return int(float64(pixels) / charWidth) }

// x returns the left edge of a column.
func (s *svgPicture) x(column int) int { return s.left + column*s.columnWidth }

// y returns the bottom edge of a row.
func (s *svgPicture) y(row int) int { return plotTop + (s.recorded.bands()-row)*s.rowHeight }

func (s *svgPicture) glyph(m mark, x, y int) {
	s.printf(`<use href="#%s" x="%d" y="%d"/>`, m, x, y)
}

func (s *svgPicture) axisName(anchor string, x, y int, a axis, meaning string) {
	s.printf(`<text text-anchor="%s" x="%d" y="%d"><tspan class="name">%s time</tspan><tspan class="soft">: %s</tspan></text>`,
		anchor, x, y, a.name, meaning)
}

func (s *svgPicture) drawRecordedAxis() {
	s.printf(`<path class="axis" d="M%d %dV%dm-4 7l4-7l4 7"/>`, s.left, s.y(0), plotTop-18)
	s.axisName("start", s.left+12, plotTop-9, s.recorded, "when the register was told")
	for row, l := range s.recorded.labels {
		s.printf(`<path class="axis" d="M%d %dh-5"/>`, s.left, s.y(row))
		s.text("mono soft right", s.left-9, s.y(row)+4, l.oneLine())
	}
}

// drawValidAxis labels as many ticks as have room, and returns its lowest baseline.
func (s *svgPicture) drawValidAxis() int {
	right, y := s.x(s.valid.bands()), s.y(0)
	s.printf(`<path class="axis" d="M%d %dH%dm-7-4l7 4l-7 4"/>`, s.left, y, right+12)
	labelWidth := pixels(s.valid.labelWidth())
	every := (labelWidth+8)/s.columnWidth + 1
	for column, l := range s.valid.labels {
		x, tick := s.x(column), 3
		if column%every == 0 && x+labelWidth/2 < svgWidth {
			tick = 7
			s.text("mono soft middle", x, y+22, l.date)
			if l.clock != "" {
				s.text("mono soft middle", x, y+22+lineHeight, l.clock)
			}
		}
		s.printf(`<path class="axis" d="M%d %dv%d"/>`, x, y, tick)
	}
	y += 44
	if s.valid.hasClock() {
		y += lineHeight
	}
	s.axisName("end", right+12, y, s.valid, "when it was true")
	return y
}

// drawLegend draws below top, and returns its lowest baseline.
func (s *svgPicture) drawLegend(top int) int {
	const besideText = 44
	x, y := svgMargin, top+32
	for m := firstMark; m <= ended; m++ {
		s.printf(`<rect class="cell %s" x="%d" y="%d" width="22" height="28" rx="2"/>`, m, x, y-11)
		s.glyph(m, x+11, y+3)
		s.text("operation", x+29, y, m.String())
		s.text("small soft", x+29, y+15, looks[m].meaning)
		x += besideText + max(8*len(m.String()), 6*len(looks[m].meaning)) // generous for both fonts
	}
	return y + 15
}

// drawNotes draws below top, and returns its lowest baseline.
func (s *svgPicture) drawNotes(top int) int {
	const commonBudget = 300
	width := chars(svgWidth - 2*svgMargin)
	var lines []string
	if len(s.common) > 0 {
		lines = wrap(s.commonFields(commonBudget), width)
	}
	lines = append(lines, wrap(words(s.notes()...), width)...)
	bottom := top
	for i, line := range lines {
		bottom = top + 30 + i*lineHeight
		s.text("mono soft", svgMargin, bottom, line)
	}
	return bottom
}
