// Package bulk helps with data that is too large for the processor's cache.
package bulk

// Make returns an empty list with room that is about to be filled.
func Make[T any](capacity int) []T {
	list := make([]T, 0, capacity)
	prefault(list)
	return list
}

// Grow is like slices.Grow, but at least doubles a list that lacks room.
// Append adds a quarter to a long one, and so copies it five times over.
func Grow[T any](list []T, more int) []T {
	if cap(list)-len(list) >= more {
		return list
	}
	return moved(list, more)
}

func moved[T any](list []T, more int) []T {
	needed := len(list) + more
	roomy := make([]T, 0, max(needed+needed/16, 2*len(list))) // so that a few more do not move it again
	prefault(roomy[:0:needed])                                // the rest may stay unused
	return append(roomy, list...)
}

// Reclaimed returns a list without its elements, for refilling after another core has used it. Clearing takes
// its memory out of that core's cache all at once, where filling it would wait for one line after another.
func Reclaimed[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// Emptied is [Reclaimed], with room for about as many elements as are expected.
// Fresh memory is so slow to touch that growing into that room would cost more than filling it.
func Emptied[T any](list []T, expected int) []T {
	if cap(list) >= expected {
		return Reclaimed(list)
	}
	return make([]T, 0, expected+expected/4)
}

// Extend adds a zero element to a list, to be filled in its place. Append would build a large one aside, and copy it.
func Extend[T any](list *[]T) *T {
	*list = Grow(*list, 1)[:len(*list)+1]
	added := (*list)[len(*list)-1:]
	clear(added)
	return &added[0]
}
