package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
)

func (a *app) newLog() *cobra.Command {
	return a.withCatalogListing(a.listCommits, &cobra.Command{
		Use:   "log",
		Short: "List the commits",
		Long: `Log lists the commits, oldest first: when each became visible, who made it and why,
its files and its counts. --meta adds its event and its hash. With --type it
lists the commits that wrote to that type, and the reverts.`,
		Example: `  asof log
  asof log --where 'projected_at>=3 days ago' --sort -commit --fields commit,projected_at,command`,
		Args: cobra.NoArgs,
	})
}

func (a *app) listCommits(ctx context.Context, s *query.Scope, _ []string, request listing.Request, out listing.Output) error {
	s.Pin.Type = a.command.Flag("type").Value.String() // that of the settings hides no commit
	return s.Log(ctx, s.Pin.Type, request, out)
}
