package extract

import (
	"cmp"
	"context"
	"math"
	"slices"

	"asof/internal/instant"
	"asof/internal/related"
	"asof/internal/store"
	"asof/internal/timeline"
	"asof/internal/write"
)

// relations is what a survey knows of linked projections and constraints. The result that a linked
// projection has for a kept entity may hold what it took from dropped ones. So an erasure computes
// such results again, and any other extract leaves the projection out.
type relations struct {
	recomputes   bool
	linkedSince  map[string]int64 // by name, the commit that first gave such a projection links
	firstDropped int64            // the first commit with an entry of a dropped entity

	rules      map[string]related.Rule // by the body of their definitions
	references map[string][]*reference // by type
}

// reference is a --ref that a type has had.
type reference struct {
	related.Rule
	directory *store.Cursor
	isBroken  bool // a kept entity refers to a dropped one, by all that the register knows
}

func (s *survey) readRelations(ctx context.Context) error {
	s.relations = relations{
		linkedSince: map[string]int64{}, firstDropped: math.MaxInt64, rules: map[string]related.Rule{}, references: map[string][]*reference{},
	}
	since, sources := map[string]int64{}, map[string][]link{}
	for _, d := range s.definitions {
		switch d.Kind {
		case store.KindLinks:
			links, err := related.DecodeLinks(d.Body)
			if err != nil {
				return err
			}
			since[d.Stream] = cmp.Or(since[d.Stream], d.Commit)
			for _, l := range links {
				sources[d.Stream] = append(sources[d.Stream], link{l, d.Type})
				if l.Gathers {
					s.addPointer(l.Source, l.Path, d.Type)
				} else {
					s.addPointer(d.Type, l.Path, l.Source)
				}
			}
		case store.KindConstraint, store.KindDropConstraint:
			rule, err := related.DecodeRule(d.Body)
			if err != nil {
				return err
			}
			s.rules[d.Body] = rule
			if rule.Target != "" && s.referenceFor(d) == nil {
				s.references[d.Type] = append(s.references[d.Type], &reference{Rule: rule, directory: s.view.Directory(d.Type)})
				s.addPointer(d.Type, rule.Paths[0], rule.Target)
			}
		default:
		}
	}
	s.recomputes = s.erased != nil && len(since) > 0
	whole := map[string]bool{}
	needed := linksBehind(s.Projection, sources, whole)
	for name, commit := range since {
		if s.recomputes || !whole[name] && !s.keepsSources(linksBehind(name, sources, map[string]bool{})) {
			s.linkedSince[name] = commit
		}
	}
	return s.keepRelatives(ctx, needed)
}

// keepsSources reports whether an extract of one type has all that some links have ever taken from.
func (s *survey) keepsSources(links []link) bool {
	isOfOtherType := func(d store.Definition) bool { return d.Type != s.Type }
	return !slices.ContainsFunc(links, func(l link) bool { return s.IDs != nil || slices.ContainsFunc(s.owners[l.Source], isOfOtherType) })
}

func (s *survey) takesFromDropped(stream store.Stream) bool {
	return stream.IsProjection() && s.linkedSince[stream.Name] != 0
}

// mayHoldDropped reports whether the entries that a commit added to a stream must not be copied, whoever's they are.
func (s *survey) mayHoldDropped(stream store.Stream, commit int64) bool {
	return s.takesFromDropped(stream) && (!s.recomputes || commit >= max(s.linkedSince[stream.Name], s.firstDropped))
}

func (s *survey) referenceFor(d store.Definition) *reference {
	references := s.references[d.Type]
	if i := slices.IndexFunc(references, func(r *reference) bool { return r.Equal(s.rules[d.Body]) }); i >= 0 {
		return references[i]
	}
	return nil
}

// noteReferences finds the references that the extract would break.
func (s *survey) noteReferences(typeName string, record *timeline.Record) error {
	for _, r := range s.references[typeName] {
		if r.isBroken || !s.keeps(typeName, record.ID) {
			continue
		}
		if id := timeline.IDIn(timeline.ValueAt(record.ID, record.State, r.Paths[0])); id == "" || s.keeps(r.Target, id) {
			continue
		}
		last := s.view.Decider(r.directory.Find(record.ID), record.Valid, instant.Last)
		if err := r.directory.Err(); err != nil {
			return err
		}
		r.isBroken = last != nil && last.Seq == record.Seq
	}
	return nil
}

// constraintStays reports whether the extract meets a constraint, and has what it names.
func (s *survey) constraintStays(d store.Definition, isPrivate func(path []string) bool) bool {
	if r := s.referenceFor(d); r != nil && (r.isBroken || !s.nameStays(r.Target)) {
		return false
	}
	return !slices.ContainsFunc(s.rules[d.Body].Paths, isPrivate)
}

// recomputer is the redactor of an erasure from a register with linked projections.
type recomputer struct{ *redactor }

// Recompute is part of [store.Recomputer].
func (r recomputer) Recompute(ctx context.Context, tx *store.Tx, before *store.View, places store.Places) error {
	if tx.Pending.No < r.firstDropped {
		return nil
	}
	failures, err := write.Recompute(ctx, tx, before, places)
	r.report.Failures += failures
	return err
}

// Renumbered is part of [store.Recomputer].
func (r recomputer) Renumbered(commit int64) {
	r.report.RenumberedFrom = cmp.Or(r.report.RenumberedFrom, commit)
}
