package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
)

func (a *app) newEvents() *cobra.Command {
	f := readFlags{allValidTimes: true}
	c := &cobra.Command{
		Use:   "events [ID...]",
		Short: "Show what the register was told",
		Long: `Events shows each change as it was given, also where no state changed: a patch, a
replace, an end or a retraction, with who told it, why, and from which file and
line. The rows come by id, and then in the order in which they were recorded.

A recreate that replaces or moves a point is a retraction and then its changes.
A row that a load only repeated is not listed again.`,
		Example: `  asof events canal-12 --fields _valid_at,change,data,_event_type
  asof events --where change=retract`,
		RunE: func(c *cobra.Command, args []string) error {
			return a.list(c, &f, query.Open, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				return s.Events(ctx, ids(args), f.request, out)
			})
		},
	}
	f.addPin(c)
	f.addListing(c)
	return c
}
