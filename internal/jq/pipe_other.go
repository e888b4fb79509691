//go:build !linux

package jq

import "io"

// widen does nothing here.
func widen(io.Closer) {}
