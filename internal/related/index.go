package related

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/store"
	"asof/internal/timeline"
)

// index is the one way to find entities by what they hold: a sort index on some fields.
// It has every state that there ever was, so what it finds are only candidates.
type index struct {
	stream string
	paths  [][]string
}

func (x index) order() field.Order {
	order := make(field.Order, len(x.paths))
	for i, path := range x.paths {
		order[i] = field.Key{Name: nameOf(path), Path: path}
	}
	return order
}

func nameOf(path []string) string { return strings.Join(path, ".") }

// isOfOwnID reports whether the index needs no tree, as each entity holds just its own id.
func (x index) isOfOwnID() bool { return timeline.IsOwnID(x.paths[0]) }

func (x index) is(stored store.Index) bool {
	return stored.Stream == x.stream && stored.Order.Equal(x.order())
}

// treeIn returns the name of the index's tree, or "" if the view has none.
func (x index) treeIn(view *store.View) (string, error) {
	stored, err := view.Indexes(x.stream)
	if i := slices.IndexFunc(stored, x.is); i >= 0 {
		return stored[i].Name, err
	}
	return "", err
}

// find visits, for each list of values, the entities that have held the same or ones that are spelled alike.
func (x index) find(view *store.View, wanted [][]doc.Value, visit func(i int, id string) error) error {
	type probe struct {
		prefix string
		i      int
	}
	var probes []probe
	for i, values := range wanted {
		for _, prefix := range prefixesOf(values) {
			probes = append(probes, probe{prefix, i})
		}
	}
	slices.SortFunc(probes, func(a, b probe) int { return strings.Compare(a.prefix, b.prefix) })
	tree, err := x.treeIn(view)
	if tree == "" {
		return err
	}
	cursor := view.Directory(tree)
	for alike := range bulk.Runs(probes, func(p probe) string { return p.prefix }) {
		prefix, more := alike[0].prefix, true
		if cursor.Key() < prefix { // or else the last probe has stopped there or beyond
			cursor.Seek(prefix)
			more = cursor.Next()
		}
		for ; more && strings.HasPrefix(cursor.Key(), prefix); more = cursor.Next() {
			for _, p := range alike {
				if err := visit(p.i, field.IDOf(cursor.Key())); err != nil {
					return err
				}
			}
		}
		if !more {
			break
		}
	}
	return cursor.Err()
}

// prefixesOf returns how the keys for some values can start: an index keeps 7 apart from "7".
func prefixesOf(values []doc.Value) []string {
	prefixes := []string{""}
	for _, value := range values {
		spellings := []doc.Value{value}
		if other := respelled(value); other != value {
			spellings = append(spellings, other)
		}
		var longer []string
		for _, prefix := range prefixes {
			for _, spelling := range spellings {
				longer = append(longer, prefix+keyOf(spelling))
			}
		}
		prefixes = longer
	}
	return prefixes
}

// respelled turns a number or a boolean into text, and such text back. It leaves other values as they are.
func respelled(value doc.Value) doc.Value {
	switch value.Kind() {
	case doc.KindBool, doc.KindNumber:
		return doc.Text(string(value))
	case doc.KindText:
		if plain := doc.Value(value.Plain()); plain == doc.True || plain == doc.False || doc.IsNumber(string(plain)) {
			return plain
		}
	}
	return value
}

func keyOf(value doc.Value) string { return string(doc.Direction{}.AppendKey(nil, value)) }

// findNaming visits, for each of some ids, the entities whose field may have held it.
func (x index) findNaming(view *store.View, ids []string, visit func(i int, id string) error) (err error) {
	if x.isOfOwnID() {
		for i := 0; err == nil && i < len(ids); i++ {
			err = visit(i, ids[i])
		}
		return err
	}
	wanted := make([][]doc.Value, len(ids))
	for i, id := range ids {
		wanted[i] = []doc.Value{doc.Text(id)}
	}
	return x.find(view, wanted, visit)
}

// neededIndex is an index, and what needs it.
type neededIndex struct {
	index
	by string
}

func neededIndexes(view *store.View) ([]neededIndex, error) {
	constraints, constraintsErr := Constraints(view)
	projections, projectionsErr := projectionsIn(view)
	var needed []neededIndex
	for _, c := range constraints {
		needed = append(needed, neededIndex{c.relation().index(), "the constraint " + c.String()})
	}
	for _, p := range projections {
		for _, r := range p.relations() {
			needed = append(needed, neededIndex{r.index(), "the projection " + p.quoted()})
		}
	}
	return slices.DeleteFunc(needed, neededIndex.isOfOwnID), cmp.Or(constraintsErr, projectionsErr)
}

// NeedOf returns the words for a constraint or a projection that needs an index, or "".
func NeedOf(view *store.View, stored store.Index) (string, error) {
	needed, err := neededIndexes(view)
	if i := slices.IndexFunc(needed, func(x neededIndex) bool { return x.is(stored) }); i >= 0 {
		return needed[i].by, err
	}
	return "", err
}

// AddIndexes adds the indexes that the constraints and the linked projections need, and the register lacks.
func (s *Stage) AddIndexes(ctx context.Context) error {
	needed, err := neededIndexes(s.Tx.View)
	if err != nil {
		return err
	}
	for _, x := range needed {
		if err := s.checkSpelling(x); err != nil {
			return err
		}
		tree, err := x.treeIn(s.Tx.View)
		if stream, exists := streamNamed(s.Tx.View, x.stream); err == nil && tree == "" && exists {
			err = cmp.Or(s.Tx.AddIndex(ctx, stream, x.order()), s.Tx.Flush(ctx))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkSpelling refuses to bring in the field Owner where a definition, made before there were any fields, waits for owner.
func (s *Stage) checkSpelling(x neededIndex) error {
	for _, brought := range s.Tx.Contents.Fields {
		i := slices.IndexFunc(x.paths, func(path []string) bool {
			return path[0] != brought.Name && field.Fold(path[0]) == field.Fold(brought.Name)
		})
		if brought.Stream != x.stream || i < 0 || s.Tx.Pending.RevertsFrom != 0 {
			continue
		}
		fields, err := s.Tx.Fields(x.stream)
		if err != nil {
			return err
		}
		if !slices.Contains(field.Names(fields), x.paths[i][0]) {
			return fault.New(fault.Conflict, "%s is about the field %s, and would miss %s", x.by, fault.Quote(x.paths[i][0]), fault.Quote(brought.Name)).
				Hint("spell the field alike in both")
		}
	}
	return nil
}
