// Package extsort sorts any number of records by key in bounded memory.
package extsort

import (
	"encoding/binary"
	"errors"
	"slices"
	"unsafe"
)

// DefaultBudget is the memory that a sorter uses before it turns to a temporary file.
const DefaultBudget = 160 << 20

const (
	firstBlockSize = 4 << 10
	blockSize      = 8 << 20
	headerSize     = 8      // the lengths of a record's key and value
	recordOverhead = 2 * 16 // an item, and its place in the spare list of the sort
)

// Sorter sorts records by the bytes of their keys. Records with equal keys keep
// the order in which they were added. The zero Sorter is ready; Close it after use.
type Sorter struct {
	// Budget is DefaultBudget if it is zero.
	Budget int

	blocks []string
	open   []byte // the block being filled
	size   int
	items  []item // one for each record
	// windowsMoved is set once the items no longer hold the start of their keys.
	windowsMoved bool
	spare        []item
	runs         runs
	warmed       byte // keeps the compiler from dropping the reads in warm
}

// Add adds a copy of a record.
func (s *Sorter) Add(key, value []byte) error {
	size := headerSize + len(key) + len(value)
	if s.size+size > s.budget() {
		if err := s.spill(); err != nil {
			return err
		}
	}
	if cap(s.open)-len(s.open) < size {
		s.seal()
		s.open = make([]byte, 0, max(size, min(blockSize, max(firstBlockSize, s.size))))
		preferHugePages(s.open)
	}
	if len(s.items) == cap(s.items) {
		s.items = append(newItems(2*len(s.items)+1), s.items...)
	}
	s.items = append(s.items, item{window(key), uint32(len(s.blocks)), uint32(len(s.open))})
	s.open = binary.LittleEndian.AppendUint32(s.open, uint32(len(key)))
	s.open = binary.LittleEndian.AppendUint32(s.open, uint32(len(value)))
	s.open = append(append(s.open, key...), value...)
	s.size += size + recordOverhead
	return nil
}

func (s *Sorter) budget() int {
	if s.Budget == 0 {
		return DefaultBudget
	}
	return s.Budget
}

func (s *Sorter) seal() {
	if len(s.open) > 0 {
		s.blocks = append(s.blocks, unsafe.String(&s.open[0], len(s.open))) // it is never written to again
	}
	s.open = nil
}

// Each visits the records in order, and may be called again, but Add may not.
// The strings stay valid, though one that is kept holds on to its neighbours.
func (s *Sorter) Each(visit func(key, value string) error) error {
	if len(s.runs.list) > 0 {
		if err := s.spill(); err != nil {
			return err
		}
		s.items, s.spare = nil, nil
		return s.runs.merge(visit)
	}
	return s.eachInMemory(func(record string) error {
		key, value, _ := cutRecord(record)
		return visit(key, value)
	})
}

// eachInMemory visits the text from each record on, in order.
func (s *Sorter) eachInMemory(visit func(record string) error) error {
	return s.sort(func(placed []item) error {
		for items := range slices.Chunk(placed, warmAtOnce) {
			s.warm(items, 2*cacheLine)
			for _, it := range items {
				if err := visit(s.at(it)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

const cacheLine, warmAtOnce = 64, 32

// warm reads records up to an offset in a tight loop, so that their cache misses overlap.
func (s *Sorter) warm(items []item, upTo int) {
	var sum byte
	for offset := 0; offset <= upTo; offset += cacheLine {
		for _, it := range items {
			block := s.blocks[it.block]
			sum += block[min(int(it.offset)+offset, len(block)-1)]
		}
	}
	s.warmed = sum
}

func (s *Sorter) at(it item) string { return s.blocks[it.block][it.offset:] }

func cutRecord(text string) (key, value, rest string) {
	keyEnd := headerSize + int(binary.LittleEndian.Uint32([]byte(text[:4])))
	end := keyEnd + int(binary.LittleEndian.Uint32([]byte(text[4:headerSize])))
	return text[headerSize:keyEnd], text[keyEnd:end], text[end:]
}

func (s *Sorter) spill() error {
	if len(s.items) == 0 {
		return nil
	}
	err := s.eachInMemory(func(record string) error {
		_, _, rest := cutRecord(record)
		return s.runs.add(record[:len(record)-len(rest)])
	})
	s.blocks, s.items, s.size, s.windowsMoved = nil, s.items[:0], 0, false
	return errors.Join(err, s.runs.end())
}

// Close frees the records and any temporary file.
func (s *Sorter) Close() {
	s.runs.close()
	*s = Sorter{}
}
