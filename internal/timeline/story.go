package timeline

import (
	"iter"
	"slices"

	"asof/internal/bulk"
	"asof/internal/doc"
	"asof/internal/instant"
)

// story is all that a register has stored of an entity, whether it stands or not.
type story struct {
	records    []Record  // in the order of the query rule
	refs       []Ref     // of each record
	byRecorded []*Record // by recorded time and seq
	moments    []recordedMoment

	// line is the changes that were current when lineSeq was the last, of the first lineMoments moments.
	line        Timeline
	lineSeq     int64
	lineMoments int
}

// recordedMoment is the records with one recorded time, by seq, and the indexes of those that supersede the ones before.
type recordedMoment struct {
	records []*Record
	markers []int
}

func (s *story) load(current, aside []Record) {
	s.records = mergeRecords(append(s.records[:0], current...), aside)
	s.refs, s.byRecorded, s.moments, s.lineSeq = s.refs[:0], s.byRecorded[:0], s.moments[:0], 0
	for i := range s.records {
		s.refs, s.byRecorded = append(s.refs, s.records[i].RefAt(Address{Low: uint64(i)})), append(s.byRecorded, &s.records[i])
	}
	sortByRecorded(s.byRecorded)
	for records := range bulk.Runs(s.byRecorded, func(r *Record) instant.Time { return r.Recorded }) {
		moment := recordedMoment{records: records}
		for i, r := range records {
			if r.Mark == Supersedes {
				moment.markers = append(moment.markers, i)
			}
		}
		s.moments = append(s.moments, moment)
	}
}

// current is [Standing.IsCurrent] for the records of a moment.
func (m *recordedMoment) current(standing *Standing) iter.Seq[*Record] {
	records := m.records
	for _, marker := range slices.Backward(m.markers) {
		if standing.Stands(records[marker].Seq) {
			records = records[marker:]
			break
		}
	}
	return func(yield func(*Record) bool) {
		for _, r := range records {
			if r.Seq > standing.LastSeq || r.Mark < Supersedes && standing.Stands(r.Seq) && !yield(r) {
				return
			}
		}
	}
}

// current returns the records that are current in a standing, in the order in which they were recorded.
func (s *story) current(standing *Standing) (records []*Record) {
	for i := range s.moments {
		records = slices.AppendSeq(records, s.moments[i].current(standing))
	}
	return records
}

// stateThen returns the state that a standing gives.
func (s *story) stateThen(then *Standing, valid, recorded instant.Time) doc.Object {
	if ref := then.Decider(s.refs, valid, recorded); ref != nil {
		return s.records[ref.Address.Low].State
	}
	return doc.Object{}
}

// timelineThen returns the changes that a standing has up to a recorded time, until the next call.
func (s *story) timelineThen(then *Standing, recorded instant.Time) *Timeline {
	if s.lineSeq != then.LastSeq || s.lineSeq == 0 || s.lineMoments > 0 && s.moments[s.lineMoments-1].records[0].Recorded > recorded {
		s.line.Reset(nil)
		s.lineSeq, s.lineMoments = then.LastSeq, 0
	}
	for ; s.lineMoments < len(s.moments) && s.moments[s.lineMoments].records[0].Recorded <= recorded; s.lineMoments++ {
		for r := range s.moments[s.lineMoments].current(then) {
			s.line.restoreChange(&r.Entry)
		}
	}
	return &s.line
}

// mergeRecords merges sorted records into others from the back, where most of them belong.
func mergeRecords(records, more []Record) []Record {
	end := len(records)
	records = append(records, more...)
	for i, record := range slices.Backward(more) {
		place, _ := slices.BinarySearchFunc(records[:end], record, compareRecords)
		copy(records[place+i+1:], records[place:end])
		records[place+i], end = record, place
	}
	return records
}
