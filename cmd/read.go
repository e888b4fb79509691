package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
)

// readFlags are the flags that the reading commands share.
type readFlags struct {
	projection string
	request    listing.Request
	pivot      string
	// allValidTimes is set by a command that spans valid time unless it is given.
	allValidTimes bool
	onlyCommits   bool
}

// addTimeFlags adds the three times, each after a prefix such as "from-".
func addTimeFlags(flags *pflag.FlagSet, prefix, valid, recorded, projected string) {
	flags.String(prefix+"valid-at", "", valid)
	flags.String(prefix+"recorded-at", "", recorded)
	flags.String(prefix+"projected-at", "", projected)
}

// addPin makes a command a reading command: it answers at a pin, and its answers can have receipts.
func (f *readFlags) addPin(c *cobra.Command) {
	c.Annotations = map[string]string{readingKey: "true"}
	f.addTimes(c)
}

func (f *readFlags) addTimes(c *cobra.Command) {
	valid := "as things were at `TIME` (default: the recorded time)"
	if f.allValidTimes {
		valid = "only what held at `TIME`, or up to it for snapshots (default: all valid times)"
	}
	c.Flags().SortFlags = false
	addTimeFlags(c.Flags(), "", valid,
		"as the register knew at `TIME` (default: --projected-at, or now)",
		"as asof answered at `TIME`, or after commit:N (default: the latest commit)")
}

// addCommitPin is addPin for a command that is about commits, and not about entities.
func (f *readFlags) addCommitPin(c *cobra.Command) {
	f.allValidTimes, f.onlyCommits = true, true
	f.addPin(c)
	for _, name := range []string{"valid-at", "recorded-at"} {
		c.Flag(name).Usage = "hides no commit; it takes a `TIME` so that a pin can be pasted"
	}
}

func (f *readFlags) addProjection(c *cobra.Command) {
	c.Flags().StringVar(&f.projection, "projection", "", "use the projection `NAME` in place of its type")
}

func (f *readFlags) addFields(c *cobra.Command) {
	c.Flags().StringSliceVar(&f.request.Fields, "fields", nil, "the `COLUMNS` to show, in order; * is all data fields")
}

func (f *readFlags) addWhere(c *cobra.Command) {
	c.Flags().StringArrayVar(&f.request.Where, "where", nil, "keep rows that meet `'FIELD OP VALUE'`; OP is = != < <= > >= ~; can repeat")
}

// addChoices adds the flags that choose rows and columns, and their order.
func (f *readFlags) addChoices(c *cobra.Command) {
	f.addWhere(c)
	c.Flags().StringSliceVar(&f.request.Sort, "sort", nil, "order by `KEYS` such as a,-b,c:nulls-first")
	f.addFields(c)
	c.Flags().BoolVar(&f.request.Meta, "meta", false, "add the columns that say how each row came to be")
}

func (f *readFlags) addPivot(c *cobra.Command) {
	c.Flags().StringVar(&f.pivot, "pivot", "", "give each value of `COLUMN` a column, filled from the last column")
}

func (f *readFlags) addListing(c *cobra.Command) {
	f.addChoices(c)
	f.addPivot(c)
}

// pivoted sends the rows that list gives to an output, turned as --pivot asks.
func (f *readFlags) pivoted(c *cobra.Command, out listing.Output, list func(listing.Output) error) error {
	if !c.Flags().Changed("pivot") {
		return list(out)
	}
	return listing.Pivot(c.Context(), f.pivot, out, list)
}

func (f *readFlags) addAll(c *cobra.Command) {
	f.addPin(c)
	f.addProjection(c)
	f.addListing(c)
}

// timeFlag returns the time that a flag gives, if it was set.
func (a *app) timeFlag(c *cobra.Command, name string) (instant.Expr, error) {
	if !c.Flags().Changed(name) {
		return instant.Expr{}, nil
	}
	parse := a.zone.ParseExpr
	if strings.HasSuffix(name, "projected-at") {
		parse = a.zone.ParseProjected
	}
	given, err := parse(c.Flag(name).Value.String())
	if err != nil {
		return given, fmt.Errorf("--%s: %w", name, err)
	}
	return given, nil
}

