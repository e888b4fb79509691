package premap

import (
	"syscall"
	"unsafe"
)

const (
	size          = 2 << 20 // about what the libraries and the shortest command allocate
	populateWrite = 23      // MADV_POPULATE_WRITE, which changes no byte and stops where the heap ends
)

func init() {
	// So early, nothing has been freed, and later allocations follow this one.
	latest, page := new([1 << 10]byte), uintptr(syscall.Getpagesize())
	go func() {
		start := uintptr(unsafe.Pointer(latest)) &^ (page - 1)
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, size, populateWrite) // it is only advice
	}()
}
