// Package picture draws the history of one entity in two dimensions: valid time
// across, recorded time up, and a cell for each state.
package picture

import (
	"errors"
	"io"

	"asof/internal/instant"
	"asof/internal/timeline"
)

// Picture is the history of one entity. The state at valid time V as recorded at
// R is that of the greatest snapshot by (Valid, Recorded, Seq) among those with
// Valid <= V and Recorded <= R. A snapshot whose State does not exist is an end.
type Picture struct {
	Title     string
	Snapshots []timeline.Entry // sorted by (Recorded, Seq)
	Fields    []string         // the fields to show, in order
	Zone      instant.Zone
}

// WriteText draws the picture for a terminal of the given width.
func (p Picture) WriteText(io.Writer, int, bool) error { return errors.ErrUnsupported }

// WriteSVG draws the picture as an SVG document.
func (p Picture) WriteSVG(io.Writer) error { return errors.ErrUnsupported }
