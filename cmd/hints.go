package cmd

import (
	"errors"

	"asof/internal/load"
	"asof/internal/printable"
	"asof/internal/store"
	"asof/internal/write"
)

// hints returns the command lines that lead out of an error.
func (a *app) hints(err error) []string {
	if clock, ok := errors.AsType[*store.ClockError](err); ok {
		return []string{
			"if this machine's clock is wrong, set it",
			"if the other clock was, undo what it wrote, and write that again: " + a.revertCommand(store.RangesOf(clock.Commits)),
			"asof log, and a read with --recorded-at or --projected-at, need no clock",
		}
	}
	var hints []string
	if blocked, ok := errors.AsType[*blockedRevert](err); ok {
		if len(blocked.further) > 0 {
			hints = append(hints, "once those are undone, other commits stand in the way too: "+blocked.further.String())
		}
		hints = append(hints, "to undo what stands in the way too, after which you write again what still holds of it: "+a.revertCommand(blocked.closure))
	} else if obstacles, ok := errors.AsType[*write.ObstaclesError](err); ok {
		hints = append(hints, "undo what stands in the way first, and afterwards write again what still holds of it: "+a.revertCommand(store.RangesOf(obstacles.Commits)))
	}
	if contradiction, ok := errors.AsType[*load.ContradictionError](err); ok {
		hints = append(hints, "if that commit was a mistake, undo it first: "+a.revertCommand(store.RangesOf([]int64{contradiction.Commit})))
	}
	return hints
}

func (a *app) revertCommand(commits store.Ranges) string {
	return a.commandLine(append([]string{"revert"}, commits.Words()...)...)
}

// commandLine returns a command on the register that this one was given.
func (a *app) commandLine(words ...string) string {
	for _, name := range []string{"db", "config"} {
		if flag := a.command.Flag(name); flag.Changed {
			words = append(words, printable.FlagWords(name, flag.Value.String())...)
		}
	}
	return "asof " + printable.Command(words)
}
