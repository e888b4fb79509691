package timeline

import (
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Statement is something that was said at a point.
type Statement struct {
	Change
	ByHand bool // by a command, and not by an import
}

// Verdict says what an imported row may change at its point.
type Verdict struct {
	// IsNews is false for a row that is to be skipped.
	IsNews bool
	// Keeps names the fields that stay as they were corrected, if the row is applied.
	Keeps doc.Shape
	// Spared and Overridden count the corrections that stand against the row, and those that it undoes.
	Spared, Overridden int64
}

// Sameness tells whether a value in a row is merely another reading of a stored one.
type Sameness func(field string, stored, given doc.Value) bool

// judge is the one rule for logs, periods, dumps and vintages. Field by field, a value
// that an import already gave at a point never overrides a later correction there, and
// a new value does. After a row with 10 and an amendment to 13, a row with 10 leaves
// 13, and one with 14 gives 14.
//
// Said is all that was ever said at the point, in order, and state is what that amounts to.
func (l *Loader) judge(r *Row, said []Statement, state doc.Object) (v Verdict) {
	row := &r.Change
	if n := len(said); n > 0 && !said[n-1].ByHand && said[n-1].Keeps == "" && said[n-1].SaysSame(row) && row.Apply(state) == state {
		return v // the plain retry, which needs no look at each field
	}
	presence, end, fields := followClaims(said, state, row, l.sameness(r))
	isPeriod := row.PeriodEnd != instant.None
	hasNewValue := isPeriod && !end.wasGiven
	var keeps []string
	for name, field := range fields {
		hasNewValue = hasNewValue || !field.wasGiven
		switch differs := field.correction != field.given; {
		case field.isProtected && differs:
			v.Spared++
			fallthrough
		case field.isProtected:
			keeps = append(keeps, name)
		case field.isCorrected && differs && (field.correction != doc.Missing || field.hadValue):
			v.Overridden++
		}
	}
	if presence.current != presence.given { // the row makes the point, ends it or retracts it, as a whole
		switch {
		case presence.isProtected && (!row.Data.Exists() || !hasNewValue):
			return Verdict{Spared: 1}
		case presence.isCorrected && (presence.correction != present || v.Spared+v.Overridden > 0):
			return Verdict{IsNews: true, Overridden: 1}
		}
		return Verdict{IsNews: true}
	}
	if !row.Data.Exists() {
		return Verdict{IsNews: !presence.wasGiven} // it is stored once, so that its retry is known for one
	}
	applied := *row
	if len(keeps) > 0 {
		applied.Keeps, _ = doc.NewShape(keeps)
	}
	movesEnd := isPeriod && end.current != end.given && !end.isProtected
	isFirstReplace := row.Kind == Replace && !slices.ContainsFunc(said, func(s Statement) bool { return !s.ByHand && s.Kind == Replace })
	v.Keeps, v.IsNews = applied.Keeps, hasNewValue || movesEnd || isFirstReplace || applied.Apply(state) != state || isPeriod && dropsField(said, row, l.Fields)
	return v
}

// dropsField reports whether a row lacks one of its file's columns that the imported period at its point has.
func dropsField(said []Statement, row *Change, columns map[string]bool) bool {
	for _, s := range slices.Backward(said) {
		if s.PeriodEnd == instant.None && s.Kind != Retract {
			continue
		}
		return !s.ByHand && slices.ContainsFunc(slices.Collect(s.Data.Shape.Names()), func(name string) bool {
			return columns[name] && row.Data.Get(name) == doc.Missing
		})
	}
	return false
}

// claim is the history at a point of one thing that a row says: a field's value, the
// end of its period, or whether the entity is there at all.
type claim struct {
	given   doc.Value // by the row
	current doc.Value // by the last statement about it

	wasGiven    bool // some import has said what the row says
	hadValue    bool // some import has given it a value
	isCorrected bool // by a command, and no import has said otherwise since
	correction  doc.Value
	isProtected bool // that correction came after an import said what the row says

	lastHeard *Statement
}

func (c *claim) hear(value doc.Value, isGiven, byHand bool) {
	c.current = value
	if byHand {
		c.isCorrected, c.correction, c.isProtected = true, value, c.wasGiven
		return
	}
	c.wasGiven, c.hadValue = c.wasGiven || isGiven, c.hadValue || value != doc.Missing
	if value != c.correction {
		c.isCorrected, c.isProtected = false, false
	}
}

// followClaims returns the history of each thing that a row says.
func followClaims(said []Statement, state doc.Object, row *Change, same Sameness) (presence, end claim, fields map[string]*claim) {
	presence.given, end.given, fields = row.presence(), doc.Int(int64(row.PeriodEnd)), map[string]*claim{}
	if row.Kind != Patch { // which removes what it lacks
		for name := range state.Shape.Names() {
			fields[name] = new(claim)
		}
	}
	for name, value := range row.values() {
		fields[name] = &claim{given: value}
	}
	for i := range said {
		s := &said[i]
		presence.hear(s.presence(), s.presence() == presence.given, s.ByHand)
		if s.PeriodEnd != instant.None || s.Kind == Retract {
			end.hear(doc.Int(int64(s.PeriodEnd)), s.PeriodEnd == row.PeriodEnd, s.ByHand)
		}
		kept := namesIn(s.Keeps)
		hear := func(name string, value doc.Value) {
			if field := fields[name]; field != nil && field.lastHeard != s && !kept[name] {
				field.lastHeard = s
				field.hear(value, field.wasGiven || isSameValue(value, field.given) || same(name, value, field.given), s.ByHand)
			}
		}
		for name, value := range s.Data.Members() {
			hear(name, s.meaning(value))
		}
		if s.Kind != Patch {
			for name := range fields {
				hear(name, doc.Missing)
			}
		}
	}
	return presence, end, fields
}

// isSameValue holds for 10.5 and 10.50 too: a source that drops a zero says nothing new.
func isSameValue(a, b doc.Value) bool { return a == b || doc.IsSameNumber(a, b) }

// What a change says of the entity's presence.
const (
	retracted           = doc.Missing // like a point at which nothing was ever said
	present   doc.Value = "present"
	ended     doc.Value = "ended"
)

func (c *Change) presence() doc.Value {
	switch c.Kind {
	case Retract:
		return retracted
	case End:
		return ended
	}
	return present
}

// values returns the fields that a change names, each with its [Change.meaning].
func (c *Change) values() map[string]doc.Value {
	values := map[string]doc.Value{}
	for name, value := range c.Data.Members() {
		values[name] = c.meaning(value)
	}
	return values
}

// meaning returns one of a change's values, or Missing if it removes its field.
func (c *Change) meaning(value doc.Value) doc.Value {
	if value == doc.Null && c.Kind == Patch {
		return doc.Missing
	}
	return value
}
