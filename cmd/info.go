package cmd

import (
	"cmp"

	"github.com/spf13/cobra"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/query"
	"asof/internal/render"
)

func (a *app) newInfo() *cobra.Command {
	var f readFlags
	c := &cobra.Command{
		Use:   "info",
		Short: "Describe the types, fields, counts and head hash",
		Long: `Info describes each type and projection: its fields, how many entities it has had
and how many are present, its time ranges and its indexes. "head" is the hash of
the latest commit; keep it elsewhere, for verify --head.`,
		Example: `  asof info
  asof info -o json`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			return a.withScope(c, &f, query.At, func(s *query.Scope) error {
				if f.projection == "" {
					s.Pin.Type = a.typeName
				}
				options, head := a.renderOptions(s.Pin), s.View.Head
				options.Vertical = len(f.request.Fields) == 0
				options.Head = append(options.Head,
					member("format", doc.Int(s.View.Format)), member("commits", doc.Int(head.No)), member("head", doc.TextOrNull(head.Hash)))
				out := render.New(a.stdout, options)
				err := f.pivoted(c, out, func(out listing.Output) error {
					return s.Info(c.Context(), cmp.Or(f.projection, a.typeName), f.request, out)
				})
				return a.finish(out, err, a.pinLine(s.Pin))
			})
		},
	}
	f.addAll(c)
	return c
}
