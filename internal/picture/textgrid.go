package picture

import "strings"

// junctions are indexed by which arms they have: 1 up, 2 right, 4 down, 8 left.
var junctions = []rune(" ╵╶└╷│┌├╴┘─┴┐┤┬┼")

// drawGrid draws each row as a line of contents above a line of borders.
func (t *textPicture) drawGrid() {
	margin := func(label string) string { return ruler.FillLeft(label+" ", t.edges[0]) }
	t.line("↑ recorded time")
	t.line(margin(""), t.borders(t.recorded.bands()))
	for row := t.recorded.bands() - 1; row >= 0; row-- {
		t.line(margin(t.recorded.labels[row].date), t.contents(row))
		t.line(margin(t.recorded.labels[row].clock), t.borders(row))
	}
}

// inside returns the width between the left border of a column and that of a later one.
func (t *textPicture) inside(from, to int) int { return t.edges[to] - t.edges[from] - 1 }

// borders returns the line below a row. Below the first it is the valid axis, with ticks.
func (t *textPicture) borders(row int) string {
	var line strings.Builder
	columns := t.valid.bands()
	wall := func(row, column int) bool {
		onAxis := column == 0 && 0 <= row && row < t.recorded.bands()
		return onAxis || t.at(row, column-1) != t.at(row, column)
	}
	floor := func(column int) bool {
		onAxis := row == 0 && 0 <= column && column < columns
		return onAxis || t.at(row, column) != t.at(row-1, column)
	}
	for column := 0; column <= columns; column++ {
		tick := row == 0 && column < columns
		arms := 0
		for i, has := range []bool{wall(row, column), floor(column), wall(row-1, column) || tick, floor(column - 1)} {
			if has {
				arms |= 1 << i
			}
		}
		if arms == 0 {
			line.WriteString(t.fill(t.at(row, column), "", 1))
		} else {
			line.WriteRune(junctions[arms])
		}
		switch {
		case column == columns:
		case floor(column):
			line.WriteString(strings.Repeat("─", t.inside(column, column+1)))
		default:
			line.WriteString(t.fill(t.at(row, column), "", t.inside(column, column+1)))
		}
	}
	return line.String()
}

// contents returns the line through a row.
func (t *textPicture) contents(row int) string {
	var line strings.Builder
	columns := t.valid.bands()
	for from, to := 0, 0; from < columns; from = to {
		c := t.at(row, from)
		for to < columns && t.at(row, to) == c {
			to++
		}
		line.WriteString("│" + t.stretch(row, from, to))
	}
	return line.String() + "│"
}

// stretch returns the part of a row that one cell takes: its caption if the cell
// starts here, and a mark at the right of each square that hides a correction or an end.
func (t *textPicture) stretch(row, from, to int) string {
	c := t.at(row, from)
	var text strings.Builder
	start := t.edges[from] + 1
	fillTo := func(end int) {
		caption := ""
		if c != nil && c.row == row && text.Len() == 0 {
			caption = c.caption(end - start)
		}
		text.WriteString(t.fill(c, caption, end-start))
	}
	for column := from; column < to; column++ {
		if m, notable := t.squares[row][column].hidden.notable(); notable {
			fillTo(t.edges[column+1] - 1)
			text.WriteString(t.paint(m, looks[m].glyph))
			start = t.edges[column+1]
		}
	}
	fillTo(t.edges[to])
	return text.String()
}

// fill returns a stretch of a cell, or of the empty space, that starts with a caption.
func (t *textPicture) fill(c *cell, caption string, width int) string {
	rest := max(width-ruler.StringWidth(caption), 0)
	switch {
	case c == nil || width == 0:
		return strings.Repeat(" ", width)
	case c.isEnd():
		return t.paint(ended, caption+strings.Repeat("░", rest))
	}
	return t.paint(c.mark(), caption+strings.Repeat(" ", rest))
}

// caption returns the tag and as much as fits of what the snapshot changed.
func (c *cell) caption(width int) string {
	const leastReadable = 8
	caption := c.tag()
	room := width - ruler.StringWidth(caption) - 1
	changed, _ := partition(c.fields)
	switch {
	case room < 0:
		return caption
	case c.isEnd():
		spelled := " " + looks[ended].glyph + " " + ended.String() + " "
		if ruler.StringWidth(spelled) <= room {
			return caption + spelled
		}
		return caption + looks[ended].glyph
	case room < leastReadable || changed == nil:
		return caption
	}
	spelled := spell(changed, keyBudget)
	name := excerpt(changed[0].name, longestName) + "="
	if ruler.StringWidth(name)+leastReadable/2 > room {
		spelled[0] = strings.TrimPrefix(spelled[0], name) // the key has the name, and the value says more
	}
	return caption + " " + clip(strings.Join(spelled, ", "), room)
}
