package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/store"
	"asof/internal/timeline"
)

// Spelling holds the words of an edit's command line, from which a conflict
// makes the command that would work.
type Spelling struct {
	Register []string // the flags that say where: --db, --type
	Change   []string // the other flags, but for --valid-at
	Fields   []string
}

// Command returns a command line on the same register.
func (s Spelling) Command(verb string, arguments []string, flags ...string) string {
	if slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return printable.Command(slices.Concat([]string{"asof", verb}, flags, s.Register, []string{"--"}, arguments))
	}
	return printable.Command(slices.Concat([]string{"asof", verb}, arguments, flags, s.Register))
}

func (ed *eventEditor) spelling() Spelling {
	if ed.Edit != nil {
		return ed.Edit.Spelling
	}
	return Spelling{Register: []string{"--type", ed.typeName}, Fields: []string{"FIELD..."}}
}

// adviser words a conflict.
type adviser struct {
	*timeline.Conflict
	Spelling
	id     string
	zone   instant.Zone
	line   timeline.Timeline // as it was before the event
	points []instant.Time
}

func (ed *eventEditor) explain(e *entity, conflict *timeline.Conflict) error {
	a := &adviser{Conflict: conflict, Spelling: ed.spelling(), id: e.id, zone: ed.w.Zone}
	// The write saw only the end of the timeline, and nearby points may lie before it.
	directory := ed.w.tx.Cursor(ed.typeName)
	var wants []store.Want
	for _, ref := range directory.Find(e.id) {
		if ed.w.tx.Stands(ref.Seq) {
			wants = append(wants, store.Want{ID: e.id, Ref: ref})
		}
	}
	records, err := ed.w.tx.NewFetcher(true).Fetch(wants)
	if err = cmp.Or(directory.Err(), err); err != nil {
		return err
	}
	(&history{byValid: records}).restore(&a.line, e.dumps)
	a.points = a.line.Points()

	problem := a.advise()
	if origin := conflict.Step.Origin; origin.Line > 0 {
		return fmt.Errorf("%s: %w", ed.w.place(origin), problem)
	}
	return problem
}

func (a *adviser) advise() *fault.Error {
	step, id, at := &a.Step, fault.Quote(a.id), a.zone.Format(a.Step.At)
	switch a.Reason {
	case timeline.RewritesPast:
		err := a.conflict("cannot register %s at %s: its timeline already reaches %s, and register only adds to the end", id, at, a.zone.Format(a.At))
		switch {
		case step.Change.Until != instant.None:
			return err.Hint("to change that period: %s", a.again("recreate", step.At))
		case a.line.HasPoint(step.At):
			return err.Hint("to add to that point: %s", a.again("amend", step.At)).Hint("to replace what it says: %s", a.again("recreate", step.At))
		}
		return err.Hint("to insert a point that was missed: %s", a.again("recreate", step.At))
	case timeline.NoPoint:
		return a.adviseNoPoint(a.conflict("%s has no point at %s to correct", id, at))
	case timeline.MovesExpiring:
		return a.adviseRestating(a.conflict("cannot move the point of %s at %s: it has a change that expires or repeats", id, at))
	case timeline.MovesOverEnd:
		err := a.conflict("cannot move the point of %s from %s to %s: it and the point at %s would meet or change places, and one of them is an end",
			id, at, a.zone.Format(step.MoveTo), a.zone.Format(a.At))
		if !a.line.Answer(step.At).Exists() && a.At < step.At {
			return err.Hint("if the point at %s never happened, first: %s", a.zone.Format(a.At), a.retract(a.At))
		}
		return a.adviseRestating(err)
	}
	err := a.conflict("this would leave %s absent just before %s, where a patch would bring back a fragment of it", id, a.zone.Format(a.At))
	if step.MoveTo == instant.None && step.Change.Kind != timeline.Retract && a.At > step.At {
		err = err.Hint("if it holds only until then: %s", a.again("recreate", step.At, "--until", a.zone.Format(a.At)))
	}
	return err.Hint("if the later point should stand by itself, first: %s", a.Command("amend", []string{a.id}, a.restate(a.At, a.At)...)).
		Hint("if it never happened, first: %s", a.retract(a.At))
}

func (a *adviser) adviseNoPoint(err *fault.Error) *fault.Error {
	step := &a.Step
	if len(a.points) > 0 {
		nearest := cmp.Or(pointInForce(a.points, step.At), a.points[0])
		err = err.Hint("to correct the point at %s: %s", a.zone.Format(nearest), a.again(step.Verb.String(), nearest))
	}
	if step.Verb != timeline.Amend {
		return err
	}
	verb := timeline.Recreate
	if a.line.LastEdge() < step.At {
		verb = timeline.Register
	}
	return err.Hint("to make a point there: %s", a.again(verb.String(), step.At))
}

func (a *adviser) adviseRestating(err *fault.Error) *fault.Error {
	words := a.restate(a.Step.At, a.Step.MoveTo)
	if a.Reason == timeline.MovesExpiring || a.line.Answer(a.Step.At).Exists() {
		until := "UNTIL"
		if a.Reason == timeline.MovesExpiring && a.At > a.Step.MoveTo {
			until = a.zone.Format(a.At)
		}
		words = append(words, "--until", until)
	}
	return err.Hint("retract it: %s", a.retract(a.Step.At)).Hint("and then say when it held: %s", a.Command("recreate", []string{a.id}, words...))
}

// conflict returns an error whose first hint shows the points around the step.
func (a *adviser) conflict(format string, args ...any) *fault.Error {
	const around = 3
	err := fault.New(fault.Conflict, format, args...)
	if len(a.points) == 0 {
		return err.Hint("it has no points")
	}
	i, _ := slices.BinarySearch(a.points, a.Step.At)
	var nearby []string
	for _, at := range a.points[max(0, i-around):min(len(a.points), i+around)] {
		if nearby = append(nearby, a.zone.Format(at)); !a.line.Answer(at).Exists() {
			nearby[len(nearby)-1] += " (an end)"
		}
	}
	return err.Hint("nearby points: %s", strings.Join(nearby, ", "))
}

// again returns the command that was typed, with another verb and valid time.
func (a *adviser) again(verb string, at instant.Time, more ...string) string {
	return a.Command(verb, append([]string{a.id}, a.Fields...), slices.Concat(a.Change, []string{"--valid-at", a.zone.Format(at)}, more)...)
}

func (a *adviser) retract(at instant.Time) string {
	return a.Command("recreate", []string{a.id}, "--valid-at", a.zone.Format(at), "--retract")
}

// restate returns the words that give, at one time, the whole state of another.
func (a *adviser) restate(from, at instant.Time) []string {
	const longest = 400
	words, state := []string{"--valid-at", a.zone.Format(at)}, a.line.Answer(from)
	switch {
	case !state.Exists():
		return append(words, "--end")
	case state.Size() > longest:
		return append(words, "--replace", "--data", "@STATE.json")
	}
	return append(words, "--replace", "--data", string(state.JSON()))
}
