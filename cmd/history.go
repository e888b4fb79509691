package cmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/timeline"
)

// allFields is what --changes compares unless it is given others.
const allFields = "*"

type historyFlags struct {
	readFlags
	changes             []string
	revisions, releases bool
	during              string
}

func (a *app) newHistory() *cobra.Command {
	f := historyFlags{readFlags: readFlags{allValidTimes: true}}
	c := &cobra.Command{
		Use:   "history [ID...]",
		Short: "Show whole timelines, or how each point was revised",
		Long: `History shows a row for each point or expiry of a timeline, as it was known at the
recorded time. _recorded_at is when the point got that state.

--changes=FIELDS needs its = sign. It shows only those fields; another that you
name in --fields has its value from the start of the row.

--revisions shows a row for each state that a point has had: _revision 1 is the
first, and the one without a _recorded_until is the latest. --releases shows a
row for each point in each vintage, changed or not, with _release from 1.`,
		Example: `  asof history canal-12
  asof history canal-12 --recorded-at 2022-03
  asof history canal-12 --changes=owner --during 2020..2021
  asof history canal-12 --revisions --valid-at 2022-01-01`,
		RunE: func(c *cobra.Command, args []string) error {
			rows, err := a.historyRequest(c, &f)
			if err != nil {
				return err
			}
			return a.list(c, &f.readFlags, query.Open, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				return s.History(ctx, ids(args), rows, f.request, out)
			})
		},
	}
	c.Flags().StringSliceVar(&f.changes, "changes", nil, "join neighbours that have the same state, or the same `FIELDS`")
	c.Flag("changes").NoOptDefVal = allFields
	c.Flags().BoolVar(&f.revisions, "revisions", false, "show every state that each point has had")
	c.Flags().BoolVar(&f.releases, "releases", false, "show each point in each vintage")
	c.Flags().StringVar(&f.during, "during", "", "keep the rows that overlap `A..B`, which runs to the end of B")
	c.MarkFlagsMutuallyExclusive("changes", "revisions", "releases")
	f.addAll(c)
	return c
}

func (a *app) historyRequest(c *cobra.Command, f *historyFlags) (rows query.HistoryRequest, err error) {
	switch {
	case f.revisions:
		rows.Mode = timeline.Revisions
	case f.releases:
		rows.Mode = timeline.Releases
	case slices.Contains(f.changes, allFields):
		rows.Mode = timeline.Changes
	case len(f.changes) > 0:
		rows.Mode, rows.Compared = timeline.Changes, f.changes
	}
	if c.Flags().Changed("during") {
		if rows.First, rows.Last, err = a.zone.ParsePeriod(f.during); err != nil {
			return rows, fmt.Errorf("--during: %w", err)
		}
	}
	return rows, nil
}