func (a *app) times(c *cobra.Command, prefix string) (query.Times, error) {
	valid, validErr := a.timeFlag(c, prefix+"valid-at")
	recorded, recordedErr := a.timeFlag(c, prefix+"recorded-at")
	projected, projectedErr := a.timeFlag(c, prefix+"projected-at")
	return query.Times{Valid: valid, Recorded: recorded, Projected: projected}, cmp.Or(validErr, recordedErr, projectedErr)
}

func (a *app) target(c *cobra.Command, f *readFlags) (query.Target, error) {
	times, err := a.times(c, "")
	target := query.Target{Type: a.typeName, Projection: f.projection, Times: times, Zone: a.zone, AllValidTimes: f.allValidTimes, OnlyCommits: f.onlyCommits}
	if f.projection != "" && !c.Flags().Changed("type") {
		target.Type = "" // a projection knows its type, whatever the settings say
	}
	if a.replay != nil {
		target.Occasion = &a.replay.Occasion
	}
	return target, err
}

// view gives a reading command the register. Until it returns, the writes of others pile up in the write-ahead log.
func (a *app) view(c *cobra.Command, read func(latest *store.View) error) error {
	if a.replay != nil {
		return read(a.replay.Latest)
	}
	return a.withoutWaiting(func() error {
		return a.register().View(c.Context(), func(latest *store.View) error {
			if a.recorder != nil {
				a.recorder.SetOccasion(latest)
			}
			return read(latest)
		})
	})
}

// opener is query.Open, or query.At for a command that is about no single stream.
type opener func(*store.View, query.Target) (*query.Scope, error)

// withScope opens the register at the pin that the flags give.
func (a *app) withScope(c *cobra.Command, f *readFlags, open opener, use func(*query.Scope) error) error {
	target, err := a.target(c, f)
	if err != nil {
		return err
	}
	return a.view(c, func(latest *store.View) error {
		scope, err := open(latest, target)
		if err != nil {
			return err
		}
		a.scope = scope
		return use(scope)
	})
}

// lister sends the rows of a command to an output.
type lister func(context.Context, *query.Scope, listing.Output) error

// list runs a command that prints rows at a pin.
func (a *app) list(c *cobra.Command, f *readFlags, open opener, rows lister) error {
	return a.withScope(c, f, open, func(scope *query.Scope) error {
		out := render.New(a.stdout, a.renderOptions(scope.Pin))
		err := f.pivoted(c, out, func(out listing.Output) error { return rows(c.Context(), scope, out) })
		err = a.finish(out, err, a.pinLine(scope.Pin))
		a.sayDoubts(out, scope)
		return err
	})
}

// catalogLister sends the rows of a command that is about commits, or about what they defined.
type catalogLister func(ctx context.Context, s *query.Scope, args []string, request listing.Request, out listing.Output) error

// withCatalogListing gives such a command its flags, and has it print its rows.
func (a *app) withCatalogListing(rows catalogLister, c *cobra.Command) *cobra.Command {
	var f readFlags
	c.RunE = func(c *cobra.Command, args []string) error {
		return a.list(c, &f, query.At, func(ctx context.Context, s *query.Scope, out listing.Output) error {
			return rows(ctx, s, args, f.request, out)
		})
	}
	f.addCommitPin(c)
	f.addListing(c)
	return c
}

// ids returns the ids among the arguments, or nil for all entities.
func ids(args []string) []string {
	if len(args) == 0 {
		return nil
	}
	return args
}

// otherTypes returns the types that a scope does not read.
func otherTypes(types []string, s *query.Scope) []string {
	return slices.DeleteFunc(types, func(name string) bool { return name == s.Stream.Type })
}
