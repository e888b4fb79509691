package cmd

import (
	"github.com/spf13/cobra"

	"asof/internal/timeline"
)

func (a *app) newAmend() *cobra.Command {
	var f editFlags
	c := &cobra.Command{
		Use:   "amend ID FIELD...",
		Short: "Add to what a point already says",
		Long: `Amend adds a change to a point that is there. The correction carries forward
into later points, up to one that says otherwise. What was known before stays
available under an earlier --recorded-at.

` + fieldHelp,
		Example: `  asof amend canal-12 value=350000 --reason "second appeal"
  asof amend canal-12 area=120 --valid-at 2020-01-01 --dry-run`,
		Args: needsID,
		RunE: func(c *cobra.Command, args []string) error { return a.runEdit(c, &f, timeline.Amend, args) },
	}
	c.Flags().String("valid-at", "", "the `TIME` of the point (default: the one in force now)")
	f.add(c)
	return c
}
