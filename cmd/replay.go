package cmd

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/fault"
	"asof/internal/query"
	"asof/internal/receipt"
	"asof/internal/render"
	"asof/internal/store"
)

type replayFlags struct {
	readFlags
	now, check bool
	inputs     []string
}

func (a *app) newReplay() *cobra.Command {
	var f replayFlags
	c := &cobra.Command{
		Use:   "replay {FILE | --check FILE|FOLDER...}",
		Short: "Give a receipt's answer again, or list the answers that have changed",
		Long: `Replay prints the answer of a receipt again, byte for byte, from the register or
from an extract that has its entities. If the bytes would be others, it prints
nothing and exits 6. The format, zone and type are the receipt's.

--now asks the same question for the same valid time, with today's knowledge.
A recorded time that was typed stays. The register must have the receipt's commit,
and give its answer. The new answer can have a receipt of its own.

--check lists receipts. One is intact if replay gives its bytes, and stale if --now
gives other rows; since_commit is the commit that made it so. It exits 6 if any
is not intact or cannot be judged, and else 7 if any is stale, whatever --where shows.

Any reading command writes a receipt with --receipt FILE, or with the setting
receipts. Replay only reads, so it is safe on a receipt from someone else.`,
		Example: `  asof query canal-12 --valid-at 2021 --receipt report.json
  asof replay report.json
  asof replay report.json --now --receipt corrected.json
  asof replay --check report.json --where stale=true`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			if f.check {
				return a.runCheck(c, &f, args)
			}
			if len(args) > 1 || slices.ContainsFunc([]string{"where", "sort", "fields", "meta"}, c.Flags().Changed) {
				return usage("several receipts, --where, --sort, --fields and --meta go with --check")
			}
			return a.runReplay(c, &f, args[0])
		},
	}
	c.Flags().SortFlags = false
	c.Flags().BoolVar(&f.now, "now", false, "answer with today's knowledge")
	c.Flags().BoolVar(&f.check, "check", false, "list which receipts are intact, and which are stale")
	c.Flags().StringArrayVar(&f.inputs, "input", nil, "a `FILE` that --batch read, if it has moved or was a pipe; can repeat")
	c.MarkFlagsMutuallyExclusive("now", "check")
	f.addChoices(c)
	return c
}

func (a *app) newReplayer(c *cobra.Command, f *replayFlags, latest *store.View) *receipt.Replayer {
	return &receipt.Replayer{Register: a.register().Options, Latest: latest, Ask: a.ask, Build: c.Root().Version, Inputs: f.inputs}
}

func (a *app) runReplay(c *cobra.Command, f *replayFlags, path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return usage("%s is a folder", path).Hint("to list its receipts: %s", a.commandLine("replay", "--check", path))
	}
	r, err := receipt.Read(path)
	if err != nil {
		return err
	}
	err = a.view(c, func(latest *store.View) error {
		p := a.newReplayer(c, f, latest)
		p.Stdout, p.Screen = a.stdout, a.screen
		if file, isFile := a.Stdin.(*os.File); !isFile || terminalWidth(file) == 0 { // a terminal would wait for input
			p.Stdin = a.Stdin
		}
		if f.now {
			return p.ReplayNow(c.Context(), r, a.recorder)
		}
		return p.Replay(c.Context(), r)
	})
	if err != nil {
		return err
	}
	if kept := r.Kept(); f.now && len(kept) > 0 {
		a.say("what was typed stays, and keeps out what came later: %s", strings.Join(kept, ", "))
	}
	if slices.ContainsFunc([]string{"output", "tz", "type", "raw"}, c.Flags().Changed) {
		a.say("the format, zone and type are the receipt's, whatever the flags say")
	}
	return nil
}

func (a *app) runCheck(c *cobra.Command, f *replayFlags, paths []string) error {
	files, err := receipt.Find(paths)
	if err != nil {
		return err
	}
	var tally receipt.Tally
	f.allValidTimes = true
	err = a.withScope(c, &f.readFlags, query.At, func(s *query.Scope) error {
		verdicts, err := a.newReplayer(c, f, s.Latest).Check(c.Context(), files)
		if err != nil {
			return err
		}
		tally = receipt.Count(verdicts)
		out := render.New(a.stdout, a.renderOptions(s.Pin))
		if err := receipt.List(c.Context(), s, verdicts, f.request, out); err != nil {
			return err
		}
		defer a.sayGuarded(out)
		return out.Close()
	})
	if err != nil {
		return err
	}
	return a.reportChecked(len(files), tally)
}

func (a *app) reportChecked(receipts int, tally receipt.Tally) error {
	if !a.printsJSON() {
		summary := fmt.Sprintf("%s: %d stale, %d not intact", fault.Count(receipts, "receipt"), tally.Stale, tally.NotIntact)
		if tally.NotCompared > 0 {
			summary += fmt.Sprintf(", %d that this register cannot judge", tally.NotCompared)
		}
		a.say("%s", summary)
		if tally.Pinned > 0 {
			a.say("%s cannot see later corrections, because of the flag in the column pinned_by", fault.Count(tally.Pinned, "receipt"))
		}
	}
	switch {
	case tally.NotIntact > 0 || tally.NotCompared > 0:
		return fault.New(fault.Damaged, "%w: %w", errSilent, receipt.ErrNotIntact)
	case tally.Stale > 0:
		return fault.New(fault.Differs, "%w", errSilent)
	}
	return nil
}
