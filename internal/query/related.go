package query

import (
	"cmp"
	"context"

	"asof/internal/doc"
	"asof/internal/listing"
	"asof/internal/related"
	"asof/internal/store"
)

// Constraints lists those in force, of one type or of all.
func (s *Scope) Constraints(ctx context.Context, typeName string, request listing.Request, out listing.Output) error {
	constraints, err := related.Constraints(s.View)
	if err = cmp.Or(s.View.CheckName(typeName), err); err != nil {
		return err
	}
	var rows []listing.Row
	for _, c := range constraints {
		if typeName != "" && typeName != c.Type {
			continue
		}
		commit, err := s.View.Commit(c.Commit)
		if err != nil {
			return err
		}
		rows = append(rows, listing.Row{Commit: commit, Own: []doc.Value{doc.Text(c.Type), doc.Text(c.Kind()), doc.TextList(c.Fields()), doc.TextOrNull(c.Target)}})
	}
	return s.listRows(ctx, listing.Layout{Before: append(listing.OwnColumns("type", "kind", "fields", "target"), madeBy()...)}, request, rows, out)
}

// Links returns those of the scope's projection, as they are typed.
func (s *Scope) Links() ([]string, error) {
	version, _ := s.View.Latest(store.KindProjection, s.Stream.Name)
	return s.linksOf(version)
}

func (s *Scope) linksOf(version store.Definition) (words []string, err error) {
	links, err := related.LinksOf(s.View, version)
	for _, l := range links {
		words = append(words, l.String())
	}
	return words, err
}
