package cmd

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"asof/internal/instant"
	"asof/internal/picture"
	"asof/internal/query"
)

type plotFlags struct {
	pictureFlags
	lines   int
	knownAt []string
	during  string
}

func (a *app) newPlot() *cobra.Command {
	var f plotFlags
	c := &cobra.Command{
		Use:   "plot ID FIELD",
		Short: "Draw a number over valid time, as it was known at several times",
		Long: `Plot draws a field of an entity over valid time, with a line for each of some
recorded times: the latest, and others among the versions that a revision or a
late booking changed. Below it is how far each of those was from the latest.

A line has a gap where the entity is absent, or the field is no number. It uses
colour on a terminal, unless NO_COLOR is set.`,
		Example: `  asof plot canal-12 value
  asof plot canal-12 value --known-at 2022-03,now --during 2021.. --svg value.svg`,
		Args: cobra.ExactArgs(2),
		RunE: func(c *cobra.Command, args []string) error {
			if f.lines < 1 || max(f.lines, len(f.knownAt)) > picture.MaxLines {
				return usage("a plot has 1 to %d lines", picture.MaxLines)
			}
			return a.draw(c, &f.pictureFlags, "history --revisions", func(s *query.Scope) (drawing, error) {
				return a.plot(c, &f, s, args[0], args[1])
			})
		},
	}
	c.Flags().IntVar(&f.lines, "lines", 5, fmt.Sprintf("draw at most `N` lines, 1 to %d", picture.MaxLines))
	c.Flags().StringSliceVar(&f.knownAt, "known-at", nil, "draw a line for each of these recorded `TIMES`")
	c.Flags().StringVar(&f.during, "during", "", "draw only the valid times `A..B`, which runs to the end of B")
	c.MarkFlagsMutuallyExclusive("lines", "known-at")
	f.add(c)
	return c
}

func (a *app) plot(c *cobra.Command, f *plotFlags, s *query.Scope, id, field string) (_ *picture.Plot, err error) {
	request := picture.PlotRequest{Title: id, Lines: f.lines, Zone: a.zone}
	for _, text := range f.knownAt {
		typed, parseErr := a.zone.ParseExpr(text)
		at, resolveErr := s.Resolve(typed)
		if err := cmp.Or(parseErr, resolveErr); err != nil {
			return nil, fmt.Errorf("--known-at: %w", err)
		}
		request.KnownAt = append(request.KnownAt, at)
	}
	var from, to instant.Expr
	if c.Flags().Changed("during") {
		if from, to, err = a.zone.ParsePeriod(f.during); err != nil {
			return nil, fmt.Errorf("--during: %w", err)
		}
	}
	if request.First, request.Last, err = s.During(from, to); err != nil {
		return nil, err
	}
	if request.Snapshots, request.Field, err = s.Series(id, field); err != nil {
		return nil, err
	}
	return picture.NewPlot(request)
}
