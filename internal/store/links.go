package store

import "slices"

// The kinds of definition that relate entities to each other. Package related reads their bodies.
const (
	// KindLinks comes right after the version of a projection whose lookups and gathers it lists.
	KindLinks          Kind = "links"
	KindConstraint     Kind = "constraint"
	KindDropConstraint Kind = "drop constraint"
)

// IsLinked reports whether any version of a projection has had links, even a reverted one.
// Its snapshots may then lie at other times than its type's, so following the type cannot keep it up.
func (v *View) IsLinked(projection string) bool {
	return slices.ContainsFunc(v.definitions, func(d Definition) bool { return d.Kind == KindLinks && d.Stream == projection })
}
