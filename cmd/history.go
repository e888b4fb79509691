package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/timeline"
)

func (a *app) newHistory() *cobra.Command {
	f := readFlags{allValidTimes: true}
	var changes, revisions bool
	c := &cobra.Command{
		Use:   "history [ID...]",
		Short: "Show whole timelines, or how each point was revised",
		Long: `History shows a row for each point or expiry of a timeline, as it was known at the
recorded time. _recorded_at is when the point got that state.

--revisions shows a row for each state that a point has had: _revision 1 is its
first release, and the one without a _recorded_until is the latest.`,
		Example: `  asof history canal-12
  asof history canal-12 --recorded-at 2022-03
  asof history canal-12 --revisions --valid-at 2022-01-01`,
		RunE: func(c *cobra.Command, args []string) error {
			mode := timeline.Points
			if changes {
				mode = timeline.Changes
			} else if revisions {
				mode = timeline.Revisions
			}
			return a.list(c, &f, query.Open, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				return s.History(ctx, ids(args), mode, f.request, out)
			})
		},
	}
	c.Flags().BoolVar(&changes, "changes", false, "join neighbours that have the same state")
	c.Flags().BoolVar(&revisions, "revisions", false, "show every state that each point has had")
	c.MarkFlagsMutuallyExclusive("changes", "revisions")
	f.addAll(c)
	return c
}
