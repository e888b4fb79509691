package cmd

import (
	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/query"
	"asof/internal/write"
)

func (a *app) newExtract() *cobra.Command {
	var f readFlags
	var without []string
	c := &cobra.Command{
		Use:   "extract FILE [ID...]",
		Short: "Copy all or some entities into a new register",
		Long: `Extract makes a new register in which every pin gives the same rows for the
entities that it keeps. It never overwrites a file, and is safe while others write.

With no choice it is a backup of all types. With ids or --where it keeps only those
entities of the type, with all their history. With --without it keeps everything
else, and leaves no byte of those entities. --projected-at leaves out later commits.`,
		Example: `  asof extract backup.db
  asof extract incident.db --where owner=Brouwer
  asof extract erased.db --without canal-12`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			return a.runExtract(c, &f, args[0], ids(args[1:]), without)
		},
	}
	c.Flags().StringArrayVar(&without, "without", nil, "leave out the entity with this `ID`; can repeat")
	f.addWhere(c)
	f.addPin(c)
	for _, name := range []string{"valid-at", "recorded-at"} {
		c.Flag(name).Usage = "the `TIME` at which --where looks; it cuts no history"
	}
	c.MarkFlagsMutuallyExclusive("without", "where")
	return c
}

func (a *app) runExtract(c *cobra.Command, f *readFlags, path string, ids, without []string) error {
	if ids != nil && without != nil {
		return usage("give the ids to keep, or those to leave out with --without, and not both")
	}
	if given := c.Flags().Changed; (given("valid-at") || given("recorded-at")) && !given("where") && !given("projected-at") {
		return usage("an extract has whole histories, so --valid-at and --recorded-at only say where --where looks").
			Hint("to leave out later commits, use --projected-at")
	}
	if path == "-" {
		return usage("a register cannot be written to stdout").Hint("name a file")
	}
	if a.register().Owns(path) {
		return a.checkOutputPath(path)
	}
	selection, open := write.Selection{Erase: without != nil}, opener(query.At)
	ids = append(ids, without...)
	isPartial := ids != nil || f.listing.Where != nil
	if isPartial {
		open = query.Open
	}
	return a.withScope(c, f, open, func(s *query.Scope) (err error) {
		if isPartial {
			selection.Type = s.Stream.Type
			if selection.IDs, err = s.IDs(c.Context(), ids, f.listing.Where); err != nil {
				return err
			}
		}
		to := a.register()
		to.Path, to.CopyOf = path, a.db
		snapshots, err := write.Extract(c.Context(), s.View, to, selection)
		if err != nil {
			return err
		}
		a.stored = path + " is written"
		a.say("%s has %s and %s", path, fault.Count(s.View.Head.No, "commit"), fault.Count(snapshots, "snapshot"))
		return a.result(member("as_of", a.pinJSON(s.Pin)), member("commits", doc.Int(s.View.Head.No)), member("snapshots", doc.Int(snapshots)))
	})
}
