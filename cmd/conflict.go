package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/printable"
	"asof/internal/timeline"
	"asof/internal/write"
)

// editWords holds the words of an edit's command line, from which a conflict
// makes the command that would work.
type editWords struct {
	Register []string // the flags that say where: --db, --type
	Change   []string // the other flags, but for --valid-at
	Fields   []string
}

// command returns a command line on the same register.
func (s editWords) command(verb string, arguments []string, flags ...string) string {
	if slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return printable.Command(slices.Concat([]string{"asof", verb}, flags, s.Register, []string{"--"}, arguments))
	}
	return printable.Command(slices.Concat([]string{"asof", verb}, arguments, flags, s.Register))
}

// spell returns the words of an edit's command line.
func spell(c *cobra.Command) (s editWords) {
	if args := c.Flags().Args(); len(args) > 0 {
		s.Fields = args[1:]
	}
	c.Flags().Visit(func(flag *pflag.Flag) {
		words := printable.FlagWords(flag.Name, flag.Value.String())
		if flag.Value.Type() == "bool" {
			words = []string{strings.TrimSuffix(strings.Join(words, "="), "=true")}
		}
		switch flag.Name {
		case "db", "type", "config", "tz":
			s.Register = append(s.Register, words...)
		case "valid-at", "output", "quiet", "fields":
		default:
			s.Change = append(s.Change, words...)
		}
	})
	return s
}

// advise words an event's conflict, with the commands that would work.
func (a *app) advise(c *cobra.Command, err error) error {
	wordsFor := func(typeName string) editWords {
		if c.Flags().Changed("steps") {
			_ = c.Flags().Set("type", typeName) // any text will do, and each step may have its own
			return editWords{Register: spell(c).Register, Fields: []string{"FIELD..."}}
		}
		return spell(c)
	}
	if stale, ok := errors.AsType[*write.StaleError](err); ok {
		return fault.New(fault.Conflict, "%w", err).Hint("see what was written meanwhile: %s", wordsFor(stale.Type).command("snapshots", []string{stale.ID}))
	}
	conflict, ok := errors.AsType[*write.ConflictError](err)
	if !ok {
		return err
	}
	err = (&adviser{conflict, wordsFor(conflict.Type), a.zone, conflict.Timeline.Points()}).advise()
	if conflict.Place != "" {
		return fmt.Errorf("%s: %w", conflict.Place, err)
	}
	return err
}

// adviser words a conflict.
type adviser struct {
	*write.ConflictError
	editWords
	zone   instant.Zone
	points []instant.Time
}

func (a *adviser) advise() *fault.Error {
	step, id, at := &a.Step, fault.Quote(a.ID), a.zone.Format(a.Step.At)
	switch a.Reason {
	case timeline.RewritesPast:
		err := a.conflict("cannot register %s at %s: its timeline already reaches %s, and register only adds to the end", id, at, a.zone.Format(a.At))
		switch {
		case step.Change.Until != instant.None:
			return err.Hint("to change that period: %s", a.again("recreate", step.At))
		case a.Timeline.HasPoint(step.At):
			return err.Hint("to add to that point: %s", a.again("amend", step.At)).Hint("to replace what it says: %s", a.again("recreate", step.At))
		}
		return err.Hint("to insert a point that was missed: %s", a.again("recreate", step.At))
	case timeline.NoPoint:
		return a.adviseNoPoint(a.conflict("%s has no point at %s to correct", id, at))
	case timeline.NoState:
		return a.adviseNoState(a.conflict("%s has no state now to correct", id))
	case timeline.MovesExpiring:
		return a.adviseRestating(a.conflict("cannot move the point of %s at %s: it has a change that expires or repeats", id, at))
	case timeline.MovesOverEnd:
		err := a.conflict("cannot move the point of %s from %s to %s: it and the point at %s would meet or change places, and one of them is an end",
			id, at, a.zone.Format(step.MoveTo), a.zone.Format(a.At))
		if !a.Timeline.Answer(step.At).Exists() && a.At < step.At {
			return err.Hint("if the point at %s never happened, first: %s", a.zone.Format(a.At), a.retract(a.At))
		}
		return a.adviseRestating(err)
	}
	err := a.conflict("this would leave %s absent just before %s, where a patch would bring back a fragment of it", id, a.zone.Format(a.At))
	if step.MoveTo == instant.None && step.Change.Kind != timeline.Retract && a.At > step.At {
		err = err.Hint("if it holds only until then: %s", a.again("recreate", step.At, "--until", a.zone.Format(a.At)))
	}
	return err.Hint("if the later point should stand by itself, first: %s", a.command("amend", []string{a.ID}, a.restate(a.At, a.At)...)).
		Hint("if it never happened, first: %s", a.retract(a.At))
}

