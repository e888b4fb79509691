package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
)

func (a *app) newBlame() *cobra.Command {
	var f readFlags
	c := &cobra.Command{
		Use:   "blame ID",
		Short: "Show which event gave each field its value",
		Long: `Blame shows, for each field of an entity's state, the event that last changed its
value: when, by whom, why, and from which line of which file.`,
		Example: `  asof blame canal-12
  asof blame canal-12 --valid-at 2020-06 --where field=owner`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			return a.list(c, &f, query.Open, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				return s.Blame(ctx, args[0], f.request, out)
			})
		},
	}
	f.addAll(c)
	return c
}
