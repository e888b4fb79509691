package timeline

import (
	"slices"
	"sort"

	"asof/internal/doc"
	"asof/internal/instant"
)

// offer applies a row, skips it or refuses it, and reports whether it was applied.
// Released is the commit of a dump or a vintage that has the same times as the row's, or 0.
func (l *Loader) offer(r *Row, released int64) (isApplied bool, err error) {
	e := l.entity
	if len(e.Records) > 0 || e.base != nil {
		l.respell(r, l.knownAt(r.Recorded))
	}
	if l.isReplay {
		released = 0
	}
	verdict, refusal := l.weigh(r, released)
	if refusal == nil && verdict.IsNews {
		refusal = l.guard(r, &verdict)
	}
	if refusal != nil {
		l.Refuse(*refusal)
		return false, nil
	}
	l.Spared += verdict.Spared
	if !verdict.IsNews {
		l.skip(r)
		if l.Shape == ChangeLog || l.Shape.isTable() {
			l.noteSkipped(r)
		}
		return false, nil
	}
	l.Overridden += verdict.Overridden
	r.Change.Keeps = verdict.Keeps
	l.joinPeriod(r)
	if r.Change.Kind == Replace && (l.Shape == ChangeLog || l.Shape.isTable()) {
		l.Replaced(e.Timeline().Answer(r.Valid))
	}
	return true, l.apply(r)
}

// respell gives a row the stored values that its cells merely spell in another way.
func (l *Loader) respell(r *Row, line *Timeline) {
	if !r.Untyped || !r.Change.Data.Exists() {
		return
	}
	state := line.Answer(r.Valid)
	if state == r.Change.Data {
		return
	}
	var names map[string]bool
	for d := range doc.Differences(state, r.Change.Data) {
		if d.From != doc.Missing && (d.To != doc.Missing || r.Change.Kind == Replace) && l.Respells(d.Name, d.From, d.To) {
			if names == nil {
				names = map[string]bool{}
			}
			names[d.Name] = true
		}
	}
	if names != nil {
		r.Change.Data = withFields(r.Change.Data, state, names)
	}
}

func (l *Loader) sameness(r *Row) Sameness {
	return func(field string, stored, given doc.Value) bool { return r.Untyped && l.Respells(field, stored, given) }
}

// weigh decides on a row by what has been recorded.
func (l *Loader) weigh(r *Row, released int64) (Verdict, *Refusal) {
	e := l.entity
	records := e.withImplied(r.Valid, e.Timeline())
	first := sort.Search(len(records), func(i int) bool { return records[i].Recorded >= r.Recorded })
	end := sort.Search(len(records), func(i int) bool { return records[i].Recorded > r.Recorded })
	if !r.HasRecorded { // only an earlier line of its job has that time
		first = end
	}
	if isRetry, refusal := l.checkSameTime(r, records[first:end]); isRetry || refusal != nil && !l.isReplay {
		return Verdict{}, refusal
	}
	if r.Recorded < e.LatestRecorded {
		if l.isOldNews(r, records) {
			return Verdict{}, nil
		}
		if l.OnEnded == SkipEnded && r.Change.Kind == Patch && l.fieldLostTo(r, l.asRecorded(r.Recorded)) != "" {
			l.SkippedEnded++
			return Verdict{}, nil
		}
		if released == 0 {
			return Verdict{}, &Refusal{Cause: TooLate, Row: r}
		}
		return Verdict{}, &Refusal{Cause: Contradicts, Row: r, Commit: released}
	}
	// A row with a recorded time of its own is stored though it says nothing new, so that none from before it can win. So is one with an event id of its own.
	isRecorded := slices.ContainsFunc(records[first:end], func(stored Record) bool { return stored.isStatement() || l.IsExport })
	isEvent := (r.HasRecorded && !isRecorded || r.hasNewID(records)) && (l.Shape == ChangeLog || l.Shape.isTable())
	verdict := Verdict{IsNews: true}
	if said := l.saidAt(r.Valid, records, e.Timeline()); slices.ContainsFunc(said, isByHand) || len(said) > 0 && !isEvent && !l.Shape.IsVintage() {
		verdict = l.judge(r, said, e.Timeline().stateAt(r.Valid))
		verdict.IsNews = verdict.IsNews || verdict.Spared == 0 && (isEvent || l.opensUp(r))
	}
	if verdict.IsNews && released != 0 {
		return Verdict{}, &Refusal{Cause: Contradicts, Row: r, Commit: released}
	}
	return verdict, nil
}

// hasNewID reports whether a row gives its event an id that none of the records at its point has.
func (r *Row) hasNewID(records []Record) bool {
	id, _ := r.Origin.Label.Parts()
	return id != "" && !slices.ContainsFunc(records, func(stored Record) bool {
		storedID, _ := stored.Origin.Label.Parts()
		return storedID == id
	})
}

func isByHand(s Statement) bool { return s.ByHand }

