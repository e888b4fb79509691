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
		Long: `Sql runs one SELECT in SQLite's dialect. Each type or projection T is a table of
its states at the pin, beside T_history and T_revisions, which hold the rows of
history and history --revisions. The columns of --meta are there if you name them.

The query cannot write, or touch another file. The type "default" needs its quotes.`,
		Example: `  asof sql 'SELECT owner, sum(value) AS total FROM "default" GROUP BY owner'
  asof sql 'SELECT _valid_at, count(*) AS releases FROM default_revisions GROUP BY 1'`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			text, err := a.textArgument(c, args[0])
			if err != nil {
				return err
			}
			return a.list(c, &f, query.At, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				return sqlview.Run(ctx, s, text, out)
			})
		},
	}
	f.addPin(c)
	f.addPivot(c)
	return c
}
