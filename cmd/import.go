package cmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"asof/internal/fault"
	"asof/internal/load"
	"asof/internal/source"
	"asof/internal/write"
)

type importFlags struct {
	commitFlags
	options load.Options
	dialect source.Dialect
	maxEnds string
	unpivot string
	git     bool
	commits load.GitCommits
}

func (a *app) newImport() *cobra.Command {
	var f importFlags
	c := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load a change log, dumps, periods or vintages",
		Long: `Import loads files, or - for stdin, in one commit: CSV, JSON, xlsx, Parquet or a
SQLite table, also in a zip or gzip file. Rows may come in any order, and a retry
stores nothing.

Each row needs an id and a valid time. Columns are found by these names, or by
flags, which take paths such as properties.time too:

  id        _id, id
  valid     _valid_at, valid_at, valid_from
  until     _valid_until, valid_until, valid_to   (optional: a row is a period)
  recorded  _recorded_at, recorded_at             (optional: now)

With --recorded-until-col, or a column _recorded_until, a row holds from its
recorded time until then, as in the output of export.

A row is a patch of all its columns, and an empty cell removes the field. A value
that an import already gave never undoes a later correction; a new value does.

With --sync the file is everything that the type holds at --valid-at: rows
replace, and entities that it lacks end. With --sync and --valid-col, the rows of
each recorded time are all timelines as known then. --git does either for each
version that a file has had in git.`,
		Example: `  printf 'id,valid_at,owner\nmill-3,2023-01-01,Claes\n' | asof import -
  printf 'code;since;rate\nVAT;31-1-2024;0,21\n' | asof import - --type rate --id code --valid-col since
  printf 'sku,stock\nA1,4\nB2,0\n' | asof import - --type stock --id sku --sync --valid-at 2024-03-01`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.runImport(c, &f, args) },
	}
	flags, o, m := c.Flags(), &f.options, &f.options.Mapping
	addColumnFlags(c, m)
	flags.String("valid-at", "", "the valid `TIME` of rows that have none, or of a dump")
	flags.StringSliceVar(&m.Ignore, "ignore", nil, "`COLUMNS` to leave out")
	flags.StringVar(&f.unpivot, "unpivot", "", "headings that are times give rows with that time on an `AXIS`: valid or recorded")
	flags.StringSliceVar(&m.Keep, "keep", nil, "with --unpivot, `COLUMNS` that are fields of every row, and no times")
	flags.StringVar(&o.OnDuplicate, "on-duplicate", "", "`WHICH` of two rows counts where they disagree: first, last or error (default)")
	flags.BoolVar(&m.Replace, "replace", false, "make each row the whole state, in place of a patch")
	flags.StringArrayVar(&m.EndWhen, "end-when", nil, "a row with `COLUMN=VALUE` ends its entity; can repeat")
	flags.StringVar(&o.OnEnded, "on-ended", "", "`WHAT` a row with only some fields does to an ended entity: revive, skip or error (default)")
	flags.StringVar(&m.EventIDCol, "event-id-col", "", "the `COLUMN` with the id of each row's event")
	flags.StringVar(&m.EventTypeCol, "event-type-col", "", "the `COLUMN` with the type of each row's event")
	flags.StringVar(&m.UntilCol, "until-col", "", "the `COLUMN` at which a row's period ends")
	flags.StringVar(&o.Ends, "ends", "", "the `KIND` of those ends: inclusive for a last day or second, or exclusive (default)")
	flags.StringVar(&m.RecordedUntilCol, "recorded-until-col", "", "the `COLUMN` at which a table with both kinds of period stops holding a row")
	flags.StringSliceVar(&m.SystemVersioned, "system-versioned", nil, "the columns `FROM,TO` of a dbt snapshot or system-versioned table")
	flags.BoolVar(&m.Sync, "sync", false, "the file is a full dump or, with --valid-col, holds vintages")
	flags.StringVar(&m.DumpCol, "dump-col", "", "the file has a dump for each time in this `COLUMN`")
	flags.BoolVar(&o.Partial, "partial", false, "a vintage speaks only of the entities that it has")
	flags.StringVar(&f.maxEnds, "max-ends", "", "let --sync end at most `N|P%` entities (default: 10% or 10, whichever is more)")
	flags.BoolVar(&f.git, "git", false, "load each new version of the file in git as a dump at its commit time")
	flags.StringSliceVar(&f.commits.Skip, "skip-commit", nil, "with --git, leave out the versions of these `HASHES`")
	flags.StringSliceVar(&f.commits.Redate, "redate-commit", nil, "with --git, load the versions of these `HASHES` right after the ones before them")
	addDialectFlags(c, &f.dialect)
	f.addEvent(c)
	groupFlags(c, map[string]string{
		"id": "For any file", "replace": "For a log of changes", "until-col": "For periods, with a start and an end",
		"sync": "For full dumps, or releases of whole timelines", "table": "To get at the rows", "text": "If cells are misread", "recorded-at": "For the commit",
	})
	c.MarkFlagsMutuallyExclusive("recorded-col", "recorded-at")
	for _, flag := range []string{"sync", "valid-col", "valid-at", "until-col", "recorded-col", "recorded-until-col", "recorded-at"} {
		c.MarkFlagsMutuallyExclusive("system-versioned", flag)
	}
	for _, flag := range []string{"valid-at", "dump-col", "recorded-col", "recorded-at", "system-versioned"} {
		c.MarkFlagsMutuallyExclusive("git", flag)
	}
	return c
}

