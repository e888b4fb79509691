package cmd

import (
	"github.com/spf13/cobra"

	"asof/internal/picture"
	"asof/internal/query"
)

func (a *app) newTimeline() *cobra.Command {
	var f pictureFlags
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
			return a.draw(c, &f, "snapshots", func(s *query.Scope) (drawing, error) {
				snapshots, fields, err := s.Drawing(args[0], f.request.Fields)
				return picture.Picture{Title: args[0], Snapshots: snapshots, Fields: fields, Zone: a.zone}, err
			})
		},
	}
	f.add(c)
	f.addFields(c)
	return c
}
