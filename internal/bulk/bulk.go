// Package bulk helps with data that is too large for the processor's cache.
package bulk

// Make returns an empty list with room for so many elements.
func Make[T any](capacity int) []T {
	list := make([]T, 0, capacity)
	preferHugePages(list)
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
	return append(Make[T](len(list)+max(len(list), more)), list...)
}
