//go:build !linux

package bulk

func preferHugePages[T any]([]T) {}
