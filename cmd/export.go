package cmd

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
)

func (a *app) newExport() *cobra.Command {
	f := readFlags{allValidTimes: true}
	c := &cobra.Command{
		Use:   "export FILE [ID...]",
		Short: "Write all history as Parquet or JSON Lines, for other tools",
		Long: `Export writes every state that has ever been an answer, with the range on each
axis in which it is one: _valid_at to _valid_until, and likewise for _recorded_
and _projected_. An until that is null is open. So DuckDB, Spark or Trino gives
asof's answers with a plain range filter.

The name of the file gives the format: .parquet or .jsonl; - is stdout, which gets
JSON Lines, or Parquet with -o parquet.`,
		Example: `  asof export register.parquet
  asof export - canal-12 --fields owner`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.runExport(c, &f, args[0], ids(args[1:])) },
	}
	f.addPin(c)
	f.addProjection(c)
	f.addWhere(c)
	f.addFields(c)
	return c
}

func (a *app) runExport(c *cobra.Command, f *readFlags, path string, ids []string) error {
	if err := a.checkOutputPath(path); err != nil {
		return err
	}
	format := render.JSONL
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case extension == ".parquet" || path == "-" && a.format == render.Parquet:
		format = render.Parquet
	case path != "-" && extension != ".jsonl" && extension != ".ndjson":
		return usage("the name %s ends in neither .parquet nor .jsonl, which are the formats of an export", fault.Quote(path)).
			Hint("for CSV or a workbook, use asof history with -o csv or -o xlsx")
	}
	if a.recorder != nil {
		a.recorder.Settings.Output = string(format) // as a replay exports to stdout
	}
	return a.withScope(c, f, query.Open, func(s *query.Scope) error {
		var rows int
		err := a.writeFile(path, func(w io.Writer) error {
			out := render.New(w, render.Options{Format: format, Stopped: a.stdout.cause})
			if err := s.Export(c.Context(), ids, f.request, out); err != nil {
				return err
			}
			rows = out.Rows()
			return out.Close()
		})
		if err != nil {
			return err
		}
		a.say("exported %s of %s", fault.Count(rows, "row"), fault.Quote(s.Stream.Name))
		leftOut := otherTypes(s.View.Unmasked().Names(store.KindType), s)
		if len(leftOut) > 0 {
			a.say("an export has one type, so it leaves out %s", fault.List(leftOut))
		}
		a.say("pin: %s", a.pinLine(s.Pin))
		if path == "-" {
			return nil
		}
		a.stored = path + " is written"
		return a.result(member("as_of", a.pinJSON(s.Pin)), member("rows", doc.Int(rows)), member("types_left_out", doc.TextList(leftOut)))
	})
}
