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
	// Budget is DefaultBudget if it is zero.
	Budget int

	filling memory
	runs    []*run
	// While a spill is under way, only its goroutine may touch the last run.
	spilling  chan error
	isDrained bool
}

// Add adds a copy of a record.
func (s *Sorter) Add(key, value []byte) error {
	room := cmp.Or(s.Budget, DefaultBudget)
	if len(s.runs) > 0 {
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
	if len(s.runs) == 0 {
		return s.filling.each(func(record string) error {
			key, value, _ := cutRecord(record)
			return visit(key, value)
		})
	}
	if err := cmp.Or(s.spill(), s.awaitSpill()); err != nil {
		return err
	}
	return merge(s.runs, isLast, visit)
}

// spill starts to write what is in memory as a run.
func (s *Sorter) spill() error {
	if err := s.awaitSpill(); err != nil || len(s.filling.items) == 0 {
		return err
	}
	file, err := scratch.New()
	if err != nil {
		return err
	}
	full, next, done := s.filling, &run{file: file}, make(chan error, 1)
	s.filling = memory{}
	s.runs, s.spilling = append(s.runs, next), done
	go func() { done <- next.write(&full) }()
	if len(s.runs) == 1 { // it took the whole budget, so nothing can be added until it is written
		return s.awaitSpill()
	}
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
