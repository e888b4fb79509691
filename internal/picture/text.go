package picture

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// minWidth is the narrowest that a picture in text can be.
const minWidth = 40

// Widths of a column in text, its left border included.
const (
	narrowestColumn = 6
	widestColumn    = 28
)

// keyBudget is about how many bytes of one state the key shows.
const keyBudget = 600

// shortKey is how many cells a key can list without pushing the picture off a screen.
const shortKey = 12

// textLimit allows fewer bands than would fit, because each cell also takes a place in the key.
var textLimit = limit{exact: 24, banded: 12}

// WriteText draws the picture for a terminal, with a key to the states.
// No line is wider than width or 40 characters, whichever is more.
func (p Picture) WriteText(w io.Writer, width int, colour bool) error {
	t := &textPicture{Picture: p, textDocument: textDocument{width: max(width, minWidth), colour: colour}}
	t.paragraph(words(p.title() + ": " + p.summary()))
	if len(p.Snapshots) > 0 {
		t.layOut()
		isKeyFirst := len(t.cells) > shortKey
		if isKeyFirst {
			t.drawKey()
		}
		t.line("")
		t.drawGrid()
		t.drawValidAxis()
		t.line("")
		t.drawLegend()
		if notes := t.notes(); notes != nil {
			t.line("")
			t.paragraph(words(notes...))
		}
		if !isKeyFirst {
			t.drawKey()
		}
	}
	_, err := io.WriteString(w, t.out.String())
	return err
}

type textPicture struct {
	Picture
	*grid
	textDocument
	edges []int // where each column's left border stands, and then the right border
}

// layOut takes as many columns as fit. The last must have room for its label.
func (t *textPicture) layOut() {
	recorded := t.recordedAxis(textLimit)
	left := recorded.labelWidth() + 1
	room := t.width - left - 1
	fitting := func(labelWidth int) axis {
		return t.validAxis(limit{min(textLimit.exact, 1+(room-labelWidth)/narrowestColumn), textLimit.banded})
	}
	valid := fitting(len(time.DateOnly))
	if valid.labelWidth() > len(time.DateOnly) {
		valid = fitting(len(microsecondLayout))
	}
	t.grid = t.newGrid(valid, recorded)

	columns := valid.bands()
	last := max(min(room/columns, widestColumn), valid.labelWidth())
	each := min((room-last)/max(columns-1, 1), widestColumn)
	for column := range columns {
		t.edges = append(t.edges, left+column*each)
	}
	t.edges = append(t.edges, min(t.edges[columns-1]+widestColumn, left+room))
}

// paint sets black on a tint, which reads alike on light and dark terminals.
func (t *textPicture) paint(m mark, s string) string {
	if !t.colour {
		return s
	}
	return fmt.Sprintf("\x1b[38;5;16;48;5;%dm%s\x1b[0m", looks[m].tint, s)
}

// drawValidAxis starts each label below its column's left border, on as many
// levels as keep the labels apart.
func (t *textPicture) drawValidAxis() {
	step := t.edges[1] - t.edges[0]
	levels := min((t.valid.labelWidth()+step)/step, t.valid.bands())
	for level := range levels {
		var dates, clocks string
		for column := level; column < t.valid.bands(); column += levels {
			dates = ruler.FillRight(dates, t.edges[column]) + t.valid.labels[column].date
			clocks = ruler.FillRight(clocks, t.edges[column]) + t.valid.labels[column].clock
		}
		t.line(dates)
		if t.valid.hasClock() {
			t.line(clocks)
		}
	}
	t.line(ruler.FillLeft("valid time →", t.edges[len(t.edges)-1]+1))
}

func (t *textPicture) drawLegend() {
	const entryWidth = 40
	perLine := min(t.width/entryWidth, 3)
	var entries []string
	for m := firstMark; m <= ended; m++ {
		entries = append(entries, t.paint(m, looks[m].glyph)+fmt.Sprintf(" %-16s %-21s", m, looks[m].meaning))
	}
	for line := range slices.Chunk(entries, perLine) {
		t.line(line...)
	}
}

func (t *textPicture) drawKey() {
	t.line("")
	indent := len(strconv.Itoa(len(t.cells))) + 2
	for _, c := range t.cells {
		lines := wrap(listed(append([]string{c.mark().String()}, t.origin(c.Entry)...)), t.width-indent)
		if c.isEnd() {
			lines = append(lines, ended.String())
		}
		lines = append(lines, wrap(listed(spell(c.fields, keyBudget)), t.width-indent)...)

		tag := c.tag()
		margin := t.paint(c.mark(), tag) + strings.Repeat(" ", indent-ruler.StringWidth(tag))
		for _, line := range lines {
			t.line(margin, line)
			margin = strings.Repeat(" ", indent)
		}
	}
	if len(t.common) > 0 {
		t.line("")
		t.paragraph(t.commonFields(keyBudget))
	}
}

// tag links a cell to the key.
func (c *cell) tag() string { return looks[c.mark()].glyph + strconv.Itoa(c.number) }
