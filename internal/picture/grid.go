package picture

import (
	"cmp"
	"fmt"
	"slices"

	"asof/internal/fault"
	"asof/internal/timeline"
)

// grid is what a picture shows, whatever it is drawn with. Each square holds the
// answer at the last valid and recorded time of its bands.
type grid struct {
	valid, recorded axis
	squares         [][]square // by row from the bottom, then by column
	cells           []*cell    // by row, then by column
	common          []field    // what all the states shown agree on
	hidden          int        // snapshots without a cell
}

// square is where a row and a column cross.
type square struct {
	cell   *cell // nil where nothing had been recorded
	hidden tally // the snapshots that belong here but have no cell
}

// cell is the squares in which one snapshot is the answer. Later snapshots can
// only cut into it from the right, so it is a staircase that rises to the left.
type cell struct {
	*timeline.Entry
	number      int   // from 1
	row, column int   // of its bottom left square
	widths      []int // in squares, from its bottom row up
	fields      []field
}

func (c *cell) isEnd() bool { return !c.State.Exists() }

func (p Picture) newGrid(valid, recorded axis) *grid {
	g := &grid{valid: valid, recorded: recorded}
	cells := map[*timeline.Entry]*cell{}
	leaders := make([]*timeline.Entry, valid.bands()) // the greatest so far in each column
	rest := p.Snapshots
	for row := range recorded.bands() {
		n, _ := slices.BinarySearchFunc(rest, row+1, func(s timeline.Entry, row int) int {
			return cmp.Compare(recorded.band(s.Recorded), row)
		})
		written := rest[:n]
		rest = rest[n:]
		for i := range written {
			s := &written[i]
			if leader := &leaders[valid.band(s.Valid)]; *leader == nil || s.Valid >= (*leader).Valid {
				*leader = s
			}
		}
		squares := g.addRow(leaders, cells)
		for i := range written {
			if s := &written[i]; cells[s] == nil {
				squares[valid.band(s.Valid)].hidden.add(s)
				g.hidden++
			}
		}
	}
	g.setFields(p.Fields)
	return g
}

// addRow adds a row on top, in which each leader reaches up to the next.
func (g *grid) addRow(leaders []*timeline.Entry, cells map[*timeline.Entry]*cell) []square {
	squares := make([]square, len(leaders))
	var current *cell
	for column, s := range leaders {
		if s != nil {
			if cells[s] == nil {
				cells[s] = &cell{Entry: s, number: len(g.cells) + 1, row: len(g.squares), column: column}
				g.cells = append(g.cells, cells[s])
			}
			current = cells[s]
			current.widths = append(current.widths, 0)
		}
		if current != nil {
			current.widths[len(current.widths)-1]++
		}
		squares[column].cell = current
	}
	g.squares = append(g.squares, squares)
	return squares
}

// at returns the cell in a square, which may lie outside the grid, or nil.
func (g *grid) at(row, column int) *cell {
	if row < 0 || row >= g.recorded.bands() || column < 0 || column >= g.valid.bands() {
		return nil
	}
	return g.squares[row][column].cell
}

// notes says what the grid leaves out.
func (g *grid) notes() []string {
	var notes []string
	for _, a := range []axis{g.valid, g.recorded} {
		if a.isBanded() {
			notes = append(notes, a.banding())
		}
	}
	if notes != nil {
		notes = append(notes, "A band is labelled with its first time and shows the state at its last.")
	}
	if g.hidden > 0 {
		notes = append(notes, fmt.Sprintf("Not drawn: %s. A mark on its own shows where these include a correction or an end.",
			fault.Count(g.hidden, "snapshot")))
	}
	return notes
}
