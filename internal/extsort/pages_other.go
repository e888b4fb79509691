//go:build !linux

package extsort

func preferHugePages[T any]([]T) {}
