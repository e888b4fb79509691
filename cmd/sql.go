package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/sqlview"
)

func (a *app) newSQL() *cobra.Command {
	var f readFlags
	c := &cobra.Command{
		Use:   "sql {QUERY | @FILE | -}",
		Short: "Run joins and aggregates at a pin",
		Long: `Sql runs one SELECT in SQLite's dialect. For each type or projection T, it has:

  T                         the states at the pin
  T_at(valid [, recorded])  the states at those times, which may come from another table
  T_history, T_revisions    the rows of history and history --revisions
  T_releases                the rows of history --releases
  T_events                  the rows of events; asof_log has those of log

calendar(from, to, step) gives the starts and ends of each day, week, month,
quarter or year. The columns of --meta are there if you name them.

Times compare as times, and date functions work in --tz. A number equals the text
that spells it. A query that takes other text as a number or a time is refused.
It cannot write, or touch another file. The type "default" needs its quotes.`,
		Example: `  asof sql 'SELECT owner, sum(value) AS total FROM "default" GROUP BY owner'
  asof sql "SELECT date(ends), sum(value) FROM calendar('2020', '2023', 'year'), default_at(ends) GROUP BY 1"`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			text, err := a.textArgument(c, args[0])
			if err != nil {
				return err
			}
			var doubts []string
			err = a.list(c, &f, query.At, func(ctx context.Context, s *query.Scope, out listing.Output) (err error) {
				doubts, err = sqlview.Run(ctx, s, text, out)
				return err
			})
			a.sayHints(doubts)
			return err
		},
	}
	f.addPin(c)
	f.addPivot(c)
	return c
}
