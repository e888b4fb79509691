package extsort

import (
	"encoding/binary"
	"slices"
)

// item stands for a record while it is sorted. Comparing records themselves
// would miss the cache at every step, which made up most of a load's time.
type item struct {
	window        uint64 // seven bytes of the key, and how many of them it really has
	block, offset uint32
}

const (
	windowSize = 7
	goesOn     = windowSize + 1 // in the last byte of a window: the key is longer still
	smallSort  = 32
)

func newItems(capacity int) []item {
	items := make([]item, 0, capacity)
	preferHugePages(items)
	return items
}

// sort hands on each run of items as soon as it has its place. Its records are then
// still in the cache, and whoever takes them can work while the rest is sorted.
func (m *memory) sort(placed func([]item) error) error {
	m.seal()
	if cap(m.spare) < len(m.items) {
		m.spare = newItems(len(m.items))
	}

	// A list instead of recursion, as keys can be megabytes long.
	type task struct{ start, end, depth int }
	done, isAgain := 0, m.windowsMoved
	m.windowsMoved = true
	for todo := []task{{0, len(m.items), 0}}; len(todo) > 0; {
		t := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if t.start-done >= warmAtOnce {
			if err := placed(m.items[done:t.start]); err != nil {
				return err
			}
			done = t.start
		}
		items := m.items[t.start:t.end]
		if t.depth > 0 || isAgain {
			m.moveWindows(items, t.depth)
		}
		sortByWindow(items, m.spare[:len(items)])
		for start, end := len(items), len(items); end > 0; end = start {
			shared := items[end-1].window
			for start > 0 && items[start-1].window == shared {
				start--
			}
			if end-start > 1 && byte(shared) == goesOn {
				todo = append(todo, task{t.start + start, t.start + end, t.depth + windowSize})
			}
		}
	}
	return placed(m.items[done:])
}

func (m *memory) moveWindows(items []item, depth int) {
	for some := range slices.Chunk(items, warmAtOnce) {
		m.warm(some, 0)
		for i, it := range some {
			key, _, _ := cutRecord(m.at(it))
			some[i].window = window(key[depth:])
		}
	}
}

func window[Key string | []byte](key Key) uint64 {
	var bytes [8]byte
	copy(bytes[:], key)
	bytes[windowSize] = byte(min(len(key), goesOn))
	return binary.BigEndian.Uint64(bytes[:])
}

// sortByWindow is a stable radix sort that passes over the bytes that all windows share.
func sortByWindow(items, spare []item) {
	if len(items) <= smallSort {
		for i := 1; i < len(items); i++ {
			for j := i; j > 0 && items[j].window < items[j-1].window; j-- {
				items[j], items[j-1] = items[j-1], items[j]
			}
		}
		return
	}
	var varying uint64
	for _, it := range items {
		varying |= it.window ^ items[0].window
	}
	from, to := items, spare
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) == 0 {
			continue
		}
		var next [256]uint32
		for _, it := range from {
			next[byte(it.window>>shift)]++
		}
		var total uint32
		for b, count := range next {
			next[b], total = total, total+count
		}
		for _, it := range from {
			b := byte(it.window >> shift)
			to[next[b]] = it
			next[b]++
		}
		from, to = to, from
	}
	if &from[0] != &items[0] {
		copy(items, from)
	}
}
