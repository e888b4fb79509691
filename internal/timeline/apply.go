package timeline

import (
	"cmp"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// Reason is why a step conflicts with a timeline.
type Reason uint8

// The reasons.
const (
	RewritesPast   Reason = iota + 1 // a register at or before the last point or expiry
	NoPoint                          // nothing to amend, move or retract
	MovesExpiring                    // a move of a change that expires or repeats
	MovesOverEnd                     // a move that reaches or crosses an end, or of an end that would
	LeavesFragment                   // a patch would no longer find the entity that it patched
	OtherInput                       // in a replay, a change was computed from values that are now others
	NoState                          // an amendment without a time, of an entity that is absent now
)

// Conflict is a step that the timeline refuses, after which it must be Reset.
type Conflict struct {
	Reason Reason
	Step   Step
	At     instant.Time // the time that stands in the way
}

func (c *Conflict) Error() string { return "conflict with the timeline at " + c.At.String() }

// ApplyAll applies the steps of one event, and refuses a result in which a
// fragment of the entity reappears, unless every step says until when it holds.
func (t *Timeline) ApplyAll(steps []Step) error {
	t.evaluate()
	found, from := map[int]bool{}, instant.Forever
	for _, s := range steps {
		from = min(from, s.At, cmp.Or(s.MoveTo, s.At))
	}
	for patch := range t.patches(from) {
		found[patch.serial] = patch.findsEntity
	}
	before := t.statesToRestore(steps)
	var unbounded *Step
	for i := 0; i < len(steps) && !t.isStopped(); i++ {
		var err error
		if !steps[i].restores {
			err = t.applyThroughRow(steps[i])
		} else if state, isEdge := before[steps[i].At]; isEdge {
			err = t.amendTo(steps[i].At, state, steps[i])
		}
		if err != nil {
			return err
		}
		if !steps[i].restores && t.steps[len(t.steps)-1].Change.Until == instant.None {
			unbounded = &steps[i]
		}
	}
	if unbounded == nil {
		return nil
	}
	t.evaluate()
	for patch := range t.patches(from) {
		if found[patch.serial] && !patch.findsEntity && !patch.overruled {
			return &Conflict{LeavesFragment, *unbounded, patch.at}
		}
	}
	return nil
}

// apply applies one step. A Loader calls it directly, as rows may leave fragments.
func (t *Timeline) apply(step Step) error {
	t.noteShared()
	t.steps = append(t.steps, step)
	s := &t.steps[len(t.steps)-1]
	if s.Verb == Register {
		switch last := t.LastEdge(); {
		case last < s.At || t.followsPeriod(s, last):
		case !s.isReplayed:
			return &Conflict{RewritesPast, step, last}
		case t.HasPoint(s.At) && s.Change.Until == instant.None:
			s.Verb = Amend
		default:
			s.Verb = Recreate
		}
	}
	if s.Verb != Register {
		t.spellOutDumps(s.At, s.At)
	}
	if s.Change.Source == Given {
		defer t.noteAsked(step, len(t.pending))
	}
	n := t.nodeAt(s.At)
	if !n.isPoint() && (s.Verb == Amend || s.MoveTo != instant.None || s.Change.Kind == Retract) {
		return &Conflict{NoPoint, step, s.At}
	}
	n.step = len(t.steps)
	if s.Verb == Amend && s.Change.PeriodEnd == instant.None && s.Change.Source != Dumped {
		inherited := n.sharedUntil()
		if inherited != instant.None && s.heldUntil != instant.None { // the correction of a row expires with it
			inherited = min(inherited, s.heldUntil)
		}
		s.Change.Until = max(s.Change.Until, inherited)
	}
	switch {
	case s.MoveTo != instant.None:
		return t.move(n, s)
	case s.Change.Until != instant.None:
		t.addPortion(n, s.Change)
	case s.Verb == Recreate && s.Change.Kind != Retract && n.isPoint():
		if period := n.period(); period != nil && s.Change.Kind != End {
			s.Change.PeriodEnd, s.Change.Nesting = period.PeriodEnd, max(period.Nesting, InsideClosed)
		}
		t.retract(n, s)
		t.record(n, change{Change: s.Change})
	case s.Verb == Amend && s.Change.Source == Given && s.Change.Kind != End && len(dumpsFrom(t.dumps, s.At+1)) > 0:
		t.amendThroughDumps(n, s.Change, cmp.Or(s.heldUntil, instant.Forever))
	default:
		t.record(n, change{Change: s.Change})
	}
	if reach := s.Change.Reach(); s.Verb == Register && reach.IsReal() {
		t.nodeAt(reach).endsAppend = true
	}
	return nil
}

// noteAsked keeps what a step asked for with its own change, among the pending ones from an index on.
func (t *Timeline) noteAsked(s Step, first int) {
	asked := &Asked{Verb: s.Verb, Index: s.Index, Until: s.Change.Until, MoveTo: s.MoveTo, Restores: s.restores}
	if s.Verb == Amend {
		asked.Until = s.heldUntil
	}
	if !s.restores {
		asked.Reads = s.Reads
	}
	var own *Entry
	for i := first; i < len(t.pending) && (own == nil || s.MoveTo != instant.None); i++ { // a move adds it after those that it moved
		if e := &t.pending[i]; e.Change.Kind == cmp.Or(s.Change.Kind, Retract) && e.Change.Source == Given {
			own = e
		}
	}
	if s.MoveTo != instant.None {
		asked.At = s.At
	}
	if own != nil {
		own.Asked = asked
	}
}

// followsPeriod reports whether a step is a row that starts just where the
// timeline stops, as each period of a table does.
func (t *Timeline) followsPeriod(s *Step, last instant.Time) bool {
	return s.Change.Source != Given && last == s.At && !t.HasPoint(last)
}

func (t *Timeline) retract(n *node, s *Step) {
	t.record(n, change{Change: Change{Kind: Retract, EventType: s.Change.EventType}})
}

// sharedUntil returns the latest until of a point's own changes, if all have one.
func (n *node) sharedUntil() instant.Time {
	latest := instant.None
	for i := range n.changes {
		if c := &n.changes[i]; !c.isRepeat() {
			if c.Until == instant.None {
				return instant.None
			}
			latest = max(latest, c.Until)
		}
	}
	return latest
}

// addPortion is FOR PORTION OF: the change holds from n until it expires.
// It asks for as few states as it can, as those under many portions are costly to work out.
func (t *Timeline) addPortion(n *node, c Change) {
	if len(t.dumps) > 0 {
		t.evaluate() // which spells out the dumps that the steps before this one have reached
	}
	inside := slices.DeleteFunc(slices.Clone(t.between(n.at+1, c.Until-1)), func(m *node) bool { return !m.isPoint() })
	_, hasDump := t.impliedDump(n.at, c.Until-1)
	if len(inside) == 0 && !hasDump && t.isAbsentThroughout(n.at, c.Until) { // then it gets a plain change and an end
		until := c.Until
		c.Until = instant.None
		t.record(n, change{Change: c})
		if until != instant.Forever {
			t.spellOutDumps(until, until)
			t.record(t.nodeAt(until), change{Change: Change{Kind: End, EventType: c.EventType}})
		}
		return
	}
	t.record(n, change{Change: c})
	c.RepeatOf, c.Source = n.at, Given
	for _, m := range inside {
		if c.isRepeatedAfter(*m.lastChange()) {
			t.repeatAt(m, c)
		}
	}
	if hasDump {
		t.repeatAtImpliedDumps(c)
	}
	t.repeatOnReturn(c)
}

// isRepeatedAfter reports whether a repeat goes to a point with some last change. A patch does not undo an end.
func (c *Change) isRepeatedAfter(last Change) bool {
	return c.Kind != Patch || last.Apply(doc.Object{}).Exists()
}

func (t *Timeline) repeatAt(n *node, repeat Change) {
	if n.hasDump() {
		repeat.Source = Held
	}
	t.record(n, change{Change: repeat})
}

// repeatAtImpliedDumps stores a repeat only at those dumps that have none to share it with. See [dumpPoint].
func (t *Timeline) repeatAtImpliedDumps(repeat Change) {
	repeat.Source = Held
	for _, n := range t.between(repeat.RepeatOf, repeat.Until-1) {
		if p := t.impliedAfter(n); repeat.isRepeatedAfter(p.lastChange()) {
			t.imply(n, dumpPoint{p.state, append(slices.Clip(p.repeats), repeat)})
			t.mark(n)
		}
	}
	t.evaluate()
}

// isAbsentThroughout reports whether the entity is absent from one time to another, and not by an end that
// expires: if it is only ended until 2025, a plain end in 2024 would keep it from coming back then.
func (t *Timeline) isAbsentThroughout(from, to instant.Time) bool {
	t.evaluateUpTo(from)
	if t.inForce(from).state.Exists() {
		return false
	}
	t.evaluateUpTo(to)
	return t.inForce(to).horizon == instant.Forever && !slices.ContainsFunc(t.between(from, to), func(m *node) bool { return m.state.Exists() })
}

// repeatOnReturn repeats a change where a period resumes, or an entity comes back from an end that expires.
// Say rent=0 holds for 2024, the entity is ended from March until June, and a point in
// April has rent=950. April got no repeat, so June needs one, or 950 would count from there.
func (t *Timeline) repeatOnReturn(c Change) {
	hasLastWord := true
	for _, m := range slices.Clone(t.between(c.RepeatOf+1, c.Until-1)) { // evaluating may spell out a dump
		if m.isPoint() {
			hasLastWord = *m.lastChange() == c
		} else if m.periodEnds > 0 {
			hasLastWord = false
		}
		if hasLastWord && c.PeriodEnd == instant.None && len(t.dumps) == 0 {
			continue
		}
		t.evaluateUpTo(m.at)
		if m.state.Exists() && c.Apply(m.state) != m.state {
			t.repeatAt(m, c)
			hasLastWord = true
		}
	}
}

func (t *Timeline) move(from *node, s *Step) error {
	first, last := min(s.At, s.MoveTo), max(s.At, s.MoveTo)
	t.spellOutDumps(first, last)
	t.evaluate()
	own := slices.DeleteFunc(slices.Clone(from.changes), func(c change) bool { return c.isRepeat() })
	for _, c := range own {
		if c.Reach().IsReal() || c.Until == instant.Forever && t.isRepeated(from) {
			return &Conflict{MovesExpiring, *s, c.Reach()}
		}
	}
	isEnd := func(c change) bool { return c.Kind == End }
	for _, passed := range t.between(first, last) {
		if passed != from && (passed.closed || slices.ContainsFunc(passed.changes, isEnd) ||
			passed.isPoint() && slices.ContainsFunc(own, isEnd)) {
			return &Conflict{MovesOverEnd, *s, passed.at}
		}
	}
	t.retract(from, s)
	to := t.nodeAt(s.MoveTo)
	to.step = from.step
	for _, c := range own {
		c.Source, c.DumpCommit = Given, 0
		t.record(to, c)
	}
	if s.Change.Kind != 0 {
		t.record(to, change{Change: s.Change})
	}
	return nil
}

func (t *Timeline) isRepeated(origin *node) bool {
	return slices.ContainsFunc(t.between(origin.at, instant.Forever), func(n *node) bool {
		return slices.ContainsFunc(n.changes, func(c change) bool { return c.RepeatOf == origin.at })
	})
}
