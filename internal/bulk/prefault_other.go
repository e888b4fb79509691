//go:build !linux

package bulk

func prefault[T any]([]T) {}
