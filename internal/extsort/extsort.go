// Package extsort sorts any number of records by key in bounded memory.
package extsort

import (
	"cmp"
	"errors"

	"asof/internal/scratch"
)

// DefaultBudget is the memory that a sorter uses before it turns to temporary files.
const DefaultBudget = 160 << 20

var errDrained = errors.New("a sorter was read after it was drained")

// Sorter sorts records by the bytes of their keys. Records with equal keys keep
// the order in which they were added. The zero Sorter is ready; Close it after use.
type Sorter struct {
	// Budget is DefaultBudget if it is zero. While records are being set aside, a third more may be in use.
	Budget int

	held memory // the latest records
	runs []*run
	// While a spill is under way, only its goroutine may touch the last run.
	spilling  chan error
	isDrained bool
}

// Add adds a copy of a record.
func (s *Sorter) Add(key, value []byte) error {
	if s.held.size+len(key)+len(value) > cmp.Or(s.Budget, DefaultBudget) {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.held.add(key, value)
	return nil
}

// Each visits the records in order. No more can be added after it.
// The strings stay valid, though one that is kept holds on to its neighbours.
func (s *Sorter) Each(visit func(key, value string) error) error { return s.each(false, visit) }

// Drain is [Sorter.Each] for the last time. It gives back the room of the temporary
// files as it goes, so that they and what is made of them need not fit together.
func (s *Sorter) Drain(visit func(key, value string) error) error { return s.each(true, visit) }

func (s *Sorter) each(isLast bool, visit func(key, value string) error) error {
	if s.isDrained {
		return errDrained
	}
	s.isDrained = isLast
	if err := s.awaitSpill(); err != nil {
		return err
	}
	s.held.spare = nil
	older, err := newMerger(s.runs, isLast)
	if err != nil {
		return err
	}
	err = s.held.each(func(record string) error {
		key, value, _ := cutRecord(record)
		for len(older) > 0 && older[0].key <= key {
			if err := older.next(visit); err != nil {
				return err
			}
		}
		return visit(key, value)
	})
	for err == nil && len(older) > 0 {
		err = older.next(visit)
	}
	return err
}

// spill starts to write the oldest third of the records as a run. The others may never have to leave memory.
func (s *Sorter) spill() error {
	if err := s.awaitSpill(); err != nil || len(s.held.items) == 0 {
		return err
	}
	file, err := scratch.New()
	if err != nil {
		return err
	}
	oldest, next, done := s.held.cutOldest(s.held.textSize()/3), &run{file: file}, make(chan error, 1)
	s.runs, s.spilling = append(s.runs, next), done
	go func() {
		err := next.write(oldest)
		oldest.release()
		done <- err
	}()
	return nil
}

func (s *Sorter) awaitSpill() (err error) {
	if s.spilling != nil {
		err, s.spilling = <-s.spilling, nil
	}
	return err
}

// Close frees the records and any temporary files, and leaves the sorter empty.
func (s *Sorter) Close() {
	_ = s.awaitSpill() // its run is no longer wanted
	for _, r := range s.runs {
		_ = r.file.Close() // nor is anything in these
	}
	*s = Sorter{Budget: s.Budget}
}
