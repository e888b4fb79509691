package cmd

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/query"
	"asof/internal/receipt"
	"asof/internal/render"
	"asof/internal/write"
	"asof/schema"
)

// version is set by the release build.
var version string

// app is one run of the program.
type app struct {
	World
	settings
	stdout  *stdout
	screen  render.Screen
	command *cobra.Command
	// started is set once the command line has been understood.
	started bool
	// creates is set by a command that makes the register if there is none.
	creates bool
	// stored says what was made durable, once something is.
	stored string
	// recorder is set while an answer gets a receipt, and replay while a receipt's question is asked again.
	recorder *receipt.Recorder
	replay   *receipt.Run
	// job is set while the run is that of a line of a job.
	job *write.Job
	// scope is that of the answer, once a reading command has one.
	scope *query.Scope
}

func newApp(ctx context.Context, world World) *app {
	return &app{World: world, stdout: newStdout(ctx, world.Stdout), screen: screenOf(world.Stdout)}
}

// maker makes one of the root's commands.
type maker struct {
	name string
	make func(*app) *cobra.Command
}

// section is the commands that the help lists under one title.
type section struct {
	title    string
	commands []maker
}

func sections() []section {
	return []section{
		{"Write:", []maker{
			{"register", (*app).newRegister},
			{"amend", (*app).newAmend},
			{"recreate", (*app).newRecreate},
			{"import", (*app).newImport},
			{"revert", (*app).newRevert},
			{"apply", (*app).newApply},
		}},
		{"Read:", []maker{
			{"query", (*app).newQuery},
			{"page", (*app).newPage},
			{"history", (*app).newHistory},
			{"events", (*app).newEvents},
			{"snapshots", (*app).newSnapshots},
			{"diff", (*app).newDiff},
			{"blame", (*app).newBlame},
			{"timeline", (*app).newTimeline},
			{"plot", (*app).newPlot},
			{"sql", (*app).newSQL},
			{"replay", (*app).newReplay},
		}},
		{"Define:", []maker{
			{"projection", (*app).newProjection},
			{"schema", (*app).newSchema},
			{"constraint", (*app).newConstraint},
			{"index", (*app).newIndex},
		}},
		{"Look after the register:", []maker{
			{"demo", (*app).newDemo},
			{"info", (*app).newInfo},
			{"log", (*app).newLog},
			{"verify", (*app).newVerify},
			{"export", (*app).newExport},
			{"extract", (*app).newExtract},
		}},
	}
}

// keepCommandOrder has the help list commands as they were added. Cobra has only a global for that.
var keepCommandOrder = sync.OnceFunc(func() { cobra.EnableCommandSorting = false })

// rootWithCommands returns a root with just the commands that some words name. The whole tree is slow to
// make, for a single lookup as for the million runs of a job or of a check of receipts.
func (a *app) rootWithCommands(words ...string) *cobra.Command {
	return a.newRoot(func(name string) bool { return slices.Contains(words, name) })
}

func (a *app) newRoot(isWanted func(name string) bool) *cobra.Command {
	keepCommandOrder()
	root := &cobra.Command{
		Use:   "asof",
		Short: "A register on three time axes, in one SQLite file",
		Long: `asof keeps a register in one append-only SQLite file, on three time axes:

  valid time      when a fact was true
  recorded time   when the register was told
  projected time  when the answer became visible

Each answer comes with a pin: those three times. Pass them back and you get the
same answer, byte for byte, whatever was added, corrected or fixed since.

A time is 2024-03-01T09:30:00+01:00, "2024-03-01 09:30", 2024-03-01, 2024-03,
2024, now, "3 days ago" or @1709251200. A projected time can also be commit:7.

Exit status: 0 done, 1 failure, 2 bad usage or input, 3 not found, 4 conflict,
5 bad cursor, 6 verify found damage or a receipt is not intact, 7 diff --exit-code
found differences or a receipt is stale.`,
		Example: `  asof demo
  asof --db demo.db query --valid-at 2021 --recorded-at 2022-03`,
		Version:           describeBuild(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error { return a.start(c) },
	}
	root.SetIn(a.Stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.Stderr)
	a.addFlags(root)

	for _, s := range sections() {
		root.AddGroup(&cobra.Group{ID: s.title, Title: s.title})
		for _, m := range s.commands {
			if isWanted(m.name) {
				c := m.make(a)
				c.GroupID = s.title
				root.AddCommand(c)
			}
		}
	}
	return root
}

// rootForArgs returns a root that can run a command line.
func (a *app) rootForArgs(args []string) *cobra.Command {
	root := a.rootWithCommands(args...)
	a.addReceipts(root)
	announceSwitches(root)
	if c, _, err := root.Find(args); err != nil || c == root {
		root = a.wholeRoot()
		announceSwitches(root)
		if len(args) > 0 && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
			root.RunE = runGroup
		}
	}
	return root
}

// wholeRoot returns the tree of all commands.
func (a *app) wholeRoot() *cobra.Command {
	root := a.newRoot(func(string) bool { return true })
	a.addReceipts(root)
	root.InitDefaultCompletionCmd()
	if scripts, _, err := root.Find([]string{"completion"}); err == nil {
		scripts.Args, scripts.RunE = nil, runGroup
	}
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			c, rest, err := root.Find(topic)
			if err == nil && c.HasSubCommands() && len(rest) > 0 {
				return runGroup(c, rest)
			}
			return err
		}
	}
	return root
}

// start runs before any command does.
func (a *app) start(c *cobra.Command) error {
	if err := cmp.Or(c.ValidateRequiredFlags(), c.ValidateFlagGroups()); err != nil {
		return err
	}
	a.started, a.command = true, c
	if err := a.load(c); err != nil {
		return err
	}
	return a.checkScreen()
}

// newGroup returns a command that only holds others.
func newGroup(name, short, long string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{Use: name, Short: short, Long: long, RunE: runGroup}
	group.AddCommand(commands...)
	return group
}

// runGroup refuses a mistyped or missing command in a group, which cobra would take for success.
func runGroup(group *cobra.Command, args []string) error {
	switch {
	case group.ArgsLenAtDash() == 0 || len(args) == 0 && group.Flags().NFlag() > 0:
		return missingCommand().Hint("see %s --help", group.CommandPath())
	case len(args) == 0:
		return group.Help()
	}
	var names []string
	for _, sub := range group.Commands() {
		names = append(names, sub.Name())
	}
	return usage("%s has no command %s", group.CommandPath(), fault.Quote(args[0])).Suggest(args[0], names)
}

var describeBuild = sync.OnceValue(func() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s (format %d, zone rules %s, %s, %s/%s)",
		cmp.Or(name, "(devel)"), schema.FormatVersion, instant.ZoneRulesVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
})
