package jq

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold more, so that the child has work while the parent's threads are busy with their own.
func widen(pipe io.Closer) {
	const size = 1 << 20
	file, isFile := pipe.(syscall.Conn)
	if !isFile {
		return
	}
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) }) // a narrow pipe is only slower
	}
}
