package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"asof/internal/picture"
	"asof/internal/query"
	"asof/internal/render"
)

func (a *app) newTimeline() *cobra.Command {
	f := readFlags{allValidTimes: true}
	var svg string
	var width int
	c := &cobra.Command{
		Use:   "timeline ID",
		Short: "Draw an entity: valid time across, recorded time up",
		Long: `Timeline draws every state of an entity, with valid time across and recorded time
up. An insert is at the bottom left, appends climb to the right, and a correction
lays a new layer over old points.

It uses colour on a terminal, unless NO_COLOR is set.`,
		Example: `  asof timeline canal-12
  asof timeline canal-12 --fields owner --svg canal-12.svg`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			if c.Flags().Changed("output") && a.format != render.Table {
				return usage("timeline draws a picture, which has no %s form", a.format).Hint("asof snapshots gives its data, and --svg an image")
			}
			if err := a.checkOutputPath(svg); err != nil {
				return err
			}
			return a.withScope(c, &f, query.Open, func(s *query.Scope) (err error) {
				p := picture.Picture{Title: args[0], Zone: a.zone}
				if p.Snapshots, p.Fields, err = s.Drawing(args[0], f.request.Fields); err != nil {
					return err
				}
				if svg != "" {
					err = a.writeFile(svg, p.WriteSVG)
				} else {
					err = p.WriteText(a.stdout, cmp.Or(width, a.screen.Width()), a.screen.Colour)
				}
				if err == nil {
					a.say("pin: %s", a.pinLine(s.Pin))
				}
				return err
			})
		},
	}
	c.Flags().StringVar(&svg, "svg", "", "write an SVG picture to `FILE`, or - for stdout")
	c.Flags().IntVar(&width, "width", 0, "`COLUMNS` for text, at least 40 (default: the terminal's, $COLUMNS, or 80)")
	f.addPin(c)
	f.addProjection(c)
	f.addFields(c)
	return c
}
