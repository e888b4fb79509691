package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/listing"
	"asof/internal/printable"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/write"
)

func (a *app) newProjection() *cobra.Command {
	return newGroup("projection", "Define and fix computed views of a type",
		`A projection maps each state of a type to an object, or to nothing, with a jq
program. Its results are stored, so fixing the program leaves the old answers
where they were: under an earlier --projected-at. Read one with --projection NAME.`,
		a.newProjectionSet(),
		a.withCatalogListing(listVersions, &cobra.Command{
			Use: "list", Short: "List the projections, each at its version in force", Args: cobra.NoArgs,
			Example: "  asof projection list",
		}),
		a.newProjectionShow(),
		a.withCatalogListing(listVersions, &cobra.Command{
			Use: "history NAME", Short: "List the versions of a projection", Args: cobra.ExactArgs(1),
			Example: "  asof projection set bill --jq '{owner}'\n  asof projection history bill",
		}))
}

func (a *app) newProjectionSet() *cobra.Command {
	var f commitFlags
	var program string
	var lookups, gathers []string
	c := &cobra.Command{
		Use:   "set NAME --jq PROGRAM",
		Short: "Define a projection, or a new version of it",
		Long: `Set runs the program over all history, and stores a snapshot wherever the result
differs from the last version's, with the original valid and recorded times and a
new projected time. From then on every write keeps the projection up.

--lookup gives $VAR the state in SOURCE whose id this state's FIELD holds, or null.
--gather gives it the list, by id, of the states in SOURCE whose FIELD holds this
entity's id, up to 10,000. Those states carry _id, and $id is the entity's own.
SOURCE is a type or another projection. Each version names all of its links.

The program cannot see the clock, the environment or files. If it fails on any
state, or takes more than 2 s or 1 GiB for one, nothing is written.`,
		Example: `  asof projection set bill --jq '{owner, tax: (.value / 100)}'
  asof projection set bill --jq '{owner, tax: (.value / 1000)}' --dry-run
  asof query --projection bill
  asof register Brouwer --type person city=Breda
  asof projection set card --type default --lookup who=person:owner --jq '{owner, city: $who.city}'
  asof projection set wealth --type person --gather houses=default:owner --jq '{total: ([$houses[].value] | add)}'`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			text, err := a.textArgument(c, program)
			if err != nil {
				return err
			}
			var rebuilt *write.Rebuilt
			outcome, err := a.commit(c, &f, func(w *write.Writer) (err error) {
				rebuilt, err = w.SetProjection(c.Context(), args[0], text, linksFrom(lookups, gathers)...)
				return err
			})
			if err != nil {
				return err
			}
			return a.reportRebuilt(args[0], outcome, rebuilt, f.dryRun)
		},
	}
	c.Flags().StringVar(&program, "jq", "", "the program: `PROGRAM|@FILE|-`")
	cobra.CheckErr(c.MarkFlagRequired("jq"))
	c.Flags().StringArrayVar(&lookups, "lookup", nil, "take the entity that a field refers to: `VAR=SOURCE:FIELD`; can repeat")
	c.Flags().StringArrayVar(&gathers, "gather", nil, "take the entities that refer to this one: `VAR=SOURCE:FIELD`; can repeat")
	f.add(c)
	return c
}

func linksFrom(lookups, gathers []string) (links []write.Link) {
	for i, text := range slices.Concat(lookups, gathers) {
		links = append(links, write.Link{Text: text, Gathers: i >= len(lookups)})
	}
	return links
}

func (a *app) reportRebuilt(name string, outcome write.Outcome, r *write.Rebuilt, withExamples bool) error {
	a.say("%s: version %d of %s changes %s of %s", a.headline(outcome), r.Version, fault.Quote(name),
		fault.Count(r.Answers, "answer"), fault.Count(r.Entities, "entity"))
	if !withExamples {
		if !a.printsJSON() {
			return nil
		}
		r.Examples = nil
	}
	options := a.renderOptions(query.Pin{})
	options.Head = append(a.outcomeJSON(outcome), member("name", doc.Text(name)), member("type", doc.Text(r.Type)), member("version", doc.Int(r.Version)),
		member("answers", doc.Int(r.Answers)), member("entities", doc.Int(r.Entities)), member("snapshots", doc.Int(r.Snapshots)))
	var rows [][]doc.Value
	for _, e := range r.Examples {
		rows = append(rows, []doc.Value{doc.Text(e.ID), a.timeJSON(e.Valid), a.timeJSON(e.Recorded), e.From.JSON(), e.To.JSON()})
	}
	return render.Rows(a.stdout, options, []string{"_id", "_valid_at", "_recorded_at", "from", "to"}, rows)
}

func listVersions(ctx context.Context, s *query.Scope, args []string, request listing.Request, out listing.Output) error {
	return s.Projections(ctx, strings.Join(args, ""), request, out)
}

func (a *app) newProjectionShow() *cobra.Command {
	var f readFlags
	c := &cobra.Command{
		Use: "show NAME", Short: "Print the program of a projection", Args: cobra.ExactArgs(1),
		Example: "  asof projection set bill --jq '{owner}'\n  asof projection show bill",
		RunE: func(c *cobra.Command, args []string) error {
			if args[0] == "" {
				return usage("the name is empty")
			}
			f.projection = args[0]
			return a.showDefinition(c, &f)
		},
	}
	f.addCommitPin(c)
	return c
}

// showDefinition prints a program or schema as it was given. A schema is JSON already.
func (a *app) showDefinition(c *cobra.Command, f *readFlags) error {
	return a.withScope(c, f, query.Open, func(s *query.Scope) error {
		links, linksErr := s.Links()
		text, err := s.Definition()
		if err = cmp.Or(err, linksErr); err != nil {
			return err
		}
		if a.printsJSON() && s.Stream.IsProjection() {
			members := []doc.Member{
				member("as_of", a.pinJSON(s.Pin)), member("name", doc.Text(s.Stream.Name)), member("type", doc.Text(s.Stream.Type)), member("jq", doc.Text(text)),
			}
			if len(links) > 0 {
				members = append(members, member("links", doc.TextList(links)))
			}
			return a.result(members...)
		}
		if a.screen.TerminalWidth > 0 {
			text = printable.EscapeLines(strings.NewReplacer("\t", "    ", "\r\n", "\n").Replace(text))
		}
		_, err = fmt.Fprintln(a.stdout, strings.TrimSuffix(text, "\n"))
		if len(links) > 0 {
			a.say("links: %s", strings.Join(links, " "))
		}
		a.say("pin: %s", a.pinLine(s.Pin))
		return err
	})
}
