package load

import (
	"fmt"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/timeline"
)

// endEvidence tells whether the untils of a file are last days or seconds, and not the first ones after.
type endEvidence struct {
	followed, abutting int64          // periods with an end and a successor, and those that end where it starts
	short              fault.Problems // those that end one unit before it
	oneDay             fault.Problems // periods that start and end on one day, and that no other row replaces
}

func (e *endEvidence) merge(other *endEvidence) {
	e.followed, e.abutting = e.followed+other.followed, e.abutting+other.abutting
	e.short.Merge(&other.short)
	e.oneDay.Merge(&other.oneDay)
}

// weighEnds looks at the periods of one entity, unless the user has said what they are.
func (ed *editor) weighEnds() {
	if ed.Ends != "" || ed.UntilColumn == "" {
		return
	}
	zone, evidence := ed.w.Zone, &ed.ends
	note := func(into *fault.Problems, r *timeline.Row, what string, then instant.Time) {
		into.Add(r.Origin.Place(), func() error {
			return fmt.Errorf("%s: %s ends at %s, and %s at %s", ed.w.Place(r.Origin), fault.Quote(ed.task.ID), zone.Format(r.Change.PeriodEnd), what, zone.Format(then))
		})
	}
	for i, r := range ed.rows {
		end, next := r.Change.PeriodEnd, instant.Forever
		if i+1 < len(ed.rows) {
			next = ed.rows[i+1].Valid
		}
		if isReplaced := next == end || i > 0 && ed.rows[i-1].Valid == end; end == r.Valid && r.EndUnit >= instant.InDays && !isReplaced {
			note(&evidence.oneDay, r, "starts", end)
		}
		if !end.IsReal() || next <= r.Valid || next == instant.Forever {
			continue
		}
		evidence.followed++
		if end == next {
			evidence.abutting++
		} else if r.EndUnit.After(end, zone) == next {
			note(&evidence.short, r, "starts again", next)
		}
	}
}

// refusal asks which it is, if the evidence is against the default.
func (e *endEvidence) refusal(column string) error {
	var err *fault.Error
	switch {
	case 2*e.short.Count > e.followed:
		err = e.short.List(fault.Invalid, "most periods end one day or second before the next one starts")
	case e.oneDay.Count > 0 && e.abutting == 0:
		err = e.oneDay.List(fault.Invalid, fault.Count(e.oneDay.Count, "period")+" of one day, or of no length")
	default:
		return nil
	}
	return err.Hint("if %s is the last day or second of a period, give --ends inclusive; if it is the first one after, --ends exclusive", column)
}
