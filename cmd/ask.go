package cmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/query"
	"asof/internal/receipt"
	"asof/internal/render"
)

// asker runs the questions of receipts, also side by side. A check asks thousands, so it
// makes just the one command for each, and loads each zone once.
type asker struct {
	parent       *app
	constructors map[string]constructor // by the name of their command

	mu    sync.Mutex
	zones map[string]instant.Zone
}

func (a *app) newAsker() *asker {
	k := &asker{parent: a, constructors: map[string]constructor{}, zones: map[string]instant.Zone{}}
	for _, s := range sections() {
		for _, newCommand := range s.commands {
			k.constructors[newCommand(new(app)).Name()] = newCommand
		}
	}
	return k
}

// ask runs a reading command in an app of its own. That has no path of a register, and takes nothing from the user's settings.
func (k *asker) ask(ctx context.Context, run receipt.Run) (*query.Scope, error) {
	a := &app{World: World{Stdin: run.Stdin, Stdout: run.Stdout, Stderr: io.Discard}, screen: run.Screen, replay: &run}
	a.stdout = newStdout(ctx, run.Stdout)
	c, err := k.prepare(a, &run)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", receipt.ErrRefused, plainWords(err))
	}
	if run.IsShown {
		if err := a.checkScreen(); err != nil {
			return nil, err
		}
		a.Stderr, a.quiet = k.parent.Stderr, k.parent.quiet
	}
	c.SetContext(ctx)
	err = c.RunE(c, run.Args)
	return a.scope, err
}

// prepare returns the command of a run, with its flags and settings.
func (k *asker) prepare(a *app, run *receipt.Run) (c *cobra.Command, err error) {
	root, words := &cobra.Command{Use: "asof"}, strings.Split(run.Command, " ")
	a.addFlags(root)
	if newCommand, ok := k.constructors[words[0]]; ok {
		root.AddCommand(newCommand(a))
	}
	if c, _, err = root.Find(words); err != nil || !IsReading(c) || commandName(c) != run.Command {
		return nil, fmt.Errorf("it names %s, and a replay only reads", fault.Quote(run.Command))
	}
	c.Flags().AddFlagSet(root.PersistentFlags())
	for _, name := range slices.Sorted(maps.Keys(run.Flags)) {
		for _, value := range run.Flags[name] {
			if err := c.Flags().Set(name, value); err != nil {
				return nil, err
			}
		}
	}
	s := run.Settings
	a.command, a.typeName, a.format, a.raw, a.hasZone = c, s.Type, render.Format(s.Output), s.Raw, s.Zone != ""
	a.zone, err = k.zone(s.Zone)
	return c, cmp.Or(err, c.ValidateArgs(run.Args), c.ValidateRequiredFlags(), c.ValidateFlagGroups())
}

func (k *asker) zone(name string) (zone instant.Zone, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if zone, ok := k.zones[name]; ok {
		return zone, nil
	}
	if zone, err = instant.LoadZone(name); err == nil {
		k.zones[name] = zone
	}
	return zone, err
}
