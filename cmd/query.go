package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/fault"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/source"
)

func (a *app) newQuery() *cobra.Command {
	var f readFlags
	var batch string
	var mapping source.Mapping
	var dialect source.Dialect
	c := &cobra.Command{
		Use:   "query [ID...]",
		Short: "Show the states at a point on the three axes",
		Long: `Query shows the state of the given entities, or of all that are present, by id.
An ID that is absent exits 3.

--batch is a point-in-time join. Each row of the file has an id, a valid_at and
perhaps a recorded_at; it comes back in order with its own columns and the state
then, if there was one. To keep later knowledge out of a file that has one time
column, name that column with --recorded-col too.`,
		Example: `  asof query
  asof query canal-12 --valid-at 2021-07 --recorded-at 2022-03 --meta
  asof query --where 'value>=300000' --sort -value --fields _id,owner,value -o csv
  printf 'id,valid_at\ncanal-12,2019\ncanal-12,2023\n' | asof query --batch -`,
		RunE: func(c *cobra.Command, args []string) error {
			if c.Flags().Changed("batch") {
				in, err := a.input(c, dialect, batch)
				if err != nil {
					return err
				}
				return a.runBatch(c, &f, in, mapping, args)
			}
			if len(mapping.ID) > 0 || mapping.Entity != "" || mapping.ValidCol != "" || mapping.RecordedCol != "" {
				return usage("--id, --entity, --valid-col and --recorded-col are about the rows of --batch").Hint("ids go without a flag: asof query ID")
			}
			if err := refuseWithout("--batch", &dialect); err != nil {
				return err
			}
			return a.list(c, &f, query.Open, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				return s.States(ctx, ids(args), f.request, out)
			})
		},
	}
	f.addAll(c)
	c.Flags().StringVar(&batch, "batch", "", "answer each row of `FILE`, or - for stdin; the flags below say how to read it")
	addColumnFlags(c, &mapping)
	addDialectFlags(c, &dialect)
	return c
}

func (a *app) runBatch(c *cobra.Command, f *readFlags, in source.Input, mapping source.Mapping, args []string) error {
	if len(args) > 0 {
		return usage("--batch takes its ids from the file")
	}
	f.allValidTimes = true
	return a.list(c, f, query.Open, func(ctx context.Context, s *query.Scope, out listing.Output) error {
		unanswered, err := s.Batch(ctx, in, mapping, f.request, out)
		if err == nil && unanswered > 0 {
			a.say("no state for %s of the batch", fault.Count(unanswered, "row"))
		}
		return err
	})
}
