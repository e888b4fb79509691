package cmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/query"
	"asof/internal/render"
	"asof/internal/store"
	"asof/internal/verify"
)

func (a *app) newVerify() *cobra.Command {
	var head string
	c := &cobra.Command{
		Use:   "verify",
		Short: "Check the whole register for damage and tampering",
		Long: `Verify checks the hash chain, SQLite's own structures and the derived indexes, and
replays every change against the stored snapshots. If anything is wrong it names
the first damaged commit and exits 6.

A tail that was cut off or rewritten, hashes and all, only shows against a hash
kept elsewhere: pass one that verify or info printed earlier to --head.`,
		Example: "  asof verify",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if c.Flags().Changed("head") {
				if head, err = verify.ParseHash(head); err != nil {
					return err
				}
			}
			var report verify.Report
			if err := a.register().View(c.Context(), func(latest *store.View) (err error) {
				report, err = verify.Run(c.Context(), latest, head)
				return err
			}); err != nil {
				return err
			}
			return a.reportVerified(&report)
		},
	}
	c.Flags().StringVar(&head, "head", "", "require a commit with this `HASH`")
	return c
}

func (a *app) reportVerified(r *verify.Report) error {
	if len(r.Altered) > 0 {
		a.say("warning: these are missing from the file or were altered, though no answer depends on them: %s", strings.Join(r.Altered, ", "))
	}
	if r.Anchor != 0 {
		a.say("the given hash is that of commit %d", r.Anchor)
	}
	if a.format == render.Table {
		_, err := fmt.Fprintf(a.stdout, "ok: %s, %s, head %s\n", fault.Count(r.Head.No, "commit"), fault.Count(r.Snapshots, "snapshot"), r.Head.Hash)
		return err
	}
	names, values := []string{"ok", "commits", "snapshots", "head"}, []doc.Value{doc.True, doc.Int(r.Head.No), doc.Int(r.Snapshots), doc.Text(r.Head.Hash)}
	options := a.renderOptions(query.Pin{})
	if a.printsJSON() {
		options.Format = render.JSONL // one object either way
	}
	return render.Rows(a.stdout, options, names, [][]doc.Value{values})
}