func addColumnFlags(c *cobra.Command, m *source.Mapping) {
	c.Flags().StringSliceVar(&m.ID, "id", nil, "the `COLUMNS` that make up the id")
	c.Flags().StringVar(&m.Entity, "entity", "", "the `ID` of the one entity that all rows are about")
	c.MarkFlagsMutuallyExclusive("id", "entity")
	c.Flags().StringVar(&m.ValidCol, "valid-col", "", "the `COLUMN` with the valid time")
	c.Flags().StringVar(&m.RecordedCol, "recorded-col", "", "the `COLUMN` with the recorded time")
}

// addDialectFlags adds the flags for what a file cannot say for itself.
func addDialectFlags(c *cobra.Command, d *source.Dialect) {
	flags := c.Flags()
	flags.StringVar(&d.Table, "table", "", "the `NAME` of the sheet, table, zip member or JSON list, if there are several")
	flags.StringVar(&d.JQ, "jq", "", "a jq `PROGRAM|@FILE` that makes any number of rows of each record")
	flags.StringSliceVar(&d.Text, "text", nil, "`COLUMNS` whose cells are always text")
	flags.StringArrayVar(&d.Null, "null", nil, "a `WORD`, such as NA, that counts as an empty cell; can repeat")
	flags.StringVar(&d.DateOrder, "date-order", "", "the `ORDER` in dates such as 1/3/2024: dmy or mdy")
	flags.StringVar(&d.TimeFormat, "time-format", "", "how times are written: a strftime `PATTERN` such as %d.%m.%y, unix or unix-ms")
	flags.StringVar(&d.Decimal, "decimal", "", "the decimal `MARK`: . or ,")
	flags.StringVar(&d.Separator, "separator", "", "the `CHARACTER` between cells, or tab")
	flags.StringVar(&d.Encoding, "encoding", "", "the `NAME` of the file's encoding, such as windows-1252 (default: UTF-8)")
	flags.StringVar(&d.Quote, "quote", "", "the `KIND` of quotes around cells: double, or none if a \" is just text")
	flags.IntVar(&d.HeaderRow, "header-row", 0, "the `LINE` of the header, if another row is taken for it")
	flags.StringVar(&d.SkipFooter, "skip-footer", "", "leave out the last `N` rows; 0 keeps one that looks like a total or a note")
	flags.BoolVar(&d.Ragged, "ragged", false, "accept rows that are shorter or longer than the header")
}

// refuseWithout keeps --jq or --table from passing for a way to shape an answer, or to name a type.
func refuseWithout(fileFlag string, d *source.Dialect) error {
	if d.JQ != "" || d.Table != "" {
		return usage("--jq and --table say how to read the file of %s", fileFlag)
	}
	return nil
}

func (a *app) input(c *cobra.Command, dialect source.Dialect, files ...string) (_ source.Input, err error) {
	dialect.Zone, dialect.HasZone = a.zone, a.hasZone
	dialect.JQ, err = a.textArgument(c, dialect.JQ)
	return source.Input{Files: files, Stdin: a.Stdin, Dialect: dialect}, err
}

// setUnpivot puts the headings in the place of a time column.
func setUnpivot(c *cobra.Command, m *source.Mapping, axis string) error {
	switch axis {
	case "":
		if len(m.Keep) > 0 {
			return usage("--keep goes with --unpivot")
		}
		return nil
	case "valid":
		m.ValidCol = source.Headings
	case "recorded":
		m.RecordedCol = source.Headings
	default:
		return usage("--unpivot takes valid or recorded, not %s", fault.Quote(axis))
	}
	for _, flag := range []string{axis + "-col", axis + "-at", "system-versioned"} {
		if c.Flags().Changed(flag) {
			return usage("--unpivot %s takes that time from the headings, so it does not go with --%s", axis, flag)
		}
	}
	return nil
}

func (f *importFlags) checkGit(files []string) error {
	switch {
	case !f.git && len(f.commits.Skip)+len(f.commits.Redate) > 0:
		return usage("--skip-commit and --redate-commit go with --git")
	case f.git && (len(files) > 1 || files[0] == "-"):
		return usage("--git takes one file, by its path in a repository")
	case f.git && f.unpivot == "recorded":
		return usage("--git takes the recorded time from the commits, so it does not go with --unpivot recorded")
	}
	return nil
}

func (f *importFlags) load(ctx context.Context, db write.Register, r write.Request, options load.Options) (load.Summary, error) {
	if f.git {
		return load.ImportGit(ctx, db, r, options, f.commits)
	}
	return load.Import(ctx, db, r, options)
}

func (a *app) runImport(c *cobra.Command, f *importFlags, files []string) error {
	options := f.options
	var errs [6]error
	errs[3], errs[4] = setUnpivot(c, &options.Mapping, f.unpivot), f.checkGit(files)
	options.ValidAt, errs[0] = a.timeFlag(c, "valid-at")
	options.RecordedAt, errs[1] = a.timeFlag(c, "recorded-at")
	options.Input, errs[5] = a.input(c, f.dialect, files...)
	if c.Flags().Changed("max-ends") {
		options.MaxEnds, errs[2] = load.ParseMaxEnds(f.maxEnds)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	bar := a.newProgress()
	options.Input.Progress, options.Progress = bar.forStage("reading", true), bar.forStage("writing", false)
	a.creates = true
	summary, err := f.load(c.Context(), a.writable(), a.request(c, &f.commitFlags), options)
	bar.clear()
	if err != nil {
		return err
	}
	switch headline := a.headline(summary.Outcome); {
	case a.printsJSON():
	case summary.Git != nil && summary.Git.Read == 0:
		a.say("nothing written, as there are no new versions")
	case summary.Git == nil && summary.Rows == 0:
		a.say("nothing written, as there are no rows")
	default:
		a.sayImport(headline, &summary)
	}
	if len(summary.UnmatchedEnds) > 0 {
		a.say("hint: no row matched --end-when %s", fault.List(summary.UnmatchedEnds))
	}
	return a.result(a.importJSON(&summary)...)
}
