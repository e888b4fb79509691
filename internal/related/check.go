package related

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// CheckConstraints fails with a conflict unless, by all that the register now knows,
// each constraint holds at every valid time.
func (s *Stage) CheckConstraints(ctx context.Context) error {
	before, beforeErr := Constraints(s.Before)
	constraints, err := Constraints(s.Tx.View)
	err = cmp.Or(err, beforeErr)
	for i := 0; err == nil && i < len(constraints); i++ {
		err = s.check(ctx, constraints[i], !slices.ContainsFunc(before, constraints[i].IsSame))
	}
	return err
}

// shownBreaches is where a check stops.
const shownBreaches = 10

var errEnough = errors.New("enough breaches to show")

func (s *Stage) check(ctx context.Context, c Constraint, isNew bool) error {
	var breaches []string
	search := search{Stage: s, typeName: c.Type, relations: []relation{c.relation()}, isNew: isNew}
	err := search.run(ctx, func(families []family) error {
		for i := range families {
			b, isBreach := c.firstBreach(&families[i].Family)
			if !isBreach {
				continue
			}
			text := c.describe(b, s.Zone)
			switch {
			case slices.Contains(breaches, text): // the other of the two has found it
			case len(breaches) == shownBreaches:
				breaches = append(breaches, "and more")
				return errEnough
			default:
				breaches = append(breaches, text)
			}
		}
		return nil
	})
	if len(breaches) == 0 || err != nil && !errors.Is(err, errEnough) {
		return err
	}
	separator := " "
	if len(breaches) > 1 {
		separator = "\n  "
	}
	if isNew {
		return fault.New(fault.Conflict, "the constraint %s does not hold:%s%s", c, separator, strings.Join(breaches, separator)).
			Hint("correct those periods first: a constraint covers the past too")
	}
	return fault.New(fault.Conflict, "this would break the constraint %s:%s%s", c, separator, strings.Join(breaches, separator)).
		Hint("writes that are only right together go in one commit, with asof apply")
}

// period is a stretch of valid time in which some fields keep their values.
type period struct {
	from, until instant.Time
	values      []doc.Value
}

// periodsOf returns the periods in which an entity exists and has a value in each of some
// fields. Its snapshots are those last recorded, by valid time.
func periodsOf(m *timeline.Member, paths [][]string) (periods []period) {
	isOpen := false
	for i := range m.Snapshots {
		e := &m.Snapshots[i]
		values, hasAll := valuesIn(m.ID, e.State, paths)
		if isOpen && hasAll && slices.Equal(values, periods[len(periods)-1].values) {
			continue
		}
		if isOpen {
			periods[len(periods)-1].until = e.Valid
		}
		if hasAll {
			periods = append(periods, period{e.Valid, instant.Forever, values})
		}
		isOpen = hasAll
	}
	return periods
}

func valuesIn(id string, state doc.Object, paths [][]string) (values []doc.Value, hasAll bool) {
	for _, path := range paths {
		value := timeline.ValueAt(id, state, path)
		if value.Kind() == doc.KindNull {
			return nil, false
		}
		values = append(values, value)
	}
	return values, state.Exists()
}

// breach is a period in which an entity refers to none, or shares its values with another.
type breach struct {
	period
	id, other string
}

func (c Constraint) firstBreach(f *timeline.Family) (breach, bool) {
	own := slices.DeleteFunc(periodsOf(&f.Member, c.Paths), func(p period) bool { return p.until <= f.Region.Valid })
	if len(own) == 0 {
		return breach{}, false
	}
	own[0].from = max(own[0].from, f.Region.Valid) // the relatives were read from there on
	if c.Target != "" {
		return firstDangling(f, own)
	}
	for _, relative := range f.Relatives[0] {
		if shared, ok := firstShared(own, periodsOf(relative, c.Paths)); ok {
			return breach{shared, min(f.ID, relative.ID), max(f.ID, relative.ID)}, true
		}
	}
	return breach{}, false
}

func firstDangling(f *timeline.Family, own []period) (breach, bool) {
	byID := func(m *timeline.Member, id string) int { return strings.Compare(m.ID, id) }
	for _, p := range own {
		var lives []period
		if i, found := slices.BinarySearchFunc(f.Relatives[0], timeline.IDIn(p.values[0]), byID); found {
			lives = periodsOf(f.Relatives[0][i], nil)
		}
		if gap := firstGap(p, lives); gap.from < gap.until {
			return breach{period: gap, id: f.ID}, true
		}
	}
	return breach{}, false
}

// firstGap returns the first part of a period that others, in order, leave open. It may be empty.
func firstGap(p period, others []period) period {
	for _, other := range others {
		if other.from > p.from {
			p.until = min(p.until, other.from)
			break
		}
		p.from = max(p.from, other.until)
	}
	return p
}

// firstShared returns the first period in which two entities have the same values.
func firstShared(a, b []period) (period, bool) {
	for len(a) > 0 && len(b) > 0 {
		shared := period{max(a[0].from, b[0].from), min(a[0].until, b[0].until), a[0].values}
		if shared.from < shared.until && slices.EqualFunc(a[0].values, b[0].values, isSameValue) {
			return shared, true
		}
		if a[0].until < b[0].until {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return period{}, false
}

// isSameValue compares numbers by value, and a number with text by its spelling: 7 is 7.0 and "7", but not "07".
func isSameValue(a, b doc.Value) bool { return keyOf(a) == keyOf(b) || respelled(a) == b }

func (c Constraint) describe(b breach, zone instant.Zone) string {
	var values []string
	for i, name := range c.Fields() {
		values = append(values, name+"="+fault.Shorten(string(b.values[i])))
	}
	when := fmt.Sprintf("from %s on", zone.Format(b.from))
	if b.until != instant.Forever {
		when = fmt.Sprintf("from %s until %s", zone.Format(b.from), zone.Format(b.until))
	}
	if c.Target != "" {
		return fmt.Sprintf("%s has %s %s, when %s has no such entity", fault.Quote(b.id), values[0], when, fault.Quote(c.Target))
	}
	return fmt.Sprintf("%s and %s both have %s %s", fault.Quote(b.id), fault.Quote(b.other), strings.Join(values, ", "), when)
}
