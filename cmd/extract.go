package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/extract"
	"asof/internal/fault"
	"asof/internal/listing"
	"asof/internal/printable"
	"asof/internal/query"
	"asof/internal/render"
)

type extractFlags struct {
	readFlags
	without  []string
	allTypes bool
}

func (a *app) newExtract() *cobra.Command {
	var f extractFlags
	c := &cobra.Command{
		Use:   "extract FILE [ID...]",
		Short: "Copy all or some entities into a new register",
		Long: `Extract makes a new register in which every pin gives the same rows for the
entities that it keeps. It never overwrites a file, and is safe while others write.

With no choice it is a backup of all types. --type keeps that type alone, and ids or
--where only some of its entities, with all their history. --without keeps everything
but some entities; there --type says whose ids they are, and the other types stay.
--projected-at leaves out later commits.

Whatever only the entities left out had goes with them: fields, types, projections,
schemas, indexes, reasons and file names. What they shared with others stays, and is
listed, as it may mention them. A constraint that the copy would break goes too.
A projection that takes from other entities is computed again in an erasure, and
left out of any other extract that lacks some of them. To keep it, and the entities
that it takes from, name it with --projection.`,
		Example: `  asof extract backup.db
  asof extract incident.db --where owner=Brouwer
  asof extract erased.db --without canal-12`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return a.runExtract(c, &f, args[0], ids(args[1:])) },
	}
	c.Flags().StringArrayVar(&f.without, "without", nil, "leave out the entity with this `ID`; can repeat")
	c.Flags().BoolVar(&f.allTypes, "all-types", false, "leave those ids out of every type that has them")
	f.addWhere(c)
	f.addProjection(c)
	f.addTimes(c)
	for _, name := range []string{"valid-at", "recorded-at"} {
		c.Flag(name).Usage = "the `TIME` at which --where looks; it cuts no history"
	}
	c.Flag("projection").Usage = "look in the projection `NAME`, and also keep the entities that it takes from"
	c.MarkFlagsMutuallyExclusive("without", "where")
	c.MarkFlagsMutuallyExclusive("without", "projection")
	return c
}

func (a *app) checkExtract(c *cobra.Command, f *extractFlags, path string, ids []string) error {
	given := c.Flags().Changed
	switch {
	case ids != nil && f.without != nil:
		return usage("give the ids to keep, or those to leave out with --without, and not both")
	case f.allTypes && (f.without == nil || given("type")):
		return usage("--all-types goes with --without, in place of --type")
	case (given("valid-at") || given("recorded-at")) && !given("where") && !given("projected-at"):
		return usage("an extract has whole histories, so --valid-at and --recorded-at only say where --where looks").
			Hint("to leave out later commits, use --projected-at")
	case path == "":
		return usage("the name of the file is empty")
	case path == "-":
		return usage("a register cannot be written to stdout").Hint("name a file")
	case a.register().Owns(path):
		return a.checkOutputPath(path)
	}
	return nil
}

func (a *app) runExtract(c *cobra.Command, f *extractFlags, path string, ids []string) error {
	if err := a.checkExtract(c, f, path, ids); err != nil {
		return err
	}
	// A type from the settings says where to look for ids, but narrows no backup and no erasure.
	typeFlag, open := c.Flag("type").Value.String(), opener(query.At)
	keepsSome := ids != nil || f.request.Where != nil
	if keepsSome || f.projection != "" || typeFlag != "" && f.without == nil {
		open = query.Open
	}
	f.onlyCommits = f.request.Where == nil
	return a.withScope(c, &f.readFlags, open, func(s *query.Scope) (err error) {
		selection := extract.Selection{Type: s.Stream.Type, Projection: f.projection}
		if keepsSome {
			selection.IDs, err = s.IDs(c.Context(), ids, f.request.Where)
		} else if f.without != nil {
			selection, err = extract.Erasure(s.View, s.Latest, f.without, typeFlag, f.allTypes)
		}
		if err != nil {
			return err
		}
		copied, err := extract.Copy(c.Context(), s.View, path, selection)
		if err != nil {
			return err
		}
		a.stored = path + " is written"
		a.say("%s has %s and %s", path, fault.Count(s.View.Head.No, "commit"), fault.Count(copied.Snapshots, "snapshot"))
		if len(copied.Linked) > 0 && f.projection == "" {
			defer a.sayHints([]string{"to keep a linked projection, and the entities that it takes from, add " + printable.Flag("projection", copied.Linked[0])})
		}
		return a.reportExtracted(s, &copied)
	})
}

func (a *app) reportExtracted(s *query.Scope, e *extract.Report) error {
	list := func(name, label string, texts []string) doc.Member {
		if len(texts) > 0 {
			a.say("  %-20s%s", label, fault.List(texts))
		}
		return member(name, doc.TextList(texts))
	}
	erased, leftOut := list("erased_from", "erased from", e.ErasedFrom), list("left_out", "also left out", e.LeftOut)
	relatives := list("relatives_from", "with relatives in", e.RelativesFrom)
	if e.Failures > 0 {
		a.say("a projection has no result for %s, on which its program fails without what was erased", fault.Count(e.Failures, "state"))
	}
	if e.RenumberedFrom > 0 {
		a.say("projections needed more snapshots than before, so seqs have moved from commit %d on; start readers of the feed again", e.RenumberedFrom)
	}
	if len(slices.Concat(e.SharedReasons, e.SharedFiles, e.SharedEventIDs, e.SharedEventTypes, e.SharedAuthors, e.SharedDefinitions)) > 0 {
		a.say("these stay, and may mention what was left out:")
	}
	shared := func(name string, texts []string) doc.Member {
		return list(name, strings.ReplaceAll(name, "_", " "), texts)
	}
	return a.result(member("as_of", a.pinJSON(s.Pin)), member("commits", doc.Int(s.View.Head.No)), member("snapshots", doc.Int(e.Snapshots)), erased, leftOut, relatives,
		member("failed_results", doc.Int(e.Failures)), member("renumbered_from", listing.NumberOrNull(e.RenumberedFrom)),
		member("shared", render.Object(shared("reasons", e.SharedReasons), shared("files", e.SharedFiles),
			shared("event_ids", e.SharedEventIDs), shared("definitions", e.SharedDefinitions),
			shared("event_types", e.SharedEventTypes), shared("authors", e.SharedAuthors))))
}
