package picture

import (
	"fmt"
	"maps"

	"asof/internal/doc"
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

	values    map[string]doc.Value
	fields    []field // without the grid's common ones
	allFields []field
}

func (c *cell) isEnd() bool { return !c.State.Exists() }

func (p Picture) newGrid(valid, recorded axis) *grid {
	g := &grid{valid: valid, recorded: recorded}
	byRow := make([][]*timeline.Entry, recorded.bands())
	for i, s := range p.Snapshots {
		row := recorded.band(s.Recorded)
		byRow[row] = append(byRow[row], &p.Snapshots[i])
	}
	cells := map[*timeline.Entry]*cell{}
	winners := make([]*timeline.Entry, valid.bands()) // of the snapshots so far in each column
	for row, written := range byRow {
		for _, s := range written {
			column := valid.band(s.Valid)
			if winners[column] == nil || s.Valid >= winners[column].Valid {
				winners[column] = s
			}
		}
		g.addRow(winners, cells)
		for _, s := range written {
			if cells[s] == nil {
				g.squares[row][valid.band(s.Valid)].hidden.add(s)
				g.hidden++
			}
		}
	}
	g.setFields(p.Fields)
	return g
}

// addRow adds a row on top, in which the cell of each winner reaches right to the next winner.
func (g *grid) addRow(winners []*timeline.Entry, cells map[*timeline.Entry]*cell) {
	squares := make([]square, len(winners))
	var current *cell
	for column, s := range winners {
		if s != nil {
			if cells[s] == nil {
				cells[s] = &cell{Entry: s, number: len(g.cells) + 1, row: len(g.squares), column: column, values: maps.Collect(s.State.Members())}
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
		if a.bands() < a.times {
			notes = append(notes, fmt.Sprintf("%d %s times are grouped into %d bands.", a.times, a.name, a.bands()))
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