// isOldNews reports whether a row from before the entity's latest event tells nothing
// that was not known then. The records are those at its point.
func (l *Loader) isOldNews(r *Row, records []Record) bool {
	e, past := l.entity, l.asRecorded(r.Recorded)
	state := past.Answer(r.Valid)
	dump, isDump := FindDump(e.Dumps, r.Valid)
	wasImplied := isDump && dump.Recorded <= r.Recorded && !past.isTouched(r.Valid) // else the point may have been retracted
	if r.Change.Kind != Retract && (past.says(r.Valid, &r.Change) || wasImplied && r.Change.Apply(state) == state) {
		return true
	}
	then := e.withImplied(r.Valid, past)
	then = then[:sort.Search(len(then), func(i int) bool { return then[i].Recorded > r.Recorded })]
	if said := l.saidAt(r.Valid, then, past); len(said) > 0 && !l.judge(r, said, state).IsNews {
		return true
	}
	// An equal dump is a retry whenever it claims to be recorded.
	return l.Shape == FullDumps && isDump &&
		!l.judge(r, l.saidAt(r.Valid, records, e.Timeline()), e.Timeline().stateAt(r.Valid)).IsNews
}

// knownAt returns the timeline that a row with a recorded time is compared with.
func (l *Loader) knownAt(recorded instant.Time) *Timeline {
	if recorded < l.entity.LatestRecorded {
		return l.asRecorded(recorded)
	}
	return l.entity.Timeline()
}

// asRecorded returns the entity's timeline as it was at a recorded time. For one
// entity, those times must not go back.
func (l *Loader) asRecorded(recorded instant.Time) *Timeline {
	if !l.hasPast {
		l.entity.past.Reset(nil)
		l.pastEntries, l.hasPast = l.entity.InOrder(), true
	}
	l.pastEntries = l.entity.past.restoreUntil(l.pastEntries, recorded)
	return &l.entity.past
}

// saidAt returns the statements among the records at a point. Line says which repeats are still there.
func (l *Loader) saidAt(at instant.Time, records []Record, line *Timeline) []Statement {
	l.said = l.said[:0]
	for i := range records {
		r := &records[i]
		c := &r.Change
		if !r.isStatement() || c.isRepeat() && r.Seq != 0 && !line.holds(at, r.Seq) {
			continue
		}
		byHand := c.isHeldAmendment() || (c.Source == Given || c.Source == Held) && l.ByHand(r.EventCommit())
		if len(l.said) == 0 && byHand && l.followsVintage(r.turn()) {
			l.said = append(l.said, Statement{Change: Change{Kind: Retract}}) // that vintage lacked the point
		}
		l.said = append(l.said, Statement{*c, byHand})
	}
	if slices.ContainsFunc(l.said, isByHand) {
		for i := range l.entity.Log.Entries { // of this import's earlier rows
			logged := &l.entity.Log.Entries[i]
			if logged.Valid == at && logged.isStatement() && (!logged.Change.isRepeat() || line.holdsEqual(at, &logged.Change)) {
				l.said = append(l.said, Statement{Change: logged.Change})
			}
		}
	}
	return l.said
}

// followsVintage reports, in a load of vintages, whether an earlier one spoke of the entity before an event.
func (l *Loader) followsVintage(event Turn) bool {
	isEarlierMention := func(r Record) bool { return r.Change.Kind == Mention && r.turn().Before(event) }
	return l.Shape.IsVintage() && (l.FirstVintage.Before(event) || slices.ContainsFunc(l.entity.at(instant.First), isEarlierMention))
}

// isStatement reports whether an entry holds something that was said, and does not just spell out a dump.
func (e *Entry) isStatement() bool {
	return e.IsChange() && e.Change.Kind != Mention && e.Change.DumpCommit == 0
}

// guard refuses a row that would lose fields unasked, or makes it no news if it is to be skipped for that.
func (l *Loader) guard(r *Row, verdict *Verdict) *Refusal {
	name := l.fieldLostTo(r, l.entity.Timeline())
	switch {
	case name == "":
	case r.Change.Kind == Replace:
		return &Refusal{Cause: RemovesField, Row: r, Field: name}
	case l.OnEnded == RefuseEnded:
		return &Refusal{Cause: RevivesPart, Row: r, Field: name}
	default:
		verdict.IsNews = false
		l.SkippedEnded++
	}
	return nil
}

// fieldLostTo returns a field that the file lacks, and that the entity would lose unasked by a row, or "".
func (l *Loader) fieldLostTo(r *Row, line *Timeline) string {
	var state doc.Object
	switch {
	case !l.LacksFields || l.Shape != ChangeLog:
	case r.Change.Kind == Replace && !l.MayRemove:
		state = line.Answer(r.Valid)
	case r.Change.Kind == Patch && l.OnEnded != Revive:
		state = line.stateBeforeEnd(r.Valid)
	}
	for name := range state.Shape.Names() {
		if !l.Fields[name] {
			return name
		}
	}
	return ""
}
