package amend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/jq"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/store"
	"asof/internal/timeline"
)

// found is a state that matches.
type found struct {
	id string
	timeline.Match
	isChosen bool // to be patched
}

// findMatches fills the sorter. It reads whole histories, as a correction has to
// know of each later state whether it may carry forward into that.
func (a *amender) findMatches(ctx context.Context) error {
	scope, err := query.Pending(a.w.Tx.View, a.w.Zone, query.Pin{Recorded: a.recorded}).Of(store.Stream{Name: a.Type, Type: a.Type})
	if err != nil {
		return err
	}
	t, err := scope.NewTable(scope.StateLayout(), listing.Request{Where: a.Where})
	if err != nil {
		return err
	}
	a.reads = fieldsRead(a.program, t.Filters)
	narrowed, narrowErr := scope.Narrow(t.Filters)
	if narrowed.Index != nil && narrowed.Index.Order[0].Path == nil { // an index on a time lacks the points that have no snapshot
		narrowed.IDs = nil
	}
	source, err := scope.HistorySource(narrowed.IDs, timeline.Points)
	if err = cmp.Or(narrowErr, err); err != nil {
		return err
	}
	a.fields = scope.FieldNames()
	runner := jq.NewRunner()
	defer runner.Close()
	err = source(func(job listing.Job) error {
		var batch []found
		var states []jq.Input
		err := job(func(r *listing.Row) error {
			f := found{r.ID, timeline.Match{From: r.Valid, Until: r.ValidUntil}, a.AllTimes || r.Valid <= a.valid && a.valid < r.ValidUntil}
			followsChosen := len(batch) > 0 && batch[len(batch)-1].id == r.ID
			if !r.State.Exists() || !f.isChosen && !followsChosen {
				return nil
			}
			matches, err := t.Admits(r)
			if matches {
				batch, states = append(batch, f), append(states, jq.Input{})
			}
			if matches && f.isChosen {
				states[len(states)-1].Entity = doc.Entity{ID: r.ID, State: doc.Object{Shape: r.State.Shape, Values: strings.Clone(r.State.Values)}}
			}
			return err
		})
		return cmp.Or(err, context.Cause(ctx), a.addBatch(ctx, runner, batch, states))
	})
	if a.Matched == 0 {
		a.Doubts = t.Doubts
	} else if strings.Contains(a.Program, "del(") {
		a.Doubts = []string{"the result of --jq is a patch, so del leaves a field as it is; to remove one, give it null"}
	}
	return err
}

// fieldsRead returns the fields that decide what a program, if there is one, makes of a state.
func fieldsRead(program *jq.Program, filters []listing.Filter) doc.Shape {
	if program == nil {
		return ""
	}
	if program.ReadsWhole() {
		return timeline.WholeState
	}
	names := slices.Clone(program.FieldsRead())
	for _, f := range filters {
		if f.Column.Path != nil {
			names = append(names, f.Column.Path[0])
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	shape, _ := doc.NewShape(slices.Compact(names))
	return shape
}

func (a *amender) addBatch(ctx context.Context, runner *jq.Runner, batch []found, states []jq.Input) (err error) {
	var results []doc.Object
	if a.program != nil {
		results, err = runner.RunWith(ctx, a.program, states)
	}
	if failed, ok := errors.AsType[*jq.StateError](err); ok {
		f := &batch[failed.Index]
		return fmt.Errorf("--jq: entity %s at %s: %w", fault.Quote(f.id), a.w.Zone.Format(f.From), err)
	}
	for i := 0; err == nil && i < len(batch); i++ {
		f := &batch[i]
		if f.isChosen {
			a.Matched++
			f.Patch = a.patch
		}
		if f.isChosen && a.program != nil {
			f.Patch = cmp.Or(results[i], doc.Empty)
			if err := a.checkNames(f.Patch); err != nil {
				return err
			}
		}
		err = a.add(f.id, f.Match)
	}
	return err
}

// checkNames refuses a result that would put a field beside the one that its name means anywhere else, as V does v.
func (a *amender) checkNames(patch doc.Object) error {
	for name := range patch.Members() {
		if i := field.Match(name, a.fields); i >= 0 && a.fields[i] != name {
			return fault.New(fault.Invalid, "--jq gives the field %s, but the type has %s", fault.Quote(name), fault.Quote(a.fields[i])).
				Hint("in jq, letter case and spaces count")
		}
	}
	return nil
}
