package picture

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// widestPlot is the most characters that a plot takes, however wide the screen.
const widestPlot = 240

// WriteText draws the plot for a terminal, with a digit for each line but the last.
// No line is wider than width or 40 characters, whichever is more.
func (p *Plot) WriteText(w io.Writer, width int, colour bool) error {
	sizes := [2]panelSize{{16, 8}, {8, 4}}
	scales := p.scales(sizes)
	t := &textPlot{Plot: p, textDocument: textDocument{width: min(max(width, minWidth), widestPlot), colour: colour}, left: labelWidth(scales) + 1}
	t.columns = t.width - t.left - 1
	t.paragraph(words(p.title+",", p.summary))
	t.drawLegend()
	var cells [][][]string // of each panel
	for i, panel := range p.panels {
		cells = append(cells, t.cellsOf(panel, scales[i], sizes[i].height))
	}
	drawn := slices.Concat(slices.Concat(cells...)...)
	for _, note := range p.notesWith(func(line int) bool { return !slices.Contains(drawn, t.marker(line)) }) {
		t.paragraph(words(note))
	}
	ticks := p.times.ticks(t.columns)
	for i, panel := range p.panels {
		t.line("")
		t.paragraph(words(panel.name))
		t.drawPanel(cells[i], scales[i])
		t.drawTimeAxis(ticks)
	}
	for _, line := range wrap(words(p.times.name(), "→"), t.width) {
		t.line(ruler.FillLeft(line, t.width))
	}
	_, err := io.WriteString(w, t.out.String())
	return err
}

type textPlot struct {
	*Plot
	textDocument
	left, columns int // before the axis of values, and after it
}

// marker returns what a line is drawn with. Its colours are the nearest to those of the SVG.
func (t *textPlot) marker(line int) string {
	hue := t.hue(line)
	switch {
	case hue == 0:
		return "●"
	case !t.colour:
		return fmt.Sprint(hue)
	}
	return fmt.Sprintf("\x1b[38;5;%dm%d\x1b[0m", [MaxLines]int{0, 166, 178, 36, 32, 175, 74, 245}[hue], hue)
}

func (t *textPlot) drawLegend() {
	const spacing = 3
	t.line("as recorded at:")
	var entries []string
	for i, label := range t.legend {
		entries = append(entries, t.marker(i)+" "+label)
	}
	entryWidth := len("1 ") + len(t.legend[0]) + spacing
	for line := range slices.Chunk(entries, (t.width+spacing)/entryWidth) {
		t.line(strings.Join(line, strings.Repeat(" ", spacing)))
	}
}

func (t *textPlot) column(place float64) int { return min(int(place*float64(t.columns)), t.columns-1) }

// cellsOf gives each step of the scale a whole number of rows, so that a label is the very value of its row.
func (t *textPlot) cellsOf(p panel, values valueScale, height int) (rows [][]string) {
	top := height - height%int(values.steps)
	rows = make([][]string, top+1)
	for i := range rows {
		rows[i] = slices.Repeat([]string{" "}, t.columns)
	}
	for i, l := range p.lines {
		marker := t.marker(i)
		for _, s := range l {
			row, first := rows[along(values.place(s.value), top)], t.column(t.times.place(s.from))
			end := max(int(t.times.place(s.until)*float64(t.columns)), first+1)
			for column := first; column < end; column++ {
				if !s.isHeld || (column-first)%2 == 0 {
					row[column] = marker
				}
			}
		}
	}
	return rows
}

func (t *textPlot) drawPanel(rows [][]string, values valueScale) {
	ticks, perStep := values.ticks(), (len(rows)-1)/int(values.steps)
	for i, row := range slices.Backward(rows) {
		label, axis := "", "│"
		if i%perStep == 0 {
			label, axis = ticks[i/perStep].label, "┤"
		}
		t.line(ruler.FillLeft(label+" ", t.left), axis, strings.Join(row, ""))
	}
}

// drawTimeAxis centres each label below its tick, as far as the edges allow.
func (t *textPlot) drawTimeAxis(ticks []tick) {
	axis, labels := slices.Repeat([]string{"─"}, t.columns), ""
	for _, tick := range ticks {
		column := t.column(tick.place)
		start := min(max(t.left+1+column-len(tick.label)/2, 0), t.width-len(tick.label))
		axis[column] = "┬"
		if labels == "" || start > len(labels) {
			labels = ruler.FillRight(labels, start) + tick.label
		}
	}
	t.line(strings.Repeat(" ", t.left), "└", strings.Join(axis, ""))
	t.line(labels)
}
