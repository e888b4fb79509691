package extsort

import (
	"encoding/binary"
	"slices"
	"sort"

	"asof/internal/bulk"
)

const (
	firstBlockSize = 4 << 10
	blockSize      = 2 << 20
	headerSize     = 8      // the lengths of a record's key and value
	recordOverhead = 2 * 16 // an item, and its place in the spare list of the sort
)

// memory is records that have not gone to a file.
type memory struct {
	blocks [][]byte    // of which the last is being filled
	spare  chan []byte // blocks whose records have gone to a file
	size   int
	items  []item // one for each record
	// windowsMoved is set once the items no longer hold the start of their keys.
	windowsMoved bool
}

func (m *memory) add(key, value []byte) {
	size := headerSize + len(key) + len(value)
	last := len(m.blocks) - 1
	if last < 0 || cap(m.blocks[last])-len(m.blocks[last]) < size {
		m.blocks = append(m.blocks, m.newBlock(size))
		last++
	}
	m.items = append(bulk.Grow(m.items, 1), item{Key: window(key), Value: place{uint32(last), uint32(len(m.blocks[last]))}})
	block := binary.LittleEndian.AppendUint32(m.blocks[last], uint32(len(key)))
	block = binary.LittleEndian.AppendUint32(block, uint32(len(value)))
	m.blocks[last] = append(append(block, key...), value...)
	m.size += size + recordOverhead
}

func (m *memory) newBlock(least int) []byte {
	if least <= blockSize && len(m.spare) > 0 {
		return bulk.Reclaimed(<-m.spare)
	}
	return bulk.Make[byte](max(least, min(blockSize, max(firstBlockSize, m.size))))
}

// cutOldest takes out the first blocks, as many as it takes to reach a size. The records must not have been sorted.
func (m *memory) cutOldest(size int) *memory {
	if m.spare == nil {
		m.spare = make(chan []byte, len(m.blocks))
	}
	oldest := &memory{spare: m.spare}
	for len(m.blocks) > 0 && oldest.size <= size {
		oldest.blocks, oldest.size = append(oldest.blocks, m.blocks[0]), oldest.size+len(m.blocks[0])
		m.blocks = slices.Delete(m.blocks, 0, 1)
	}
	blocks := uint32(len(oldest.blocks))
	count := sort.Search(len(m.items), func(i int) bool { return m.items[i].Value.block >= blocks })
	oldest.items, oldest.size = slices.Clone(m.items[:count]), oldest.size+count*recordOverhead
	m.items, m.size = slices.Delete(m.items, 0, count), m.size-oldest.size
	for i := range m.items {
		m.items[i].Value.block -= blocks
	}
	return oldest
}

// release hands the blocks back to the memory that they were cut from.
func (m *memory) release() {
	for _, block := range m.blocks {
		if cap(block) == blockSize && len(m.spare) < cap(m.spare) {
			m.spare <- block
		}
	}
}

// textSize is the size of the records alone.
func (m *memory) textSize() int { return m.size - len(m.items)*recordOverhead }

// each visits the records in order. Each comes with the rest of its block, for cutRecord.
func (m *memory) each(visit func(record string) error) error {
	usualSize := m.textSize() / max(len(m.items), 1)
	return m.sort(func(sorted []item) error {
		for items := range slices.Chunk(sorted, prefetchItems) {
			m.prefetch(items, usualSize)
			for _, it := range items {
				if err := visit(m.at(it)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

const prefetchItems = 32

// prefetch touches the first bytes of records.
func (m *memory) prefetch(items []item, size int) {
	for _, it := range items {
		record := m.at(it)
		bulk.Prefetch(record[:min(size, len(record))])
	}
}

// at returns the text that starts with a record.
func (m *memory) at(it item) string { return bulk.View(m.blocks[it.Value.block][it.Value.offset:]) }

func cutRecord(text string) (key, value, rest string) {
	keyEnd := headerSize + int(binary.LittleEndian.Uint32([]byte(text[:4])))
	end := keyEnd + int(binary.LittleEndian.Uint32([]byte(text[4:headerSize])))
	return text[headerSize:keyEnd], text[keyEnd:end], text[end:]
}
