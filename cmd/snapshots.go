package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/render"
)

type snapshotFlags struct {
	readFlags
	after  int64
	follow bool
}

func (a *app) newSnapshots() *cobra.Command {
	f := snapshotFlags{readFlags: readFlags{allValidTimes: true}}
	c := &cobra.Command{
		Use:   "snapshots [ID...]",
		Short: "Show the stored snapshots, or follow them as a change feed",
		Long: `Snapshots shows the snapshots that are stored and stand, by seq, with all their
metadata.

With --after or --follow it is a change feed: every snapshot as it was written,
and for each revert a row whose _reverts names the commits that no longer count.
To resume, pass the last _seq that you handled to --after.`,
		Example: `  asof snapshots canal-12 --fields _seq,_operation,_valid_at,owner,value
  asof snapshots --after 5 -o jsonl`,
		RunE: func(c *cobra.Command, args []string) error {
			switch {
			case f.after < 0:
				return usage("--after takes a seq, which is 0 or more")
			case f.follow:
				return a.follow(c, &f, ids(args))
			case c.Flags().Changed("after"):
				return a.list(c, &f.readFlags, query.OpenFeed, func(ctx context.Context, s *query.Scope, out listing.Output) error {
					return s.Feed(ctx, f.after, ids(args), f.request, out)
				})
			}
			return a.list(c, &f.readFlags, query.Open, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				return s.Snapshots(ctx, ids(args), f.request, out)
			})
		},
	}
	c.Flags().Int64Var(&f.after, "after", 0, "start the feed after this `SEQ`")
	c.Flags().BoolVar(&f.follow, "follow", false, "keep the feed going until it is stopped")
	f.addAll(c)
	for _, flag := range []string{"recorded-at", "projected-at", "sort", "pivot"} {
		c.MarkFlagsMutuallyExclusive("follow", flag)
	}
	return c
}

func (a *app) follow(c *cobra.Command, f *snapshotFlags, ids []string) error {
	if a.format == render.JSON {
		return usage("--follow never ends, and -o json is one object").Hint("use -o jsonl")
	}
	if a.format.IsBinary() {
		return usage("--follow never ends, and -o %s is one file", a.format).Hint("use -o jsonl or -o csv")
	}
	target, err := a.target(c, &f.readFlags)
	if err != nil {
		return err
	}
	var header []string
	return query.Follow(c.Context(), a.register(), target, f.after, func(s *query.Scope, after int64) error {
		options := a.renderOptions(s.Pin)
		options.PrintedHeader = header
		out := render.New(a.stdout, options)
		if err := s.Feed(c.Context(), after, ids, f.request, out); err != nil {
			return err
		}
		header = out.Columns() // new fields bring a new CSV header, rather than go missing
		defer a.sayGuarded(out)
		return out.Close()
	})
}
