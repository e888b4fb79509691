package cmd

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"asof/internal/source"
	"asof/internal/timeline"
	"asof/internal/write"
)

func (a *app) newRecreate() *cobra.Command {
	var f editFlags
	var steps string
	var dialect source.Dialect
	c := &cobra.Command{
		Use:   "recreate {ID [FIELD...] --valid-at TIME | --steps FILE}",
		Short: "Replace, insert, move or retract a point in the past",
		Long: `Recreate puts a change in the place of whatever a point said, or inserts a point
that was missed. Later points are rebuilt on top.

The point's other fields go: one that you do not name falls back to its value
before the point, or is gone if it had none. To correct some fields and keep the
rest, use amend. --move-to also keeps them.

` + fieldSyntaxHelp + `

--steps applies one repair of many steps, over many entities. Each line of the
file has "id" and "valid_at", and any of "op" (recreate or amend), "type",
"event_type", "data", "replace", "end", "until", "move_to" and "retract".`,
		Example: `  asof recreate canal-12 owner=Bakker --valid-at 2021-06-01
  asof recreate canal-12 --valid-at 2021-06-01 --move-to 2021-07-01
  asof recreate canal-12 status=vacant --valid-at 2020-03 --until 2020-09
  asof recreate canal-12 --valid-at 2021-07-01 --retract
  echo '{"id": "dike-7", "valid_at": "2021", "data": {"owner": "Bakker"}}' | asof recreate --steps -`,
		Args: func(c *cobra.Command, args []string) error {
			switch hasSteps := c.Flags().Changed("steps"); {
			case hasSteps && len(args) > 0:
				return errors.New("--steps takes its ids and fields from the file")
			case hasSteps:
				return nil
			}
			return cmp.Or(needsID(c, args), refuseWithout("--steps", &dialect))
		},
		RunE: func(c *cobra.Command, args []string) (err error) {
			if len(args) > 0 {
				return a.runEdit(c, &f, timeline.Recreate, args)
			}
			event := write.Event{File: steps}
			in, err := a.input(c, dialect, steps)
			if err != nil {
				return err
			}
			if event.Steps, err = source.Steps(c.Context(), in); err != nil {
				return err
			}
			return a.applyEvent(c, &f, event)
		},
	}
	c.Flags().String("valid-at", "", "the `TIME` of the point")
	addUntilFlag(c)
	c.Flags().String("move-to", "", "it happened at `TIME` instead; any fields patch it")
	c.Flags().BoolVar(&f.retract, "retract", false, "it never happened")
	f.add(c)
	c.Flags().StringVar(&steps, "steps", "", "read the steps of a repair from `FILE`, or - for stdin")
	addDialectFlags(c, &dialect)
	for _, flag := range []string{"valid-at", "until", "move-to", "retract", "data", "replace", "end"} {
		c.MarkFlagsMutuallyExclusive("steps", flag)
	}
	return c
}
