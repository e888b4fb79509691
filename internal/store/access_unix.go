//go:build unix

package store

import "golang.org/x/sys/unix"

// canWrite asks without opening the file, which would put SQLite's locks at risk.
func canWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }
