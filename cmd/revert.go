package cmd

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/store"
	"asof/internal/write"
)

func (a *app) newRevert() *cobra.Command {
	var f commitFlags
	c := &cobra.Command{
		Use:   "revert COMMIT[..COMMIT]",
		Short: "Undo a bad load, and keep the answers that it gave",
		Long: `Revert makes the register answer, from now on, as though the commits had never
been made, so that a corrected file can be loaded with the same recorded times.
An earlier --projected-at still gives the bad answers.

It is a conflict while a later write to the same type stands. A revert cannot be
reverted.`,
		Example: `  asof revert 4..5 --reason "wrong source file"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			from, to, err := parseCommitRange(args[0])
			if err != nil {
				return err
			}
			outcome, err := a.commit(c, &f, func(w *write.Writer) error { return w.Revert(from, to) })
			if err != nil {
				return err
			}
			commits := store.CommitRange(from, to)
			return a.summarize(outcome, "reverts "+commits, member("reverts", doc.Text(commits)))
		},
	}
	f.add(c)
	return c
}

func parseCommitRange(text string) (from, to int64, err error) {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	from, fromErr := strconv.ParseInt(first, 10, 64)
	to, toErr := strconv.ParseInt(last, 10, 64)
	if fromErr != nil || toErr != nil || from < 1 || to < from {
		return 0, 0, usage("%s is neither a commit such as 7 nor a range such as 7..9", fault.Quote(text)).Try(fault.SeeLog)
	}
	return from, to, nil
}
