package cmd

import (
	"github.com/spf13/cobra"

	"asof/internal/timeline"
)

func (a *app) newRegister() *cobra.Command {
	var f editFlags
	c := &cobra.Command{
		Use:   "register ID FIELD...",
		Short: "Add an entity, or a new last point to its timeline",
		Long: `Register adds the first point of an entity's timeline, or a new last point. It
never rewrites the past: amend and recreate do that.

` + fieldHelp,
		Example: `  asof register mill-3 owner=Claes value=410000 --valid-at 2023-01-01
  asof register mill-3 'tags:=["listed"]' --valid-at 2023-06-01
  asof register mill-3 status=rented --valid-at 2024-01-01 --until 2024-07-01
  asof register mill-3 --end`,
		Args: needsID,
		RunE: func(c *cobra.Command, args []string) error { return a.runEdit(c, &f, timeline.Register, args) },
	}
	c.Flags().String("valid-at", "", "the `TIME` from which this holds (default: now)")
	addUntilFlag(c)
	f.add(c)
	return c
}
