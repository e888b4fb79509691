package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/jq"
	"asof/internal/related"
	"asof/internal/timeline"
)

// SkipEntriesOfDryRun spares a dry run the storing of its entries, unless the end of the commit has to read them.
func (w *Writer) SkipEntriesOfDryRun() { w.Tx.SkipEntries = w.DryRun && !related.Any(w.Tx.View) }

// keepUpRelated is the second stage of a commit: it keeps up the linked projections, and checks the constraints.
// A job that is not complete may not meet those yet, or suit every program. So it runs only the projections that a line needs.
func (w *Writer) keepUpRelated(ctx context.Context, isComplete bool, needed ...string) error {
	before := w.before
	if !related.Any(before) && !slices.ContainsFunc(w.Tx.Contents.Definitions, related.IsDefinition) {
		return nil
	}
	stage := &related.Stage{Tx: w.Tx, Before: before, Zone: w.Zone}
	if err := w.Tx.Flush(ctx); err != nil {
		return err
	}
	if err := stage.AddIndexes(ctx); err != nil {
		return err
	}
	if isComplete {
		if err := stage.CheckConstraints(ctx); err != nil {
			return err
		}
	}
	projections, err := stage.Projections()
	if err != nil {
		return err
	}
	if !isComplete {
		projections = related.WithSources(projections, needed)
	}
	return w.projectLinked(ctx, stage, projections, func(run *related.Run, s *sink) {
		run.NewPart = func(log *timeline.Log) related.Part { return linkedPart{s.newPart(log), s} }
	})
}

// projectLinked runs some linked projections in turn. Connect leads a run to its sink.
func (w *Writer) projectLinked(ctx context.Context, stage *related.Stage, projections []related.Projection, connect func(*related.Run, *sink)) error {
	runner := jq.NewRunner()
	defer runner.Close()
	for _, p := range projections {
		program, err := related.Compile(p.Source, p.Links)
		if err != nil {
			return fmt.Errorf("projection %s: %w", fault.Quote(p.Name), err)
		}
		s, err := newSink(w.Tx, p.Stream)
		if err != nil {
			return err
		}
		s.sortFields = program.FieldOrder
		isEmpty, err := s.appender.TakeIfEmpty()
		if err != nil {
			return err
		}
		run := &related.Run{Projection: p, Program: program, Runner: runner, IsEmpty: isEmpty}
		connect(run, s)
		if err := run.Project(ctx, stage); err != nil {
			return err
		}
		if err := w.finishLinked(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) finishLinked(ctx context.Context, s *sink) error {
	if err := cmp.Or(s.finish(w), w.Tx.Flush(ctx)); err != nil {
		return err
	}
	if rebuilt := w.rebuilding[s.stream.Name]; rebuilt != nil {
		rebuilt.count(&s.Added)
	}
	if restate := w.restating[s.stream.Name]; restate != nil {
		return restate()
	}
	return nil
}

// linkedPart is a [related.Part] that goes to a sink.
type linkedPart struct {
	*part
	sink *sink
}

func (p linkedPart) Compare(id string, point *timeline.JoinedPoint, from, to doc.Object) {
	p.noteResult(Example{id, point.Valid, point.Recorded, from, to})
}

func (p linkedPart) Take(id string, log *timeline.Log) { p.take(id, log) }

func (p linkedPart) Store() error { return p.sink.store(p.part) }
