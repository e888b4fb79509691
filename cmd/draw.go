package cmd

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/query"
	"asof/internal/render"
)

// pictureFlags are the flags that the commands which draw share.
type pictureFlags struct {
	readFlags
	svg   string
	width int
}

func (f *pictureFlags) add(c *cobra.Command) {
	f.allValidTimes = true
	c.Flags().StringVar(&f.svg, "svg", "", "write an SVG picture to `FILE`, or - for stdout")
	c.Flags().IntVar(&f.width, "width", 0, "`COLUMNS` for text, at least 40 (default: the terminal's, $COLUMNS, or 80)")
	f.addPin(c)
	f.addProjection(c)
}

// drawing is a picture in its two forms.
type drawing interface {
	WriteSVG(w io.Writer) error
	WriteText(w io.Writer, width int, colour bool) error
}

// draw runs a command that draws at a pin. The listing is the command that has the same data as rows.
func (a *app) draw(c *cobra.Command, f *pictureFlags, listing string, compose func(*query.Scope) (drawing, error)) error {
	if c.Flags().Changed("output") && a.format != render.Table {
		return usage("%s draws a picture, which has no %s form", c.Name(), a.format).Hint("asof %s gives its data, and --svg an image", listing)
	}
	switch extension := strings.ToLower(filepath.Ext(f.svg)); extension {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".pdf", ".eps", ".svgz":
		return usage("--svg writes SVG, which a %s file is not", extension).Hint("name a .svg file; a tool such as rsvg-convert makes other formats of that")
	}
	if err := a.checkOutputPath(f.svg); err != nil {
		return err
	}
	return a.withScope(c, &f.readFlags, query.Open, func(s *query.Scope) error {
		d, err := compose(s)
		if err != nil {
			return err
		}
		if f.svg != "" {
			err = a.writeFile(f.svg, d.WriteSVG)
		} else {
			err = d.WriteText(a.stdout, cmp.Or(f.width, a.screen.TerminalWidth, a.screen.Columns, 80), a.screen.Colour)
		}
		if err == nil {
			a.say("pin: %s", a.pinLine(s.Pin))
		}
		return err
	})
}
