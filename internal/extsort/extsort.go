// Package extsort sorts any number of records by key in bounded memory.
package extsort

import (
	"cmp"
	"errors"
)

// DefaultBudget is the memory that a sorter uses before it turns to a temporary file.
const DefaultBudget = 160 << 20

// Sorter sorts records by the bytes of their keys. Records with equal keys keep
// the order in which they were added. The zero Sorter is ready; Close it after use.
type Sorter struct {
	// Budget is DefaultBudget if it is zero.
	Budget int

	filling memory
	// written and runs belong to the spill in progress, if there is one.
	written    memory
	runs       runs
	hasSpilled bool
	spilling   chan error
}

// Add adds a copy of a record.
func (s *Sorter) Add(key, value []byte) error {
	room := cmp.Or(s.Budget, DefaultBudget)
	if s.hasSpilled {
		room /= 2 // one half fills while the other is written
	}
	if s.filling.size+len(key)+len(value) > room {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.filling.add(key, value)
	return nil
}

// Each visits the records in order, and may be called again, but Add may not.
// The strings stay valid, though one that is kept holds on to its neighbours.
func (s *Sorter) Each(visit func(key, value string) error) error {
	if !s.hasSpilled {
		return s.filling.each(func(record string) error {
			key, value, _ := cutRecord(record)
			return visit(key, value)
		})
	}
	if err := cmp.Or(s.spill(), s.awaitSpill()); err != nil {
		return err
	}
	s.filling, s.written = memory{}, memory{}
	return s.runs.merge(visit)
}

// spill starts to write what is in memory as a run.
func (s *Sorter) spill() error {
	if err := s.awaitSpill(); err != nil || len(s.filling.items) == 0 {
		return err
	}
	done, tookWholeBudget := make(chan error, 1), !s.hasSpilled
	s.filling, s.written, s.spilling, s.hasSpilled = s.written.emptied(), s.filling, done, true
	go func() {
		err := s.written.each(func(record string) error {
			_, _, rest := cutRecord(record)
			return s.runs.add(record[:len(record)-len(rest)])
		})
		done <- errors.Join(err, s.runs.end())
	}()
	if !tookWholeBudget {
		return nil
	}
	err := s.awaitSpill()
	s.filling = s.written.emptied()
	half := len(s.filling.free) / 2
	s.filling.free, s.written = s.filling.free[half:], memory{free: s.filling.free[:half:half]}
	return err
}

func (s *Sorter) awaitSpill() (err error) {
	if s.spilling != nil {
		err, s.spilling = <-s.spilling, nil
	}
	return err
}

// Close frees the records and any temporary file.
func (s *Sorter) Close() {
	_ = s.awaitSpill() // its run is no longer wanted
	s.runs.close()
	*s = Sorter{}
}
