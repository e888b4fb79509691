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

type diffFlags struct {
	readFlags
	commits  []string
	exitCode bool
}

func (a *app) newDiff() *cobra.Command {
	var f diffFlags
	c := &cobra.Command{
		Use:   "diff [ID...]",
		Short: "Show what differs between two pins, or what commits changed",
		Long: `Diff shows a row for each field that was added, removed or changed between two
pins. A plain time flag sets both sides, and a time that is left out has the
default that it has in query. _commit and _event_id are those of the snapshot
that answers on the "to" side; blame says which event gave a field.

--commit compares the register before and after some commits, at all valid times
and in all types. Each row has its _type, and the period that it holds for.
--type, --valid-at and --recorded-at narrow that down. After a revert, _commit is
the earlier commit whose snapshot answers again, and not the revert.

--fields and --where take the columns of these rows, and also data fields: to
compare only those, or only entities that meet a condition on either side.`,
		Example: `  asof diff --from-valid-at 2020-06 --to-valid-at 2023
  asof diff --valid-at 2022-06 --from-recorded-at 2022-03 --fields owner
  asof diff --from-valid-at 2017 --where change=added
  asof diff --commit 4`,
		RunE: func(c *cobra.Command, args []string) error { return a.runDiff(c, &f, ids(args)) },
	}
	c.Flags().StringArrayVar(&f.commits, "commit", nil, "show what the commit `N`, or N..M, changed")
	for _, side := range []string{"from", "to"} {
		addTimeFlags(c.Flags(), side+"-", "the valid `TIME` to compare "+side, "the recorded `TIME` to compare "+side, "the projected `TIME` to compare "+side)
	}
	c.Flags().BoolVar(&f.exitCode, "exit-code", false, "exit 7 if anything differs")
	f.addAll(c)
	return c
}

func (a *app) runDiff(c *cobra.Command, f *diffFlags, ids []string) error {
	target, targetErr := a.target(c, &f.readFlags)
	from, fromErr := a.times(c, "from-")
	to, toErr := a.times(c, "to-")
	if err := cmp.Or(targetErr, fromErr, toErr); err != nil {
		return err
	}
	hasSides := from != (query.Times{}) || to != (query.Times{})
	switch hasCommits := c.Flags().Changed("commit"); {
	case hasCommits && hasSides:
		return usage("--commit gives both sides, so it goes with no --from- or --to- flag")
	case hasCommits:
		return a.diffCommits(c, f, target, ids)
	case !hasSides:
		return usage("the two sides are the same").Hint("give --commit, or at least one of --from-valid-at, --from-recorded-at and --from-projected-at")
	}
	return a.view(c, func(latest *store.View) error {
		sides, err := query.OpenComparison(latest, target, from.Or(target.Times), to.Or(target.Times))
		if err != nil {
			return err
		}
		pin := a.pinTimes("from-", sides.From.Pin) + " " + a.pinTimes("to-", sides.To.Pin) + a.pinSettings(sides.To.Pin)
		out, err := a.listDiff(c, f, sides, pin, func(out listing.Output) error { return sides.Diff(c.Context(), ids, f.request, out) })
		if others := otherTypes(sides.Types(), sides.To); err == nil && out.Rows() == 0 && target.Type == "" && f.projection == "" && len(others) > 0 {
			a.say("hint: that is only the type %s; --type compares %s", fault.Quote(sides.To.Stream.Type), fault.List(others))
		}
		hasValid := !from.Valid.IsZero() || !to.Valid.IsZero() || !target.Times.Valid.IsZero()
		if err == nil && !hasValid && !from.Recorded.IsZero() && sides.From.Pin.Valid != sides.To.Pin.Valid {
			a.say("hint: the valid times differ too, as each follows its recorded time; give --valid-at to compare one, or see history --revisions for all")
		}
		return err
	})
}

func (a *app) diffCommits(c *cobra.Command, f *diffFlags, target query.Target, ids []string) error {
	if len(f.commits) > 1 {
		return usage("--commit can be given only once").Hint("a range such as --commit 2..3 shows what those commits changed together")
	}
	first, last, err := parseCommitRange(f.commits[0])
	if err != nil {
		return err
	}
	target.Type = c.Flag("type").Value.String() // that of the settings hides no change
	return a.view(c, func(latest *store.View) error {
		impact, err := query.OpenImpact(latest, target, first, last)
		if err != nil {
			return err
		}
		out, err := a.listDiff(c, f, impact.Comparison, a.pinLine(impact.To.Pin), func(out listing.Output) error {
			return impact.List(c.Context(), ids, f.request, out)
		})
		if err == nil {
			a.sayDoubts(out, impact.To)
		}
		return err
	})
}

func (a *app) listDiff(c *cobra.Command, f *diffFlags, sides query.Comparison, pin string, rows func(listing.Output) error) (*render.Writer, error) {
	a.scope = sides.To
	options := a.renderOptions(sides.To.Pin)
	options.Head = append(options.Head, member("from", a.pinJSON(sides.From.Pin)))
	out := render.New(a.stdout, options)
	err := a.finish(out, f.pivoted(c, out, rows), pin)
	if err == nil && f.exitCode && out.Rows() > 0 {
		err = fault.New(fault.Differs, "%w", errSilent)
	}
	return out, err
}
