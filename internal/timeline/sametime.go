package timeline

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// checkSameTime compares a row with the records that have both its times. An import
// never changes what was recorded, so the row may repeat them or, unless it is from an export, add fields.
func (l *Loader) checkSameTime(r *Row, records []Record) (isRetry bool, _ *Refusal) {
	if len(records) == 0 {
		return false, nil
	}
	if slices.ContainsFunc(records, func(stored Record) bool { return stored.isStatement() && l.repeats(r, &stored) }) {
		return true, nil
	}
	recorded, commit := Change{Kind: Patch}, int64(0)
	for i := range records {
		stored := &records[i]
		switch c := stored.Change; {
		case l.IsExport && stored.IsSnapshot():
			recorded, commit = StateChange(stored.State), stored.EventCommit()
		case l.IsExport || !stored.isStatement():
		case c.Kind == Patch && recorded.Data.Exists():
			recorded.Data, commit = withFields(recorded.Data, c.Data, namesIn(c.Data.Shape)), stored.EventCommit()
		default:
			recorded, commit = c, stored.EventCommit()
		}
	}
	if commit == 0 || l.Shape.isTable() && !recorded.Data.Exists() && recorded.Kind != Patch { // a version may start where a stale export ended
		return false, nil
	}
	refusal := &Refusal{Cause: Contradicts, Row: r, Commit: commit}
	endsOtherwise := recorded.PeriodEnd != instant.None && r.Change.PeriodEnd != instant.None && recorded.PeriodEnd != r.Change.PeriodEnd
	if recorded.presence() != r.Change.presence() || endsOtherwise {
		return false, refusal
	}
	given := r.Change.values()
	for name, value := range recorded.Data.Members() {
		if value == doc.Null && recorded.Kind == Patch {
			value = doc.Missing
		}
		other, isNamed := given[name]
		if (isNamed || r.Change.Kind == Replace && (l.MayRemove || l.Fields[name])) && !agrees(value, other, r.Change.Kind) && !l.sameness(r)(name, value, other) {
			refusal.Field = name
			return false, refusal
		}
	}
	if l.IsExport && r.addsField(recorded.Data) {
		return false, refusal
	}
	return l.IsExport, nil
}

func (r *Row) addsField(state doc.Object) bool {
	for name, value := range r.Change.values() {
		if value != doc.Missing && state.Get(name) == doc.Missing {
			return true
		}
	}
	return false
}

// repeats reports whether a row says what a stored one did.
func (l *Loader) repeats(r *Row, stored *Record) bool {
	if l.Shape.isTable() {
		return l.repeatsVersion(r, stored)
	}
	return stored.Change.SaysSame(&r.Change)
}

// agrees reports whether a row leaves a recorded value as it is. A patch may add to an object.
func agrees(recorded, given doc.Value, kind Kind) bool {
	if kind != Patch || recorded.Kind() != doc.KindObject || given.Kind() != doc.KindObject {
		return recorded == given
	}
	for name, value := range recorded.Members() {
		if other := given.Get(name); other != doc.Missing && !agrees(value, other, kind) {
			return false
		}
	}
	return true
}
