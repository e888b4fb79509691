package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"asof/internal/fault"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
)

func (a *app) newDiff() *cobra.Command {
	var f readFlags
	var exitCode bool
	c := &cobra.Command{
		Use:   "diff [ID...]",
		Short: "Show what differs between two pins",
		Long: `Diff shows a row for each field that was added, removed or changed between two
pins. A plain time flag sets both sides, and a time that is left out has the
default that it has in query. _commit and _event_id are those of the snapshot
that answers on the "to" side; blame says which event gave a field.

--fields and --where take the columns of these rows, and also data fields: to
compare only those, or only entities that meet a condition on either side.`,
		Example: `  asof diff --from-valid-at 2020-06 --to-valid-at 2023
  asof diff --valid-at 2022-06 --from-recorded-at 2022-03 --fields owner
  asof diff --from-valid-at 2017 --where change=added`,
		RunE: func(c *cobra.Command, args []string) error { return a.runDiff(c, &f, ids(args), exitCode) },
	}
	for _, side := range []string{"from", "to"} {
		addTimeFlags(c.Flags(), side+"-", "the valid `TIME` to compare "+side, "the recorded `TIME` to compare "+side, "the projected `TIME` to compare "+side)
	}
	c.Flags().BoolVar(&exitCode, "exit-code", false, "exit 7 if anything differs")
	f.addAll(c)
	f.addPivot(c)
	return c
}

func (a *app) runDiff(c *cobra.Command, f *readFlags, ids []string, exitCode bool) error {
	target, targetErr := a.target(c, f)
	from, fromErr := a.times(c, "from-")
	to, toErr := a.times(c, "to-")
	if err := cmp.Or(targetErr, fromErr, toErr); err != nil {
		return err
	}
	if from == (query.Times{}) && to == (query.Times{}) {
		return usage("the two sides are the same").Hint("give at least one of --from-valid-at, --from-recorded-at and --from-projected-at")
	}
	return a.view(c, func(latest *store.View) error {
		sides, err := query.OpenComparison(latest, target, from.Or(target.Times), to.Or(target.Times))
		if err != nil {
			return err
		}
		a.answerAt(sides.To)
		options := a.renderOptions(sides.To.Pin)
		options.Head = append(options.Head, member("from", a.pinJSON(sides.From.Pin)))
		out := render.New(a.stdout, options)
		pin := a.pinTimes("from-", sides.From.Pin) + " " + a.pinTimes("to-", sides.To.Pin) + a.pinSettings(sides.To.Pin)
		err = f.pivoted(c, out, func(out listing.Output) error { return sides.Diff(c.Context(), ids, f.request, out) })
		err = a.finish(out, err, pin)
		if others := otherTypes(sides.Types(), sides.To); err == nil && out.Rows() == 0 && target.Type == "" && f.projection == "" && len(others) > 0 {
			a.say("hint: that is only the type %s; --type compares %s", fault.Quote(sides.To.Stream.Type), fault.List(others))
		}
		if err == nil && exitCode && out.Rows() > 0 {
			return fault.New(fault.Differs, "%w", errSilent)
		}
		return err
	})
}
