package bulk

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages advises the kernel about memory that is about to be filled. One
// fault then does the work of 512.
func preferHugePages[T any](buffer []T) {
	const hugePage = 2 << 20
	var element T
	if size := cap(buffer) * int(unsafe.Sizeof(element)); size >= hugePage {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(buffer))), size)
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // it is only advice
	}
}
