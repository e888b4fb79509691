package cmd

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"asof/internal/demo"
	"asof/internal/store"
)

func (a *app) newDemo() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Make demo.db, and show how it was made",
		Long: `Demo tells the story of one invented house, and shows each command with its
answer. It leaves the register in demo.db, or where --db says, and never
overwrites a file. The examples in each command's help run on that register.`,
		Example: "  asof demo",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if !c.Flags().Changed("db") {
				a.db = "demo.db"
			}
			// The user's own settings are for their own registers.
			fixed := []string{"--db", a.db, "--type", store.DefaultType, "--output", "table", "--tz", "UTC", "--by", "demo", "--receipts=", "--quiet"}
			return demo.Play(a.db, a.stdout, func(args []string, stdout io.Writer) error {
				step := newApp(c.Context(), a.World)
				step.stdout.w = stdout
				return step.execute(c.Context(), slices.Concat(fixed, args))
			})
		},
	}
}
