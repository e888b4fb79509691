package bulk

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// prefault has the kernel map the pages of a buffer in one go, and on another core if one is idle.
func prefault[T any](buffer []T) {
	const least = 1 << 20
	var element T
	if size := cap(buffer) * int(unsafe.Sizeof(element)); size >= least {
		start := unsafe.Pointer(unsafe.SliceData(buffer))
		toPage := int(-uintptr(start) % uintptr(os.Getpagesize()))
		pages := unsafe.Slice((*byte)(start), size)[toPage:]
		go func() { _ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) }() // without it, each page is mapped at its first use
	}
}
