package timeline

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"asof/internal/doc"
	"asof/internal/instant"
)

// offerWithBorder offers one of a file's rows, which are sorted by valid time. If the row
// moves the border between two periods, the stored period from the old border goes: when
// gold now ends on the 12th and silver starts then, the silver from the 10th is no more.
func (l *Loader) offerWithBorder(rows []*Row, i int) error {
	r, e := rows[i], l.entity
	var border instant.Time
	if r.Change.PeriodEnd != instant.None {
		if stored := e.Timeline().periodAt(r.Valid); stored != nil {
			border = stored.PeriodEnd
			r.Change.Nesting = max(r.Change.Nesting, stored.Nesting) // the file that had both need not come again
		}
	}
	isApplied, err := l.offer(r, 0)
	for isApplied && err == nil && border.IsReal() && border != r.Change.PeriodEnd {
		next, displaced := rowAt(rows, r.Change.PeriodEnd), e.line.periodAt(border)
		if next == nil || displaced == nil || e.line.periodAt(next.Valid) != nil || rowAt(rows, border) != nil || !l.covers(rows, border, displaced.PeriodEnd) {
			break
		}
		oldBorder := border
		r, border = next, displaced.PeriodEnd // whose own end may have moved too
		err = l.removePeriod(oldBorder, next)
	}
	return err
}

// joinPeriod has a row keep those fields of the period that it replaces for which its file has no column.
func (l *Loader) joinPeriod(r *Row) {
	c := &r.Change
	if !l.LacksFields || c.Kind != Patch || c.PeriodEnd == instant.None {
		return
	}
	stored := l.entity.Timeline().periodAt(r.Valid)
	if stored == nil {
		return
	}
	others := namesIn(stored.Data.Shape)
	maps.DeleteFunc(others, func(name string, _ bool) bool { return l.Fields[name] })
	if len(others) > 0 {
		c.Data = withFields(c.Data, stored.Data, others)
		c.Keeps, _ = doc.NewShape(slices.AppendSeq(slices.Collect(maps.Keys(others)), c.Keeps.Names()))
	}
}

// opensUp reports whether a row's period now comes with an open one around it, which is to resume after it.
func (l *Loader) opensUp(r *Row) bool {
	stored := l.entity.Timeline().periodAt(r.Valid)
	return r.Change.Nesting == InsideAny && stored != nil && stored.Nesting == InsideClosed && stored.PeriodEnd == r.Change.PeriodEnd
}

// removePeriod retracts the point at which a period starts, but for what other feeds said there.
func (l *Loader) removePeriod(at instant.Time, cause *Row) error {
	changes := l.entity.line.ChangesAt(at)
	if slices.ContainsFunc(changes, func(c Change) bool { return c.Source == Given }) {
		l.Overridden++
	}
	retraction := &Row{Valid: at, Change: Change{Kind: Retract, Source: Imported, EventType: l.EventType}, Origin: cause.Origin}
	if err := l.apply(retraction); err != nil {
		return err
	}
	for _, c := range changes {
		if c.Source != Given && c.PeriodEnd == instant.None && c.Until == instant.None {
			c.Keeps = ""
			l.entity.line.record(l.entity.line.nodeAt(at), change{Change: c})
		}
	}
	return nil
}

// periodAt returns the period that starts at a time, or nil.
func (t *Timeline) periodAt(at instant.Time) *change {
	if i, found := t.find(at); found {
		return t.nodes[i].period()
	}
	return nil
}

func rowAt(rows []*Row, at instant.Time) *Row {
	if i, found := slices.BinarySearchFunc(rows, at, func(r *Row, at instant.Time) int { return cmp.Compare(r.Valid, at) }); found {
		return rows[i]
	}
	return nil
}

// covers reports whether the periods of the rows at hand leave no gap between two times.
func (l *Loader) covers(rows []*Row, from, to instant.Time) bool {
	if len(l.reaches) == 0 {
		var reach instant.Time
		for _, r := range rows {
			reach = max(reach, r.Change.PeriodEnd)
			l.reaches = append(l.reaches, reach)
		}
	}
	for from < to {
		started := sort.Search(len(rows), func(i int) bool { return rows[i].Valid > from })
		if started == 0 || l.reaches[started-1] <= from {
			return false
		}
		from = l.reaches[started-1]
	}
	return true
}
