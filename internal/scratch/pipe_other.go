//go:build !linux

package scratch

import "io"

// Widen does nothing here.
func Widen(io.Closer) {}
