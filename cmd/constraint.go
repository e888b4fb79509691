package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/related"
	"asof/internal/write"
)

func (a *app) newConstraint() *cobra.Command {
	return newGroup("constraint", "Keep references whole and values unique",
		`A constraint holds at every valid time, by all that the register now knows. It is
checked when it is added and at the end of every commit, and a breach exits 4.

With --ref FIELD=TYPE, wherever a state has the field, TYPE has an entity with that
id. With --unique FIELDS, no two entities have the same values at one time. A state
that lacks one of the fields is not held to it.`,
		a.withConstraintChange((*write.Writer).AddConstraint, &cobra.Command{
			Use: "add (--ref FIELD=TYPE | --unique FIELDS)", Short: "Check a constraint, and keep it from now on",
			Example: `  asof register h1 --type house owner=p1 plot=17 --valid-at 2020
  asof register p1 --type person name=Ivens --valid-at 1980
  asof constraint add --type house --ref owner=person
  asof constraint add --type house --unique plot`,
		}),
		a.withConstraintChange((*write.Writer).DropConstraint, &cobra.Command{
			Use: "drop (--ref FIELD=TYPE | --unique FIELDS)", Short: "Lift a constraint",
			Example: "  asof constraint add --type car --unique plate\n  asof constraint drop --type car --unique plate",
		}),
		a.withCatalogListing(a.listConstraints, &cobra.Command{
			Use: "list", Short: "List the constraints", Args: cobra.NoArgs, Example: "  asof constraint list",
		}))
}

type constraintChange func(*write.Writer, context.Context, write.Rule) (related.Constraint, error)

func (a *app) withConstraintChange(change constraintChange, c *cobra.Command) *cobra.Command {
	var f commitFlags
	var refs, uniques []string
	c.Args = cobra.NoArgs
	c.RunE = func(c *cobra.Command, _ []string) error {
		rule, err := parseRule(refs, uniques)
		if err != nil {
			return err
		}
		var changed related.Constraint
		a.creates = c.Name() == "add"
		outcome, err := a.commit(c, &f, func(w *write.Writer) (err error) {
			changed, err = change(w, c.Context(), rule)
			return err
		})
		if err != nil {
			return err
		}
		return a.summarize(outcome, "constraint "+c.Name()+" "+changed.String(), member("type", doc.Text(changed.Type)),
			member("kind", doc.Text(changed.Kind())), member("fields", doc.TextList(changed.Fields())), member("target", doc.TextOrNull(changed.Target)))
	}
	// As arrays, so that a second one is refused, and does not take the place of the first.
	c.Flags().StringArrayVar(&refs, "ref", nil, "the field that holds an id, and its type: `FIELD=TYPE`")
	c.Flags().StringArrayVar(&uniques, "unique", nil, "the `FIELDS` whose values no two entities share")
	f.add(c)
	return c
}

func parseRule(refs, uniques []string) (write.Rule, error) {
	if len(refs)+len(uniques) != 1 {
		return write.Rule{}, usage("give one constraint: --ref FIELD=TYPE or --unique FIELDS")
	}
	if len(uniques) == 1 {
		fields, err := splitNames(uniques[0])
		return write.Rule{Fields: fields}, err
	}
	name, target, _ := strings.Cut(refs[0], "=")
	if name == "" || target == "" {
		return write.Rule{}, usage("--ref takes FIELD=TYPE, as in owner=person")
	}
	return write.Rule{Fields: []string{name}, Target: target}, nil
}

func (a *app) listConstraints(ctx context.Context, s *query.Scope, _ []string, request listing.Request, out listing.Output) error {
	s.Pin.Type = a.typeName
	return s.Constraints(ctx, a.typeName, request, out)
}
