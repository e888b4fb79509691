package cmd

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/store"
	"asof/internal/write"
)

func (a *app) newIndex() *cobra.Command {
	return newGroup("index", "Make pages by data fields quick",
		`An index serves page --sort with the same keys, in the same directions. Keys
before those serve --where FIELD=VALUE: the index city,-value serves
--where city=Breda --sort -value. It covers all history, so it is valid at every
past pin, and every write keeps it up. Answers are the same without it.`,
		a.withIndexChange((*write.Writer).AddIndex, &cobra.Command{
			Use: "add KEYS", Short: "Build an index", Example: "  asof index add owner,-value",
		}),
		a.withIndexChange((*write.Writer).DropIndex, &cobra.Command{
			Use: "drop KEYS", Short: "Remove an index", Example: "  asof index add -value\n  asof index drop -value",
		}),
		a.newIndexList(), a.newIndexRebuild())
}

// protectKeys moves an argument such as -value behind a --, so that it is not taken for flags.
func protectKeys(root *cobra.Command, args []string) []string {
	c, _, err := root.Find(args)
	if err != nil || !strings.HasSuffix(c.Use, " KEYS") || slices.Contains(args, "--") || slices.Contains(args, cobra.ShellCompRequestCmd) {
		return args
	}
	for i := slices.Index(args, c.Name()) + 1; i < len(args); i++ {
		previous := c.Flag(strings.TrimPrefix(args[i-1], "--"))
		isValue := strings.HasPrefix(args[i-1], "--") && previous != nil && previous.NoOptDefVal == ""
		if key := args[i]; len(key) > 1 && key[0] == '-' && key[1] != '-' && !isValue && !isShortFlag(key) {
			return slices.Concat(args[:i], args[i+1:], []string{"--", key})
		}
	}
	return args
}

func (a *app) withIndexChange(change func(*write.Writer, context.Context, string, []string) error, c *cobra.Command) *cobra.Command {
	var f commitFlags
	var target readFlags
	c.Args = cobra.ExactArgs(1)
	c.RunE = func(c *cobra.Command, args []string) error {
		keys, err := splitNames(args[0])
		if err != nil {
			return err
		}
		outcome, err := a.commit(c, &f, func(w *write.Writer) error { return change(w, c.Context(), target.projection, keys) })
		if err != nil {
			return err
		}
		return a.summarize(outcome, "index "+c.Name()+" "+args[0], member("keys", doc.Text(args[0])))
	}
	target.addProjection(c)
	f.add(c)
	return c
}

// splitNames reads a line of CSV, as --sort does.
func splitNames(list string) ([]string, error) {
	names, err := csv.NewReader(strings.NewReader(list)).Read()
	if errors.Is(err, io.EOF) {
		return nil, usage("the list of keys is empty")
	}
	if err != nil {
		return nil, usage("cannot read the keys: %w", err)
	}
	return names, nil
}

func (a *app) newIndexList() *cobra.Command {
	var f readFlags
	c := &cobra.Command{
		Use: "list", Short: "List the indexes", Args: cobra.NoArgs, Example: "  asof index list",
		RunE: func(c *cobra.Command, _ []string) error {
			return a.list(c, &f, query.At, func(ctx context.Context, s *query.Scope, out listing.Output) error {
				if f.projection == "" {
					s.Pin.Type = a.typeName
				}
				return s.Indexes(ctx, cmp.Or(f.projection, a.typeName), f.request, out)
			})
		},
	}
	f.addCommitPin(c)
	f.addProjection(c)
	f.addListing(c)
	return c
}

func (a *app) newIndexRebuild() *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Make all derived indexes again from the history",
		Long: `Rebuild mends a register in which verify finds that the commits are whole and a
derived index is not. It changes no answer, and is no commit.`,
		Example: "  asof index rebuild",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			err := a.register().Update(c.Context(), func(tx *store.Tx) error { return tx.RebuildIndexes(c.Context()) })
			if err == nil {
				a.say("rebuilt the derived indexes")
			}
			return err
		},
	}
}
