package cmd

import (
	"errors"
	"slices"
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
		Use:        "revert COMMIT[..COMMIT]...",
		SuggestFor: []string{"undo", "rollback"},
		Short:      "Undo any commits, and keep the answers that they gave",
		Long: `Revert makes the register answer, from now on, as though the commits had never
been made. Later commits stay, and apply again without them. A later dump,
vintage or log keeps all that it said, also the rows that it only repeated.
A load that wrote nothing is no commit, so run it again afterwards. An earlier
--projected-at still gives the old answers.

A later correction whose point would go, or that --jq computed from a value that
would change, is a conflict, which gives the command that reverts it too.
Reverting a revert brings its commits back.`,
		Example: `  asof revert 4 --dry-run
  asof revert 4 6..7 --reason "wrong source file"`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.runRevert(c, &f, args) },
	}
	f.add(c)
	return c
}

// blockedRevert is a revert that fails, and the commits whose revert would not.
type blockedRevert struct {
	error
	closure store.Ranges
	further store.Ranges // those of them that were neither asked for nor named in the error
}

func (b *blockedRevert) Unwrap() error { return b.error }

func (a *app) runRevert(c *cobra.Command, f *commitFlags, args []string) (err error) {
	asked := make(store.Ranges, len(args))
	for i, text := range args {
		if asked[i].From, asked[i].To, err = parseCommitRange(text); err != nil {
			return err
		}
	}
	var r write.Reverted
	outcome, changes, err := a.commitForeseeing(c, f, func(w *write.Writer) (err error) {
		r, err = w.Revert(c.Context(), asked)
		return err
	})
	if obstacles, ok := errors.AsType[*write.ObstaclesError](err); ok && a.job == nil {
		named := slices.AppendSeq(slices.Clone(obstacles.Commits), asked.Commits())
		closure := write.RevertClosure(c.Context(), a.register(), a.request(c, f), asked, obstacles)
		further := slices.DeleteFunc(slices.Collect(closure.Commits()), func(no int64) bool { return slices.Contains(named, no) })
		return &blockedRevert{err, closure, store.RangesOf(further)}
	}
	if err != nil {
		return err
	}
	what := "reverts " + r.Ranges.String()
	if len(r.Restored) > 0 {
		what += ", which brings back " + r.Restored.String()
	}
	for _, rule := range r.Lifted {
		a.say("this lifts the %s", rule)
	}
	for _, rule := range r.Reinstated {
		a.say("this reinstates the %s", rule)
	}
	details := []doc.Member{
		member("reverts", doc.Text(r.Ranges.String())), member("restores", doc.TextOrNull(r.Restored.String())),
		member("lifts", doc.TextList(r.Lifted)), member("reinstates", doc.TextList(r.Reinstated)),
	}
	return a.summarizeChanges(outcome, changes, withReplayed(what, r.Replayed), append(details, replayedJSON(r.Replayed)...)...)
}

// replayedWords says what became of later commits, if anything did.
func replayedWords(r write.Replayed) string {
	if r.Entities == 0 {
		return ""
	}
	words := "other commits apply again to " + fault.Count(r.Entities, "entity")
	if r.Repeats > 0 {
		words += ", with " + fault.Count(r.Repeats, "row") + " that they had only repeated"
	}
	return words
}

func withReplayed(what string, r write.Replayed) string {
	return strings.TrimSuffix(what+"; "+replayedWords(r), "; ")
}

func replayedJSON(r write.Replayed) []doc.Member {
	return []doc.Member{member("entities_replayed", doc.Int(r.Entities)), member("repeated_rows_kept", doc.Int(r.Repeats))}
}

func parseCommitRange(text string) (from, to int64, err error) {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	from, fromErr := strconv.ParseInt(strings.TrimPrefix(first, "commit:"), 10, 64)
	to, toErr := strconv.ParseInt(strings.TrimPrefix(last, "commit:"), 10, 64)
	if fromErr != nil || toErr != nil || from < 1 || to < from {
		return 0, 0, usage("%s is neither a commit such as 7 nor a range such as 7..9", fault.Quote(text)).Try(fault.SeeLog)
	}
	return from, to, nil
}
