package query

import (
	"asof/internal/instant"
	"asof/internal/listing"
	"asof/internal/timeline"
)

// periodDiffer makes the rows of an impact, on one goroutine.
type periodDiffer struct {
	*differ
	typeName string
	valid    instant.Time // the one that periods must hold, or None

	periods []listing.Row
	latest  map[diffValues]int // the last of those with some values
}

func (d *periodDiffer) rows(records []timeline.Record, ofAfter int, add listing.Adder) error {
	d.periods, d.latest = d.periods[:0], map[diffValues]int{}
	before, after := records[:len(records)-ofAfter], records[len(records)-ofAfter:]
	next := func(side []timeline.Record) instant.Time {
		if len(side) == 0 {
			return instant.Forever
		}
		return side[0].Valid
	}
	var from, to *timeline.Record
	for start := min(next(before), next(after)); start != instant.Forever; {
		if next(before) == start {
			from, before = &before[0], before[1:]
		}
		if next(after) == start {
			to, after = &after[0], after[1:]
		}
		until := min(next(before), next(after))
		if err := d.compare(records[0].ID, from, to, func(r *listing.Row) error { return d.extend(r, start, until) }); err != nil {
			return err
		}
		start = until
	}
	for i := range d.periods {
		if r := &d.periods[i]; d.valid == instant.None || r.Valid <= d.valid && d.valid < r.ValidUntil {
			if err := add(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// extend notes a difference in a period, as part of the one before if that had the same.
func (d *periodDiffer) extend(r *listing.Row, start, until instant.Time) error {
	values := diffValues(r.Own)
	if i, ok := d.latest[values]; ok && d.periods[i].ValidUntil == start {
		d.periods[i].ValidUntil = until
		return nil
	}
	period := *r
	period.Type, period.Valid, period.ValidUntil, period.Own = d.typeName, start, until, values[:]
	d.latest[values], d.periods = len(d.periods), append(d.periods, period)
	return nil
}
