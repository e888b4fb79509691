package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/write"
)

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

// commitForeseeing is [app.commit] for a write that prints no rows of its own. It returns the changes of a dry run, and otherwise nil.
func (a *app) commitForeseeing(c *cobra.Command, f *commitFlags, build func(*write.Writer) error) (write.Outcome, *foreseenChanges, error) {
	var changes *foreseenChanges
	outcome, err := a.commit(c, f, func(w *write.Writer) error {
		before := w.Tx.View
		if err := build(w); err != nil || !f.dryRun {
			return err
		}
		changes = new(foreseenChanges)
		return changes.gather(c.Context(), query.PendingImpact(before, w.Tx.View, a.zone))
	})
	return outcome, changes, err
}

// summarizeChanges is [app.summarize], with any changes that were foreseen.
func (a *app) summarizeChanges(o write.Outcome, changes *foreseenChanges, what string, details ...doc.Member) error {
	if changes == nil {
		return a.summarize(o, what, details...)
	}
	a.say("%s: %s; %s to the latest answers", a.headline(o), what, fault.Count(changes.count, "change"))
	if changes.count > mostChanges {
		a.say("these are the first %d; after the commit, diff --commit lists all", mostChanges)
	}
	options := a.renderOptions(query.Pin{})
	options.Head = slices.Concat(a.outcomeJSON(o), details, []doc.Member{member("changes", doc.Int(changes.count))})
	return render.Rows(a.stdout, options, changeColumns, changes.first)
}
