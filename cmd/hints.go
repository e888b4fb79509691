package cmd

import (
	"errors"
	"slices"
	"strings"

	"asof/internal/fault"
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
			"if the other clock was, undo what it wrote, and write that again: " + a.revertCommands(clock.Commits),
			"asof log, and a read with --recorded-at or --projected-at, need no clock",
		}
	}
	var hints []string
	if blocked, ok := errors.AsType[*write.LaterWritesError](err); ok {
		hints = append(hints, "to undo the "+fault.Count(len(blocked.Later), "later write")+" too: "+a.revertCommands(slices.Concat(blocked.Asked, blocked.Later)))
	}
	if contradiction, ok := errors.AsType[*load.ContradictionError](err); ok {
		hints = append(hints, "if that commit was a mistake, undo it first: "+a.revertCommands([]int64{contradiction.Commit}))
	}
	if remedy := fault.RemedyFor(err); remedy != 0 {
		hints = append(hints, remedies[remedy])
	}
	return hints
}

var remedies = [...]string{
	fault.SeeLog:         "asof log lists the commits",
	fault.SeeHistory:     "asof history shows when it was there",
	fault.NameRegister:   "name one with --db FILE; the first write makes a new one, and asof demo makes an example",
	fault.RebuildIndexes: "asof index rebuild makes the derived indexes again from the history",
	fault.ChangeIndex:    "use asof index add or asof index drop",
	fault.CopyForNewKey:  "asof extract makes a copy with a new key",
}

// revertCommands returns the commands that revert some commits, newest first.
func (a *app) revertCommands(commits []int64) string {
	const most = 5
	var commands []string
	commits = slices.Sorted(slices.Values(commits))
	from := commits[0]
	for i, no := range commits {
		if i+1 == len(commits) || commits[i+1] != no+1 {
			commands = append(commands, a.commandLine("revert", store.CommitRange(from, no)))
			from = commits[min(i+1, len(commits)-1)]
		}
	}
	slices.Reverse(commands)
	if len(commands) > most {
		commands = append(commands[:most], "and so on")
	}
	return strings.Join(commands, "; ")
}

// commandLine returns a command on the register that this one was given.
func (a *app) commandLine(words ...string) string {
	for _, name := range []string{"db", "config"} {
		if flag := a.command.Flag(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	return "asof " + printable.Command(words)
}
