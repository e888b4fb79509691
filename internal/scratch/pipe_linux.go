package scratch

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// Widen lets a pipe hold more, so that its two ends wait less for each other. It does nothing to any other file.
func Widen(pipe io.Closer) {
	const size = 1 << 20
	file, isFile := pipe.(syscall.Conn)
	if !isFile {
		return
	}
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) }) // a narrow pipe is only slower
	}
}
