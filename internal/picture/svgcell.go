package picture

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// Pixels between a cell and the edge of its squares, and between it and its text.
const (
	cellInset   = 2
	cellPadding = 6
)

// Bytes of state that are shown on hover: by all cells together, and by each at least and at most.
const (
	hoverBudget   = 100_000
	shortestHover = 150
	longestHover  = 2_000
)

func (s *svgPicture) drawCells() {
	budget := min(max(hoverBudget/len(s.cells), shortestHover), longestHover)
	for _, c := range s.cells {
		s.printf(`<g><title>%s</title>`, html.EscapeString(s.hover(c, budget)))
		class := c.mark().String()
		if c.isEnd() {
			class += " hatched"
		}
		s.printf(`<path class="cell %s" d="%s"/>`, class, s.outline(c))
		s.drawCaption(c)
		s.printf(`</g>`)
	}
	for row, squares := range s.squares {
		for column := range squares {
			hidden := &squares[column].hidden
			if m, notable := hidden.notable(); notable {
				s.printf(`<use href="#%s" transform="translate(%d %d)scale(.7)"><title>Not drawn: %s</title></use>`,
					m, s.x(column+1)-8, s.y(row)-8, hidden)
			}
		}
	}
}

func (s *svgPicture) hover(c *cell, budget int) string {
	state := []string{ended.String()}
	if !c.isEnd() {
		state = spell(c.allFields, budget)
	}
	return strings.Join(slices.Concat([]string{c.mark().String(), strings.Join(s.origin(c.Entry), ", ")}, state), "\n")
}

// outline returns the path along the bottom of a cell and up its stairs.
func (s *svgPicture) outline(c *cell) string {
	var path strings.Builder
	left := s.x(c.column) + cellInset
	fmt.Fprintf(&path, "M%d %d", left, s.y(c.row)-cellInset)
	for i, width := range c.widths {
		if i+1 == len(c.widths) || c.widths[i+1] != width {
			fmt.Fprintf(&path, "H%dV%d", s.x(c.column+width)-cellInset, s.y(c.row+i+1)+cellInset)
		}
	}
	fmt.Fprintf(&path, "H%dz", left)
	return path.String()
}

// drawCaption writes, in the bottom row of a cell, as much as fits of its operation and state.
func (s *svgPicture) drawCaption(c *cell) {
	const glyphWidth, leastReadable = 15, 10
	width := c.widths[0]*s.columnWidth - 2*(cellInset+cellPadding)
	lines := max((s.rowHeight-2*cellInset-cellPadding)/lineHeight, 1)
	x := s.x(c.column) + cellInset + min(cellPadding, s.columnWidth/8)
	y := s.y(c.row+1) + (s.rowHeight-lines*lineHeight)/2 + 12

	s.glyph(c.mark(), x+5, y-4)
	heading := c.mark().String()
	if lines > 1 && chars(width-glyphWidth) >= len(heading) {
		s.text("operation "+heading, x+glyphWidth, y, heading)
		y, lines = y+lineHeight, lines-1
	} else {
		x, width = x+glyphWidth, width-glyphWidth
	}
	switch {
	case chars(width) < leastReadable || s.hidesNotable(c):
	case c.isEnd():
		s.glyph(ended, x+5, y-4)
		s.text("mono changed", x+glyphWidth, y, ended.String())
	default:
		s.drawFields(c.fields, x, y, chars(width), lines)
	}
}

// hidesNotable reports whether marks of hidden snapshots stand where a cell's fields would.
func (s *svgPicture) hidesNotable(c *cell) bool {
	return slices.ContainsFunc(s.squares[c.row][c.column:][:c.widths[0]], func(sq square) bool {
		_, notable := sq.hidden.notable()
		return notable
	})
}

// drawFields writes a field on each line. If not all fit, those that changed come first.
func (s *svgPicture) drawFields(fields []field, x, y, width, lines int) {
	more := ""
	if len(fields) > lines {
		fields, more = slices.Concat(partition(fields))[:lines], " "+ellipsis
	}
	for i, f := range fields {
		class, text := "mono", f.String()
		if f.changed {
			class += " changed"
		}
		if i == lines-1 {
			text += more
		}
		s.text(class, x, y+i*lineHeight, clip(text, width))
	}
}
