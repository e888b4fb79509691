// Package extract copies a register: all of it, or some entities with nothing of the others.
package extract

import (
	"context"

	"asof/internal/fault"
	"asof/internal/store"
)

// Copy makes a new register in which every pin gives the same rows as in the view, for the entities selected.
func Copy(ctx context.Context, from *store.View, path string, selection Selection) (report Report, err error) {
	if from.Head.No == 0 {
		return report, fault.New(fault.NotFound, "there is no commit at that projected time")
	}
	if selection.keepsAll() {
		report.Snapshots, err = from.CopyTo(ctx, path, nil)
		return report, err
	}
	r := new(redactor)
	if r.survey, err = takeSurvey(ctx, from, selection); err != nil {
		return report, err
	}
	filter := store.Filter(r)
	if r.recomputes {
		filter = recomputer{r}
	}
	r.report.Snapshots, err = from.CopyTo(ctx, path, filter)
	return r.finish(), err
}
