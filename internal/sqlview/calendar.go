package sqlview

import (
	"cmp"
	"context"

	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/sqlview/internal/compile"
	"asof/internal/sqlview/internal/function"
)

func calendarTable() compile.Table {
	return compile.Table{
		Name:    "calendar",
		Columns: []compile.Column{{Name: "starts", Kind: compile.Time}, {Name: "ends", Kind: compile.Time}},
		Usage:   "calendar(from, to, step), where step is 'day', 'week', 'month', 'quarter' or 'year'", MinArguments: 3, MaxArguments: 3,
	}
}

// calendarReader gives some columns of each period, from the one that holds a first time to the one that holds a last.
func calendarReader(ctx context.Context, zone instant.Zone, columns []int) reader {
	return func(args []function.Value, visit blockVisitor) error {
		from, fromErr := function.TimeOf(zone, args[0])
		to, toErr := function.TimeOf(zone, args[1])
		if err := cmp.Or(fromErr, toErr); err != nil {
			return err
		}
		unit := instant.UnitNamed(function.Spell(args[2]))
		if unit == instant.NoUnit {
			return fault.New(fault.Invalid, "a calendar has no step %s", fault.Quote(function.Spell(args[2]))).
				Hint("the steps are day, week, month, quarter and year")
		}
		row := make([]doc.Value, len(columns))
		for at := from; at <= min(to, instant.Last); {
			first, last := zone.Around(at, unit)
			for i, column := range columns {
				row[i] = doc.Text(zone.Format([]instant.Time{first, last}[column]))
			}
			if err := cmp.Or(context.Cause(ctx), visit(row)); err != nil {
				return err
			}
			at = max(at, last) + 1 // a clock that was put back at midnight shows a day again
		}
		return nil
	}
}
