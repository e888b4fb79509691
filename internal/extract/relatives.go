package extract

import (
	"context"
	"strings"

	"asof/internal/related"
	"asof/internal/store"
	"asof/internal/timeline"
)

// link is one that some version of a projection of a type has had.
type link struct {
	related.Link
	typeName string
}

// linksBehind returns the links of a projection and of all that it takes from, whose names it adds to a set.
func linksBehind(name string, links map[string][]link, names map[string]bool) (all []link) {
	if names[name] {
		return nil
	}
	names[name] = true
	for _, l := range links[name] {
		all = append(append(all, l), linksBehind(l.Source, links, names)...)
	}
	return all
}

// keepRelatives adds to the selection each entity that some links have ever related to a kept one.
// A relative may have results of its own, so it goes on until no more are found.
func (s *survey) keepRelatives(ctx context.Context, links []link) error {
	s.relatives = map[string]map[string]bool{}
	for _, l := range links {
		for _, source := range s.owners[l.Source] {
			s.relatives[source.Type] = map[string]bool{}
		}
	}
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for _, l := range links {
			err := s.eachTie(ctx, l, func(id, relative string) {
				for _, source := range s.owners[l.Source] {
					if s.keeps(l.typeName, id) && !s.keeps(source.Type, relative) {
						s.relatives[source.Type][strings.Clone(relative)], hasGrown = true, true
					}
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// eachTie visits the pairs that a link has related in any snapshot, reverted ones too.
func (s *survey) eachTie(ctx context.Context, l link, visit func(id, relative string)) error {
	holders := l.typeName
	if l.Gathers {
		holders = l.Source
	}
	return s.view.EachRecord(ctx, store.LogRange{Stream: holders, First: 1, Last: s.view.LastSeq}, func(_ string, r *timeline.Record) error {
		switch held := timeline.IDIn(timeline.ValueAt(r.ID, r.State, l.Path)); {
		case held == "":
		case l.Gathers:
			visit(held, r.ID)
		default:
			visit(r.ID, held)
		}
		return nil
	})
}
