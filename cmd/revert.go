package cmd

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
	"asof/internal/write"
)

func (a *app) newRevert() *cobra.Command {
	var f commitFlags
	c := &cobra.Command{
		Use:   "revert COMMIT[..COMMIT]...",
		Short: "Undo any commits, and keep the answers that they gave",
		Long: `Revert makes the register answer, from now on, as though the commits had never
been made. Later commits stay, and apply again without them. A later dump,
vintage or log keeps all that it said, also the rows that it only repeated.
An earlier --projected-at still gives the old answers.

A later correction whose point would go is a conflict, which gives the command
that reverts it too. Reverting a revert brings its commits back.`,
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
	var changes foreseenChanges
	outcome, err := a.commit(c, f, func(w *write.Writer) (err error) {
		before := w.Tx.View
		if r, err = w.Revert(c.Context(), asked); err != nil || !f.dryRun {
			return err
		}
		return changes.gather(c.Context(), query.PendingImpact(before, w.Tx.View, a.zone))
	})
	if obstacles, ok := errors.AsType[*write.ObstaclesError](err); ok {
		return &blockedRevert{err, write.RevertClosure(c.Context(), a.register(), a.request(c, f), asked, obstacles)}
	}
	if err != nil {
		return err
	}
	what := "reverts " + r.Ranges.String()
	if len(r.Restored) > 0 {
		what += ", which brings back " + r.Restored.String()
	}
	if words := replayedWords(r.Replayed); words != "" {
		what += "; " + words
	}
	details := []doc.Member{member("reverts", doc.Text(r.Ranges.String())), member("restores", doc.TextOrNull(r.Restored.String()))}
	details = append(details, replayedJSON(r.Replayed)...)
	if !f.dryRun {
		return a.summarize(outcome, what, details...)
	}
	a.say("%s: %s; %s to the latest answers", a.headline(outcome), what, fault.Count(changes.count, "change"))
	if changes.count > mostChanges {
		a.say("these are the first %d; after the revert, diff --commit lists all", mostChanges)
	}
	options := a.renderOptions(query.Pin{})
	options.Head = slices.Concat(a.outcomeJSON(outcome), details, []doc.Member{member("changes", doc.Int(changes.count))})
	return render.Rows(a.stdout, options, changeColumns, changes.first)
}

// foreseenChanges is what a dry run shows. It keeps a few rows for afterwards, as a
// reader who is slow to take them would otherwise hold up other writers.
type foreseenChanges struct {
	count int
	first [][]doc.Value
}

const mostChanges = 20

var changeColumns = []string{"_type", "_id", "_valid_at", "_valid_until", "change", "field", "from", "to"}

func (f *foreseenChanges) gather(ctx context.Context, impact *query.Impact) error {
	return impact.List(ctx, nil, listing.Request{Fields: changeColumns}, listing.ValuesTo(len(changeColumns), func(block []doc.Value) error {
		for row := range slices.Chunk(block, len(changeColumns)) {
			f.count++
			if f.count <= mostChanges {
				f.first = append(f.first, slices.Clone(row))
			}
		}
		return nil
	}))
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

func replayedJSON(r write.Replayed) []doc.Member {
	return []doc.Member{member("entities_replayed", doc.Int(r.Entities)), member("repeated_rows_kept", doc.Int(r.Repeats))}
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
