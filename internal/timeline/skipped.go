package timeline

import (
	"math/bits"
	"slices"
	"sort"
	"strconv"

	"asof/internal/doc"
)

// A row that says nothing new gives no change. But it still was said: if the row that
// it repeats is reverted, or a late event comes between the two, it counts after all.
// So a replay must be able to tell every row of a load, and each kind has a cheap way:
//
//   - a dump's row is the state that the register answered with just after it;
//   - a vintage's rows are those that ended each point just after it;
//   - a log's row is a stored one, whose seq the load lists.
//
// Any other is kept, in an entry that is marked [Skipped].

// noteSkipped notes a row of a log or a table that gave no change.
func (l *Loader) noteSkipped(r *Row) {
	if l.isReplay {
		return
	}
	for _, records := range [][]Record{l.entity.at(r.Valid), recordsAt(l.entity.Aside, r.Valid)} {
		for i := range records {
			stored := &records[i]
			if stored.Seq >= firstDraftSeq || !stored.Change.SaysSame(&r.Change) || stored.Origin.Label != r.Origin.Label {
				continue
			}
			if !r.HasRecorded {
				l.Repeated.add(stored.Seq)
				return
			}
			if stored.Recorded == r.Recorded {
				l.Retried.add(stored.Seq)
				return
			}
		}
	}
	l.keepSkipped(r)
}

func (l *Loader) keepSkipped(r *Row) {
	if !l.isReplay {
		c := &r.Change
		kept := Change{Kind: c.Kind, Source: c.Source, Data: c.Data, PeriodEnd: c.PeriodEnd, EventType: c.EventType}
		l.entity.Log.append(&Entry{Valid: r.Valid, Origin: Origin{Label: r.Origin.Label}, Change: kept, Mark: Skipped}, r.Recorded)
	}
}

// SeqSet gathers seqs in any order, with a bit for each.
type SeqSet []uint64

func (s *SeqSet) add(seq int64) {
	s.grow(int(seq/64) + 1)
	(*s)[seq/64] |= 1 << (seq % 64)
}

func (s *SeqSet) grow(words int) {
	if lacking := words - len(*s); lacking > 0 {
		*s = append(*s, make([]uint64, lacking)...)
	}
}

func (s *SeqSet) merge(other SeqSet) {
	s.grow(len(other))
	for i, word := range other {
		(*s)[i] |= word
	}
}

// Runs returns the seqs as runs.
func (s SeqSet) Runs() (runs SeqRuns) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			seq := int64(64*i + bits.TrailingZeros64(word))
			if last := len(runs) - 1; last >= 0 && runs[last].Last == seq-1 {
				runs[last].Last = seq
			} else {
				runs = append(runs, SeqRun{seq, seq})
			}
		}
	}
	return runs
}

// SeqRun is the seqs from First to Last.
type SeqRun struct{ First, Last int64 }

// SeqRuns are runs that lie apart, in order.
type SeqRuns []SeqRun

// Has reports whether a run has a seq.
func (runs SeqRuns) Has(seq int64) bool {
	i := sort.Search(len(runs), func(i int) bool { return runs[i].Last >= seq })
	return i < len(runs) && runs[i].First <= seq
}

// JSON returns a list of two numbers for each run: how far its first seq lies past
// the last of the run before, and how far its own last lies past that.
func (runs SeqRuns) JSON() doc.Value {
	text, last := []byte{'['}, int64(0)
	for i, run := range runs {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(strconv.AppendInt(text, run.First-last, 10), ',')
		text, last = strconv.AppendInt(text, run.Last-run.First, 10), run.Last
	}
	return doc.Value(append(text, ']'))
}

// ParseSeqRuns reads what [SeqRuns.JSON] returns.
func ParseSeqRuns(list doc.Value) (runs SeqRuns, ok bool) {
	var seqs []int64
	var seq int64
	for element := range list.Elements() {
		step, err := strconv.ParseUint(string(element), 10, 53)
		if err != nil {
			return nil, false
		}
		seq += int64(step)
		seqs = append(seqs, seq)
	}
	if len(seqs)%2 != 0 {
		return nil, false
	}
	for pair := range slices.Chunk(seqs, 2) {
		runs = append(runs, SeqRun{pair[0], pair[1]})
	}
	return runs, true
}
