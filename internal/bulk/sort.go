package bulk

import (
	"iter"
	"slices"

	"asof/internal/parallel"
)

// Keyed is a small value, and the number that it is sorted by.
type Keyed[T any] struct {
	Key   uint64
	Value T
}

// SortKeyed is a stable radix sort that passes over the bytes that all keys share. Spare is as long as items.
func SortKeyed[T any](items, spare []Keyed[T]) {
	const few = 32
	if len(items) <= few {
		for i := 1; i < len(items); i++ {
			for j := i; j > 0 && items[j].Key < items[j-1].Key; j-- {
				items[j], items[j-1] = items[j-1], items[j]
			}
		}
		return
	}
	var varying uint64
	for _, it := range items {
		varying |= it.Key ^ items[0].Key
	}
	from, to := items, spare
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) == 0 {
			continue
		}
		var next [256]uint32
		for _, it := range from {
			next[byte(it.Key>>shift)]++
		}
		var total uint32
		for b, count := range next {
			next[b], total = total, total+count
		}
		for _, it := range from {
			b := byte(it.Key >> shift)
			to[next[b]] = it
			next[b]++
		}
		from, to = to, from
	}
	if &from[0] != &items[0] {
		copy(items, from)
	}
}

var placeLists parallel.Pool[[]Keyed[int]]

// SortBy is slices.SortFunc for an order that goes by a number first. It is several times
// as fast on a long list, as it compares only those elements that share their number.
func SortBy[T any, K ~int64](list []T, key func(T) K, compare func(a, b T) int) {
	const few = 100
	if len(list) <= few {
		slices.SortFunc(list, compare)
		return
	}
	sortByKey(list, key)
	for run := range Runs(list, key) {
		if len(run) > 1 {
			slices.SortFunc(run, compare)
		}
	}
}

// Runs yields the runs of neighbours in a list that have the same key.
func Runs[T any, K comparable](list []T, key func(T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(list); start = end {
			for shared := key(list[start]); end < len(list) && key(list[end]) == shared; {
				end++
			}
			if !yield(list[start:end]) {
				return
			}
		}
	}
}

// sortByKey is stable, and moves each element once.
func sortByKey[T any, K ~int64](list []T, key func(T) K) {
	rising := 1
	for rising < len(list) && key(list[rising-1]) <= key(list[rising]) {
		rising++
	}
	if rising == len(list) {
		return
	}
	room := placeLists.Get()
	defer placeLists.Put(room)
	*room = Grow((*room)[:0], 2*len(list))
	places, spare := (*room)[:len(list)], (*room)[len(list):2*len(list)]
	for i := range list {
		const signBit = 1 << 63
		places[i] = Keyed[int]{uint64(key(list[i])) ^ signBit, i}
	}
	SortKeyed(places, spare)
	for start := range places {
		if places[start].Value == start {
			continue
		}
		first, to := list[start], start
		for from := places[to].Value; from != start; to, from = from, places[from].Value {
			list[to], places[to].Value = list[from], to
		}
		list[to], places[to].Value = first, to
	}
}
