package extsort

import (
	"encoding/binary"
	"slices"
	"strings"

	"asof/internal/bulk"
)

// item stands for a record while it is sorted. Comparing records themselves
// would miss the cache at every step, which made up most of a load's time.
// Its key is a window: seven bytes of the record's key, and how many of them that really has.
type item = bulk.Keyed[place]

type place struct{ block, offset uint32 }

const (
	windowSize   = 7
	keyContinues = windowSize + 1 // in the last byte of a window: the key is longer still
	fewKeys      = 12
	usualKeyEnd  = 64 // in a record
)

// sort orders the items by their windows, and those that tie by the next seven bytes of their
// keys, and so on. It hands items on as soon as they are in their final place: their records
// are then still in the cache, and the caller can work on them while the rest is sorted.
func (m *memory) sort(visitSorted func([]item) error) error {
	spare := bulk.Make[item](len(m.items))[:len(m.items)]

	// A list instead of recursion, as keys can be megabytes long.
	type task struct{ start, end, depth int }
	done, wasSorted := 0, m.windowsMoved
	m.windowsMoved = true
	for todo := []task{{0, len(m.items), 0}}; len(todo) > 0; {
		t := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if t.start-done >= prefetchItems {
			if err := visitSorted(m.items[done:t.start]); err != nil {
				return err
			}
			done = t.start
		}
		items := m.items[t.start:t.end]
		if t.depth > 0 && len(items) <= fewKeys {
			m.sortByKey(items)
			continue
		}
		if t.depth > 0 || wasSorted {
			m.moveWindows(items, t.depth)
		}
		bulk.SortKeyed(items, spare[:len(items)])
		for start, end := len(items), len(items); end > 0; end = start {
			shared := items[end-1].Key
			for start > 0 && items[start-1].Key == shared {
				start--
			}
			if end-start > 1 && byte(shared) == keyContinues {
				todo = append(todo, task{t.start + start, t.start + end, t.depth + windowSize})
			}
		}
	}
	return visitSorted(m.items[done:])
}

// sortByKey is for a few items, which mostly have one key. Windows would take a round for each seven bytes of that.
func (m *memory) sortByKey(items []item) {
	m.prefetch(items, usualKeyEnd)
	slices.SortStableFunc(items, func(a, b item) int {
		keyA, _, _ := cutRecord(m.at(a))
		keyB, _, _ := cutRecord(m.at(b))
		return strings.Compare(keyA, keyB)
	})
}

func (m *memory) moveWindows(items []item, depth int) {
	for some := range slices.Chunk(items, prefetchItems) {
		m.prefetch(some, headerSize+depth+1)
		for i, it := range some {
			key, _, _ := cutRecord(m.at(it))
			some[i].Key = window(key[depth:])
		}
	}
}

func window[Key string | []byte](key Key) uint64 {
	var bytes [8]byte
	copy(bytes[:], key)
	bytes[windowSize] = byte(min(len(key), keyContinues))
	return binary.BigEndian.Uint64(bytes[:])
}