func (a *adviser) adviseNoPoint(err *fault.Error) *fault.Error {
	step := &a.Step
	if step.Verb == timeline.Amend && a.Timeline.IsEdge(step.At) { // the point before it is what has just expired
		return err.Hint("something expires there; to correct the state from then on: %s", a.again("recreate", step.At))
	}
	if len(a.points) > 0 {
		nearest := cmp.Or(a.Timeline.PointInForce(step.At), a.points[0])
		err = err.Hint("to correct the point at %s: %s", a.zone.Format(nearest), a.again(step.Verb.String(), nearest))
	}
	if step.Verb != timeline.Amend {
		return err
	}
	return err.Hint("to make a point there: %s", a.again(a.verbForNewPoint(), step.At))
}

func (a *adviser) adviseNoState(err *fault.Error) *fault.Error {
	// The nearest point with a state: the last before now, or else the first after.
	nearest := instant.None
	for _, at := range a.points {
		if a.Timeline.Answer(at).Exists() && (at < a.Step.At || nearest == instant.None) {
			nearest = at
		}
	}
	if nearest != instant.None {
		err = err.Hint("to correct the point at %s: %s", a.zone.Format(nearest), a.again("amend", nearest))
	}
	if a.Step.Change.Kind == timeline.End {
		return err
	}
	return err.Hint("if it exists from now, give all its fields: %s", a.command(a.verbForNewPoint(), []string{a.ID, "FIELD..."}, "--valid-at", "now"))
}

func (a *adviser) verbForNewPoint() string {
	if a.Timeline.LastEdge() < a.Step.At {
		return timeline.Register.String()
	}
	return timeline.Recreate.String()
}

func (a *adviser) adviseRestating(err *fault.Error) *fault.Error {
	words := a.restate(a.Step.At, a.Step.MoveTo)
	if a.Reason == timeline.MovesExpiring || a.Timeline.Answer(a.Step.At).Exists() {
		until := "UNTIL"
		if a.Reason == timeline.MovesExpiring && a.At > a.Step.MoveTo {
			until = a.zone.Format(a.At)
		}
		words = append(words, "--until", until)
	}
	return err.Hint("retract it: %s", a.retract(a.Step.At)).Hint("and then say when it held: %s", a.command("recreate", []string{a.ID}, words...))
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
		nearby = append(nearby, a.zone.Format(at))
		if !a.Timeline.Answer(at).Exists() {
			nearby[len(nearby)-1] += " (an end)"
		}
	}
	return err.Hint("nearby points: %s", strings.Join(nearby, ", "))
}

// again returns the command that was typed, with another verb and valid time.
func (a *adviser) again(verb string, at instant.Time, more ...string) string {
	return a.command(verb, append([]string{a.ID}, a.Fields...), slices.Concat(a.Change, []string{"--valid-at", a.zone.Format(at)}, more)...)
}

func (a *adviser) retract(at instant.Time) string {
	return a.command("recreate", []string{a.ID}, "--valid-at", a.zone.Format(at), "--retract")
}

// restate returns the words that give, at one time, the whole state of another.
func (a *adviser) restate(from, at instant.Time) []string {
	const longest = 400
	words, state := []string{"--valid-at", a.zone.Format(at)}, a.Timeline.Answer(from)
	switch {
	case !state.Exists():
		return append(words, "--end")
	case state.Size() > longest:
		return append(words, "--replace", "--data", "@STATE.json")
	}
	return append(words, "--replace", "--data", string(state.JSON()))
}
