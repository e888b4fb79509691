package timeline

import (
	"cmp"
	"slices"

	"asof/internal/doc"
	"asof/internal/instant"
)

// rewrite logs what turns one history of an entity into another. Both are in the order
// in which they were recorded. A recorded time whose entries are the same costs nothing, so a
// late write stores about as much as it changes. It counts the rows that were only repeated so far.
func (l *Log) rewrite(stored, wanted []*Record) (repeats int64) {
	defer func(part int) { l.Event, l.Part = 0, part }(l.Part)
	l.Part = 0
	seqs := map[int64]int64{} // for each of those wanted, the seq that it has or gets
	for len(stored)+len(wanted) > 0 {
		recorded := min(firstRecorded(stored), firstRecorded(wanted))
		was, is := recordedAtTime(stored, recorded), recordedAtTime(wanted, recorded)
		stored, wanted = stored[len(was):], wanted[len(is):]
		keeps := len(was)
		if !startsWithEvents(is, was) {
			keeps, l.Event = 0, 0
			l.append(&Entry{Valid: instant.First, Mark: Supersedes}, recorded)
		}
		for i, record := range is[:keeps] {
			seqs[record.Seq] = was[i].Seq
		}
		for _, record := range is[keeps:] {
			entry := record.Entry
			if record.Seq < firstDraftSeq {
				entry.Event = record.EventCommit()
			}
			if entry.Event != 0 { // the first telling has it
				entry.Asked = nil
			}
			l.Event, entry.PreviousSeq = entry.Event, cmp.Or(seqs[entry.PreviousSeq], entry.PreviousSeq)
			seqs[record.Seq] = l.append(&entry, recorded).Seq
		}
		repeats += max(0, countRepeats(is)-countRepeats(was))
	}
	return repeats
}

func firstRecorded(records []*Record) instant.Time {
	if len(records) == 0 {
		return instant.Forever
	}
	return records[0].Recorded
}

// startsWithEvents reports whether some records start with whole events that are the same as others.
func startsWithEvents(records, start []*Record) bool {
	n := len(start)
	if n > len(records) || 0 < n && n < len(records) && records[n].turn() == records[n-1].turn() {
		return false
	}
	return slices.EqualFunc(records[:n], start, func(a, b *Record) bool {
		x, y := a.Entry, b.Entry
		x.Seq, x.PreviousSeq, x.Event, x.Asked = y.Seq, y.PreviousSeq, y.Event, y.Asked
		return x == y && a.turn() == b.turn()
	})
}

// countRepeats counts the rows that have no line, as their loads only repeated them.
func countRepeats(records []*Record) (count int64) {
	for _, r := range records {
		if c := &r.Change; r.Origin.Line == 0 && r.isStatement() && c.Data.Exists() && (c.Source == Imported || c.Source == Dumped) {
			count++
		}
	}
	return count
}

// Retell is [Window.Project] for an entity that was replayed from a recorded time on, and whose
// window is whole. The sources are the new history from then on, and their results.
func (w *Window) Retell(log *Log, from instant.Time, earlier []Record, sources []*Entry, results []doc.Object, commit int64, eventTypeOf func(event int64, part int) string) {
	var stored, wanted []*Record
	var before Window
	for i := range w.Records {
		if r := &w.Records[i]; r.Recorded < from {
			before.Records = append(before.Records, *r)
		} else {
			stored = append(stored, r)
		}
	}
	sortByRecorded(stored)
	draft := Log{NextSeq: firstDraftSeq}
	before.Project(&draft, earlier, sources, results, eventTypeOf)
	for _, entry := range draft.Entries {
		wanted = append(wanted, &Record{Commit: commit, Entry: entry})
	}
	log.rewrite(stored, wanted)
}
