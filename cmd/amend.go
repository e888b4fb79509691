package cmd

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"asof/internal/amend"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/timeline"
	"asof/internal/write"
)

type amendFlags struct {
	editFlags
	matching amend.Request
}

func (a *app) newAmend() *cobra.Command {
	var f amendFlags
	c := &cobra.Command{
		Use:   "amend {ID | --where CONDITION} FIELD...",
		Short: "Add to what a point already says",
		Long: `Amend adds a change to a point that is there. The correction carries forward
into later points, up to one that says otherwise. What was known before stays
available under an earlier --recorded-at.

Without --valid-at it corrects the state that query shows now, from the start
of that state's row in history. An entity that is absent now is a conflict.

` + fieldHelp + `

With --where it corrects every entity whose state matches, in one commit. The
patch is the fields, or the result of --jq on the state: that in force, or each
with --all-times. Both the matches and the patches are of the states before the
commit, and a state that does not match stays as it is.`,
		Example: `  asof amend canal-12 value=350000 --reason "second appeal"
  asof amend canal-12 area=120 --valid-at 2020-01-01 --dry-run
  asof amend --where owner=Aalders --all-times owner=Aelders --dry-run
  asof amend --where 'value>0' --jq '{value: (.value * 2)}' --dry-run`,
		Args: func(c *cobra.Command, args []string) error {
			switch flags := c.Flags(); {
			case len(f.matching.Where) == 0 && (flags.Changed("jq") || f.matching.AllTimes):
				return errors.New("--jq and --all-times go with --where")
			case len(f.matching.Where) == 0:
				return needsID(c, args)
			case flags.Changed("end"): // amendWhere has the better words for that
			case flags.Changed("jq") == (len(args) > 0 || flags.Changed("data")):
				return errors.New("--where takes either fields or --jq")
			}
			return nil
		},
		RunE: func(c *cobra.Command, args []string) error {
			if len(f.matching.Where) > 0 {
				return a.amendWhere(c, &f, args)
			}
			return a.runEdit(c, &f.editFlags, timeline.Amend, args)
		},
	}
	flags := c.Flags()
	flags.String("valid-at", "", "the `TIME` of the point (default: where the present row of history starts)")
	flags.StringArrayVar(&f.matching.Where, "where", nil, "correct all entities whose state meets a `CONDITION`, as in query; can repeat")
	flags.BoolVar(&f.matching.AllTimes, "all-times", false, "with --where, correct every state that matches, and not only the one in force")
	flags.StringVar(&f.matching.Program, "jq", "", "with --where, the patch for each state: `PROGRAM|@FILE|-`")
	f.add(c)
	return c
}

func (a *app) amendWhere(c *cobra.Command, f *amendFlags, fields []string) error {
	for _, flag := range []string{"replace", "end", "expect-seq", "fields"} {
		if c.Flags().Changed(flag) {
			return usage("--where and --%s do not go together", flag)
		}
	}
	r := f.matching
	if r.AllTimes && c.Flags().Changed("valid-at") {
		return usage("--all-times and --valid-at do not go together").Hint("to keep to a period, add --where '_valid_at>=TIME'")
	}
	var errs [4]error
	r.Valid, errs[0] = a.timeFlag(c, "valid-at")
	r.Recorded, errs[1] = a.timeFlag(c, "recorded-at")
	r.Assignments, errs[2] = a.assignments(c, &f.editFlags, fields)
	r.Program, errs[3] = a.textArgument(c, r.Program)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	if c.Flags().Changed("jq") && r.Program == "" {
		return usage("--jq is empty")
	}
	var s amend.Summary
	outcome, changes, err := a.commitForeseeing(c, &f.commitFlags, func(w *write.Writer) (err error) {
		s, err = amend.Where(c.Context(), w, r)
		return err
	})
	if err != nil {
		return err
	}
	a.sayNewFields(s.NewFields)
	defer a.sayHints(s.Doubts)
	what := fmt.Sprintf("%s matched, %d corrected, in %s", fault.Count(s.Matched, "state"), s.Corrected, fault.Count(s.Entities, "entity"))
	return a.summarizeChanges(outcome, changes, withReplayed(what, s.Replayed), append([]doc.Member{
		member("type", doc.Text(s.Type)), member("matched", doc.Int(s.Matched)), member("corrected", doc.Int(s.Corrected)),
		member("entities", doc.Int(s.Entities)), member("snapshots", doc.Int(s.Snapshots)),
	}, replayedJSON(s.Replayed)...)...)
}
