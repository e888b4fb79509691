package write

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"asof/internal/fault"
	"asof/internal/field"
	"asof/internal/related"
	"asof/internal/store"
)

// Rule is a constraint as it was typed.
type Rule struct {
	Fields []string
	// Target is the type that the one field refers to. Without it, the fields are unique.
	Target string
}

// AddConstraint gives a type a constraint, unless it has it. The end of the commit checks it.
func (w *Writer) AddConstraint(ctx context.Context, typed Rule) (c related.Constraint, err error) {
	if c.Type, err = w.TypeToWrite(w.Type); err != nil {
		return c, err
	}
	if c.Rule, err = w.resolveRule(c.Type, typed); err != nil {
		return c, err
	}
	constraints, err := related.Constraints(w.Tx.View)
	if err != nil || slices.ContainsFunc(constraints, c.IsSame) {
		return c, err
	}
	return c, w.defineConstraint(ctx, store.KindConstraint, c)
}

func (w *Writer) resolveRule(typeName string, typed Rule) (rule related.Rule, err error) {
	if typed.Target != "" {
		path, err := w.pathToID(typeName, typed.Fields[0])
		return related.Rule{Target: typed.Target, Paths: [][]string{path}}, cmp.Or(err, w.checkTarget(typeName, typed.Target))
	}
	if len(typed.Fields) > related.MaxUniqueFields {
		return rule, fault.New(fault.Invalid, "a constraint has at most %d fields", related.MaxUniqueFields)
	}
	for _, name := range typed.Fields {
		path, _, err := w.pathIn(typeName, name)
		if err != nil {
			return rule, err
		}
		if slices.ContainsFunc(rule.Paths, func(other []string) bool { return slices.Equal(other, path) }) {
			return rule, fault.New(fault.Invalid, "the field %s comes twice", fault.Quote(name))
		}
		rule.Paths = append(rule.Paths, path)
	}
	return rule, nil
}

// checkTarget lets a type without data refer to one that is still to come.
func (w *Writer) checkTarget(typeName, target string) error {
	if _, isProjection := w.Tx.Latest(store.KindProjection, target); isProjection {
		return fault.New(fault.Invalid, "%s is a projection, and a reference is to a type", fault.Quote(target))
	}
	fields, err := w.Tx.Fields(typeName)
	if err == nil && len(fields) > 0 {
		_, err = w.Tx.Stream(target, "")
	}
	return cmp.Or(err, checkName(store.KindType, target))
}

// DropConstraint lifts a constraint. Its index stays.
func (w *Writer) DropConstraint(ctx context.Context, typed Rule) (related.Constraint, error) {
	stream, streamErr := w.Tx.Stream(w.Type, "")
	constraints, err := related.Constraints(w.Tx.View)
	if err = cmp.Or(streamErr, err); err != nil {
		return related.Constraint{}, err
	}
	constraints = slices.DeleteFunc(constraints, func(c related.Constraint) bool { return c.Type != stream.Type })
	var names, spellings []string
	for _, c := range constraints {
		names, spellings = append(names, c.Rule.String()), append(spellings, spell(Rule{c.Fields(), c.Target}))
	}
	i := field.Match(spell(typed), spellings)
	if i < 0 {
		return related.Constraint{}, fault.New(fault.NotFound, "%s has no such constraint", fault.Quote(stream.Type)).
			Hint("its constraints are: %s", fault.List(names))
	}
	return constraints[i], w.defineConstraint(ctx, store.KindDropConstraint, constraints[i])
}

// spell returns the same text for the fields of a rule in any order.
func spell(r Rule) string {
	byFolded := func(a, b string) int { return strings.Compare(field.Fold(a), field.Fold(b)) }
	return strings.Join(slices.SortedFunc(slices.Values(r.Fields), byFolded), "\x00") + "\x00" + r.Target
}

func (w *Writer) defineConstraint(ctx context.Context, kind store.Kind, c related.Constraint) error {
	body, err := c.Encode()
	if err != nil {
		return err
	}
	stream := store.Stream{Name: c.Type, Type: c.Type}
	w.NoteWrite(stream, 0, 0)
	w.Tx.Define(kind, stream, body)
	return w.Tx.Flush(ctx) // so that the rest of the commit sees it
}
