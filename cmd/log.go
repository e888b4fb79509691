package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
)

func (a *app) newLog() *cobra.Command {
	var f readFlags
	c := &cobra.Command{
		Use:   "log",
		Short: "List the commits",
		Long: `Log lists the commits, oldest first: when each became visible, who made it and why,
its files and its counts. --meta adds its event and its hash. With --type it
lists the commits that wrote to that type, and the reverts.`,
		Example: `  asof log
  asof log --where 'projected_at>=3 days ago' --sort -commit --fields commit,projected_at,command`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			return a.list(c, &f, query.At, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				s.Pin.Type = c.Flag("type").Value.String() // that of the settings hides no commit
				return s.Log(ctx, s.Pin.Type, f.request, out)
			})
		},
	}
	f.addCommitPin(c)
	f.addListing(c)
	f.addPivot(c)
	return c
}
