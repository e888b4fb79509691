package write

import (
	"cmp"
	"fmt"
	"slices"

	"asof/internal/fault"
	"asof/internal/related"
	"asof/internal/store"
)

// compareRules returns the constraints, schemas and projections that are in force in only one of two views.
func compareRules(before, after *store.View) (gone, come []string, err error) {
	was, wasErr := rulesOf(before)
	is, err := rulesOf(after)
	without := func(rules, others []string) []string {
		return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return slices.Contains(others, rule) })
	}
	return without(was, is), without(is, was), cmp.Or(wasErr, err)
}

// rulesOf describes those that are in force.
func rulesOf(view *store.View) (rules []string, err error) {
	constraints, err := related.Constraints(view)
	for _, c := range constraints {
		rules = append(rules, "constraint "+c.String())
	}
	for _, stream := range view.Streams() {
		if d, ok := view.Latest(store.KindSchema, stream.Name); ok {
			rules = append(rules, fmt.Sprintf("schema of %s from commit %d", fault.Quote(stream.Name), d.Commit))
		}
		if d, ok := view.Latest(store.KindProjection, stream.Name); ok {
			rules = append(rules, fmt.Sprintf("projection %s from commit %d", fault.Quote(stream.Name), d.Commit))
		}
	}
	return rules, err
}
