package cmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/query"
	"asof/internal/receipt"
	"asof/internal/render"
)

// ask runs a reading command in an app of its own. That has no path of a register, and takes nothing from the user's settings.
func (a *app) ask(ctx context.Context, run receipt.Run) (*query.Scope, error) {
	asked := &app{World: World{Stdin: run.Stdin, Stdout: run.Stdout, Stderr: io.Discard}, screen: run.Screen, replay: &run}
	asked.stdout = newStdout(ctx, run.Stdout)
	if err := prepareToAsk(asked, &run); err != nil {
		return nil, fmt.Errorf("%w: %s", receipt.ErrRefused, plainWords(err))
	}
	if run.IsShown {
		if err := asked.checkScreen(); err != nil {
			return nil, err
		}
		asked.Stderr, asked.quiet = a.Stderr, a.quiet
	}
	c := asked.command
	c.SetContext(ctx)
	err := c.RunE(c, run.Args)
	return asked.scope, err
}

// prepareToAsk gives an app the command of a run, with its flags and settings.
func prepareToAsk(asked *app, run *receipt.Run) error {
	words := strings.Split(run.Command, " ")
	root := asked.rootWithCommands(words[0])
	c, _, err := root.Find(words)
	if err != nil || !IsReading(c) || commandName(c) != run.Command {
		return fmt.Errorf("it names %s, and a replay only reads", fault.Quote(run.Command))
	}
	c.Flags().AddFlagSet(root.PersistentFlags())
	for _, name := range slices.Sorted(maps.Keys(run.Flags)) {
		for _, value := range run.Flags[name] {
			if err := c.Flags().Set(name, value); err != nil {
				return err
			}
		}
	}
	s := run.Settings
	asked.command, asked.typeName, asked.format, asked.raw, asked.hasZone = c, s.Type, render.Format(s.Output), s.Raw, s.Zone != ""
	asked.zone, err = instant.LoadZone(s.Zone)
	return cmp.Or(err, c.ValidateArgs(run.Args), c.ValidateRequiredFlags(), c.ValidateFlagGroups())
}
